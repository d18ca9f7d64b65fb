"""Matching on plain arrays. Knows no Sun and no files."""
