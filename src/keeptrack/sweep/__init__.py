"""Cluster centroids through a parameter sweep."""

from keeptrack.sweep.build import cluster_sweep, track_sweep
from keeptrack.sweep.result import Sweep, open_sweep
from keeptrack.sweep.simulation.solver import simulate

__all__ = ["Sweep", "cluster_sweep", "open_sweep", "simulate", "track_sweep"]
