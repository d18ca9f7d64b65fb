"""The catalogue: one SQLite file of observations, corrections and their solution, and its tables."""
