"""Coronal holes through time."""
