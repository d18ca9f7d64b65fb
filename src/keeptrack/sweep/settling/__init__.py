"""What each run settles on, and when: the part of a record that can be trusted."""
