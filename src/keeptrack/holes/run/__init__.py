"""A run: reading what is new, and replaying the method over it."""
