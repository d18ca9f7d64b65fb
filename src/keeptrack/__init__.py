"""Lasting identities for coronal holes through time and cluster centroids through a parameter sweep."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from keeptrack._util.version import __version__ as __version__

if TYPE_CHECKING:
    from keeptrack._util.errors import InputError
    from keeptrack.holes.catalogue.view import open_catalogue
    from keeptrack.holes.methods.published.vote import knn_vote
    from keeptrack.holes.run.detecting import detect_holes
    from keeptrack.holes.run.reading import read_maps
    from keeptrack.holes.run.retracking import retrack
    from keeptrack.holes.run.tracker import HoleTracker, track_holes
    from keeptrack.holes.settings import Settings
    from keeptrack.sweep import cluster_sweep, open_sweep, track_sweep

# Imported on first use, so that the command's help does not wait for NumPy.
_HOMES = {
    "HoleTracker": "holes.run.tracker",
    "InputError": "_util.errors",
    "Settings": "holes.settings",
    "cluster_sweep": "sweep",
    "detect_holes": "holes.run.detecting",
    "knn_vote": "holes.methods.published.vote",
    "open_catalogue": "holes.catalogue.view",
    "open_sweep": "sweep",
    "read_maps": "holes.run.reading",
    "retrack": "holes.run.retracking",
    "track_holes": "holes.run.tracker",
    "track_sweep": "sweep",
}

__all__ = [
    "HoleTracker",
    "InputError",
    "Settings",
    "cluster_sweep",
    "detect_holes",
    "knn_vote",
    "open_catalogue",
    "open_sweep",
    "read_maps",
    "retrack",
    "track_holes",
    "track_sweep",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'keeptrack' has no attribute {name!r}")
    return getattr(import_module(f"keeptrack.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
