"""Trajectories of built-in systems, or of the user's."""
