"""A few consecutive maps that any worker can load without knowing of the others."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from keeptrack.holes.readers.loading import Block, load_field, load_maps
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source
from keeptrack.holes.readers.timeline import Views
from keeptrack.holes.sphere.grid import Layout
from keeptrack.holes.sphere.projection import cosine_between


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
        """Read the maps and their magnetograms, and put them on the layout."""
        block = load_maps(self.views, self.layout, self.settings)
        return Block(
            np.ascontiguousarray(block.values), float(block.fill), block.meaning, self._load_fields()
        )

    def _load_fields(self) -> list[np.ndarray | None] | None:
        if self.field_sources is None:
            return None
        distinct = {id(source): source for source in self.field_sources if source}
        loaded = {key: load_field(source, self.layout, self.settings) for key, source in distinct.items()}
        return [loaded.get(id(source)) for source in self.field_sources]

    def observers(self, frame: int) -> np.ndarray:
        """(n, 2): the Carrington latitude and longitude, in degrees, of each stated observer of one map."""
        places = self._observers[:, frame]
        distinct = dict.fromkeys(map(tuple, places[~np.isnan(places).any(axis=1)].tolist()))
        return np.array(list(distinct)).reshape(-1, 2)

    @cached_property
    def _observers(self) -> np.ndarray:
        places = np.concatenate([source.observers(self.settings.view) for source in self.views])
        places[..., 1] %= 360
        return places

    def mu(self, frame: int) -> np.ndarray | None:
        """The cosine of each cell's angle from disk centre, if the map has a single observer."""
        observers, grid = self.observers(frame), self.layout.grid
        if len(observers) != 1:
            return None
        return cosine_between(observers[0, 0], observers[0, 1], grid.lat[:, None], grid.lon)
