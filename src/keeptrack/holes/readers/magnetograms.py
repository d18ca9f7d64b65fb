"""Choosing the magnetogram for each map."""

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.inputs import Maps, open_inputs
from keeptrack.holes.readers.meanings import gauss_per
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source
from keeptrack.holes.readers.timeline import Timeline
from keeptrack.holes.sphere.grid import Layout


def open_magnetograms(br: Maps, settings: ReadSettings) -> Timeline | None:
    """The magnetograms in order of time."""
    return magnetogram_timeline(open_inputs(br, field_settings(settings)).sources)


def field_settings(settings: ReadSettings) -> ReadSettings:
    """The settings with which magnetograms are opened."""
    return settings.model_copy(update={"variable": settings.br_variable, "values": "field", "detect": False})


def magnetogram_timeline(sources: list[Source]) -> Timeline | None:
    """Of two for one time, that of the first file by name counts, however the run came by them."""
    if not sources:
        return None
    for source in sources:
        _check_radial_field(source)
    by_name = sorted(sources, key=lambda source: source.path or "")
    return Timeline.of([(source,) for source in by_name])


def nearest_in_time(times: np.ndarray, available: np.ndarray, max_hours: float) -> np.ndarray:
    """For each time, the index of the nearest available one, the earlier on a tie; −1 if it is too far."""
    later = np.searchsorted(available, times).clip(max=len(available) - 1)
    earlier = (later - 1).clip(min=0)
    best = np.where(abs(times - available[earlier]) <= abs(available[later] - times), earlier, later)
    best = np.searchsorted(available, available[best])  # The first of several for one time.
    return np.where(abs(times - available[best]) / np.timedelta64(1, "h") <= max_hours, best, -1)


def _check_radial_field(source: Source) -> None:
    if source.meaning not in (None, "field") and not source.hinted:
        raise InputError(f"{source.name}: it holds {source.meaning}, not a field. Give a magnetogram for br.")
    if source.units and gauss_per(source.units) is None:
        raise InputError(
            f"{source.name}: its units, {source.units!r}, are not those of a magnetic field. "
            "Give a magnetogram in gauss or tesla."
        )
    if source.component != "radial" and isinstance(source.geometry, Layout):
        raise InputError(
            f"{source.name}: it holds the {source.component} field, and flux needs the radial one. "
            "Give the radial product, such as HMI's Mr or Br, or a full-disk magnetogram."
        )
