"""Plumbing that both jobs share."""
