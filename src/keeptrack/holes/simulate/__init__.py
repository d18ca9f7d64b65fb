"""A rotating Sun whose holes are born, drift, touch, split, merge and die, with their true IDs."""

from keeptrack.holes.simulate.scene import LIFELIKE, Scene, simulate_sun

__all__ = ["LIFELIKE", "Scene", "simulate_sun"]
