"""The catalogue: one SQLite file of regions, tracks and lineage."""

from keeptrack.holes.catalogue.view import Catalogue, open_catalogue

__all__ = ["Catalogue", "open_catalogue"]
