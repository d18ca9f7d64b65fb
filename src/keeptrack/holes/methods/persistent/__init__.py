"""The default method: one hole, one ID for life."""
