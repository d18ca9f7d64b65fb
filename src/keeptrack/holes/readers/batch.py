"""A few consecutive maps that any worker can load without knowing of the others."""

from dataclasses import dataclass

import numpy as np

from keeptrack.holes.grid import Layout
from keeptrack.holes.readers.encoding import as_float
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source, blaming
from keeptrack.holes.readers.timeline import Views
from keeptrack.holes.readers.units import gauss_per
from keeptrack.holes.regrid import area_average, nearest


@dataclass(frozen=True)
class Block:
    values: np.ndarray
    """(time, lat, lon) in the layout's own order, C-contiguous. NaN is unobserved."""
    fill: float
    """A further value that means unobserved, or NaN."""
    meaning: str | None
    """One of mask, labels, signed, brightness and field, or None if nobody says."""
    fields: list[np.ndarray | None] | None
    """With magnetograms: each map's radial field in gauss on the layout's grid, if one is near enough."""


@dataclass(frozen=True)
class Batch:
    times: np.ndarray
    views: Views
    field_sources: tuple[Source | None, ...] | None
    layout: Layout
    settings: ReadSettings

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(source.path for source in self.views if source.path)

    @property
    def name(self) -> str:
        return " and ".join(source.name for source in self.views)

    @property
    def magnetograms(self) -> list[tuple[str, np.datetime64] | None]:
        """For each map, the file and the time of its magnetogram."""
        sources = self.field_sources or [None] * len(self.times)
        return [(source.path or source.name, source.times[0]) if source else None for source in sources]

    def load(self) -> Block:
        """Read the maps, put them on the layout and, if the settings ask for it, detect holes."""
        source, settings = self.views[0], self.settings
        with blaming(self.name):
            values, fill = source.encoding.decode(source.pixels.read(), settings.fill)
        meaning = settings.values or source.meaning
        if settings.hole_class is not None:
            unobserved = np.isnan(as_float(values, fill))
            values, fill, meaning = (
                np.where(unobserved, np.int8(-1), values == settings.hole_class),
                -1,
                "mask",
            )
        if not source.geometry.matches(self.layout):
            values, fill = nearest(as_float(values, fill), source.geometry, self.layout), np.nan
        return Block(np.ascontiguousarray(values), float(fill), meaning, self._fields())

    def _fields(self) -> list[np.ndarray | None] | None:
        if self.field_sources is None:
            return None
        fields: list[np.ndarray | None] = []
        for source in self.field_sources:
            if source is None:
                fields.append(None)
                continue
            with blaming(source.name):
                values = as_float(*source.encoding.decode(source.pixels.read()))[0]
            field = area_average(source.geometry.to_grid(values), source.geometry.grid, self.layout.grid)
            fields.append(field * (gauss_per(source.units) or 1))
        return fields
