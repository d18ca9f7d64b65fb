"""Numbers that overrule their header, which people leave as it is when they make a mask from an image."""

import numpy as np

from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source

_MOST_HOLES = 100
_NEARLY_NONE, _LIKELY = 0.05, 0.5  # Chances of a hole.


def hole_class_of(source: Source, settings: ReadSettings) -> int | None:
    """The number that holes have, if the maps are of classes. What the user says comes first."""
    if settings.values:
        return settings.hole_class
    return source.hole_class


def meaning_of(values: np.ndarray, fill: float, source: Source, detect: bool) -> str | None:
    """What the source says, unless the numbers show that it was said of what they were computed from."""
    if source.meaning in ("brightness", "field"):
        if not detect and _is_binary(values, fill):
            return "mask"
        return source.meaning
    if source.hinted and detect and not _is_binary(values, fill):
        return None
    if source.hinted and source.meaning != "signed" and (values[values < 0] != fill).any():
        return None
    return source.meaning


def _is_binary(values: np.ndarray, fill: float) -> bool:
    marked = values[(values != 0) & (values != fill) & ~np.isnan(values)]
    return bool((marked == 1).all() or (marked == 255).all())


def meaning_of_disk(values: np.ndarray) -> str:
    """What a disk under a telescope's header holds. Brightness is never next to nothing over most of it."""
    zeros = np.count_nonzero(values == 0)
    if values.size / 2 < zeros < values.size and len(np.unique(values)) <= _MOST_HOLES:
        if np.nanmax(values) <= 1 or _is_binary(values, np.nan):
            return "mask"
        return "labels"
    if not ((values < 0) | (values > 1)).any():
        # Chances level off within holes, whereas ever fewer pixels of an image are ever brighter.
        raised, high = np.count_nonzero(values > _NEARLY_NONE), np.count_nonzero(values > _LIKELY)
        if raised < values.size / 2 and high > raised / 3:
            return "mask"
    return "brightness"
