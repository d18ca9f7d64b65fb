"""Facts about the Sun, and where Earth stands over it."""
