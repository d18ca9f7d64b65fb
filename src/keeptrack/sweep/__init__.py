"""Cluster centroids through a parameter sweep."""

from keeptrack.sweep.clustering import cluster_sweep
from keeptrack.sweep.result import Sweep, open_sweep
from keeptrack.sweep.simulation import simulate
from keeptrack.sweep.tracking import track_sweep

__all__ = ["Sweep", "cluster_sweep", "open_sweep", "simulate", "track_sweep"]
