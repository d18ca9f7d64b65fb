"""Carrying out a plan: reading its maps, checking them against the catalogue, and storing them."""
