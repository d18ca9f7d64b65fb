"""Coronal holes in Matplotlib, for papers and notebooks."""

from keeptrack.report.holes.figures.life import plot_life
from keeptrack.report.holes.figures.lineage import plot_lineage
from keeptrack.report.holes.figures.map import plot_map
from keeptrack.report.holes.figures.overlay import plot_on_map
from keeptrack.report.holes.figures.rotations import plot_latitudes, plot_longitudes

__all__ = ["plot_latitudes", "plot_life", "plot_lineage", "plot_longitudes", "plot_map", "plot_on_map"]
