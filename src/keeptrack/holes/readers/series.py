"""A sequence of maps from any inputs, known from their headers and loaded in batches."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack._util.text import printable
from keeptrack.holes.readers.description import describe, describe_fields
from keeptrack.holes.readers.inputs import Maps, open_inputs
from keeptrack.holes.readers.loading import Block, load_field, load_maps
from keeptrack.holes.readers.magnetograms import nearest_in_time
from keeptrack.holes.readers.meanings import brightness_scale
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import BATCH_PIXELS, Source
from keeptrack.holes.readers.timeline import Timeline, Views
from keeptrack.holes.readers.times import show_time
from keeptrack.holes.readers.views import group_views
from keeptrack.holes.sphere.grid import Layout
from keeptrack.holes.sphere.projection import cosine_between
from keeptrack.holes.sphere.regrid import cells_under, whole_sun

IMAGE_GRID = 720, 360
_LEAST_COVERAGE = 0.8


@dataclass(frozen=True)
class Batch:
    """A few consecutive maps that any worker can load without knowing of the others."""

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
        fields = None
        if self.field_sources is not None:
            distinct = {id(source): source for source in self.field_sources if source}
            loaded = {key: load_field(source, self.layout, self.settings) for key, source in distinct.items()}
            fields = [loaded.get(id(source)) for source in self.field_sources]
        return Block(np.ascontiguousarray(block.values), float(block.fill), block.meaning, fields)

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


@dataclass(frozen=True)
class Series:
    layout: Layout
    settings: ReadSettings
    maps: Timeline
    magnetograms: Timeline | None
    skipped: list[tuple[str, str]] = field(default_factory=list)
    """The name of each file that was left out, and why."""

    @property
    def times(self) -> np.ndarray:
        """UTC, strictly ascending."""
        return self.maps.times

    @property
    def description(self) -> str:
        """How the input was understood, in a line; and in a second, the magnetograms."""
        lines = []
        if len(self.times):
            lines.append(describe(self.maps.sources, self.settings))
        if self.magnetograms:
            lines.append(describe_fields(self.magnetograms.sources))
        return "\n".join(map(printable, lines))

    @property
    def positions(self) -> np.ndarray:
        """Each time's index in the input's own order, if there is just one input."""
        return self.maps.frames if len(self.maps.groups) == 1 else np.arange(len(self.times))

    def batches(self, wanted: np.ndarray | None = None) -> Iterator[Batch]:
        """The maps in order of time; only those where the boolean mask `wanted` is true, if it is given."""
        indices = np.arange(len(self.times)) if wanted is None else np.flatnonzero(wanted)
        if not len(indices):
            return
        for run in np.split(indices, np.flatnonzero(np.diff(self.maps.owners[indices])) + 1):
            size = self._batch_size(self.maps.views_at(run[0])[0])
            # Cut where the file's chunks end, so that none is decompressed twice.
            for start in range(-int(self.maps.frames[run[0]] % size), len(run), size):
                yield self._batch(run[max(start, 0) : start + size])

    def _batch_size(self, source: Source) -> int:
        layouts = [layout for layout in (self.layout, source.geometry) if isinstance(layout, Layout)]
        size = max(1, BATCH_PIXELS // max(len(layout.lat) * len(layout.lon) for layout in layouts))
        return size - size % source.chunk_frames or size

    def _batch(self, indices: np.ndarray) -> Batch:
        times, fields = self.times[indices], None
        if self.magnetograms is not None:
            nearest = nearest_in_time(times, self.magnetograms.times, self.settings.br_max_hours).tolist()
            chosen = {index: self.magnetograms.take(np.array([index]))[0] for index in set(nearest) - {-1}}
            fields = tuple(chosen.get(index) for index in nearest)
        return Batch(times, self.maps.take(indices), fields, self.layout, self.settings)


def open_series(inputs: Maps, settings: ReadSettings) -> Series:
    """Read the headers of maps."""
    opened = open_inputs(inputs, settings)
    maps = Timeline.of(group_views(opened.sources, settings.combine_minutes))
    return replace(make_series(maps, settings, magnetograms=None, onto=None), skipped=opened.skipped)


def make_series(
    maps: Timeline, settings: ReadSettings, magnetograms: Timeline | None, onto: Layout | None
) -> Series:
    """Every map is put on `onto`, or else on the layout of the earliest. With `onto`, there may be none."""
    _check_distinct_times(maps)
    if settings.detect:  # Raised before loading, a missing option is not mistaken for unreadable files.
        for source in maps.sources:
            brightness_scale(source, settings.values or (None if source.hinted else source.meaning), settings)
    layout = onto or _layout_for(maps.views_at(0)[0], settings)
    _check_coverage(maps.sources, layout)
    return Series(layout, settings, maps, magnetograms)


def _layout_for(earliest: Source, settings: ReadSettings) -> Layout:
    own = earliest.geometry
    if settings.grid or not isinstance(own, Layout):
        return whole_sun(*(settings.grid or IMAGE_GRID))
    if earliest.stonyhurst and own.columns.min() < 0:
        # The Sun turns under a window that faces Earth, so the window comes to show every longitude.
        columns = round(360 / float(np.median(np.diff(own.grid.lon_edges))))
        return Layout(own.lat, (np.arange(columns) + 0.5) * 360 / columns, own.dims)
    return own


def _check_coverage(sources: list[Source], layout: Layout) -> None:
    """Refuse to cut much off a map because the earliest one showed only part of the Sun."""
    for source in {id(source.geometry): source for source in sources}.values():
        own = source.geometry
        if isinstance(own, Layout) and own is not layout and not source.stonyhurst:
            rows, columns = cells_under(layout, own.lat, own.lon)
            if np.mean(rows >= 0) * np.mean(columns >= 0) < _LEAST_COVERAGE:
                raise InputError(
                    f"{source.name}: much of it lies outside the part of the Sun that the earliest map "
                    "shows. Put all maps on a whole-Sun grid with, for example, --grid 720x360 (grid=...)."
                )


def _check_distinct_times(maps: Timeline) -> None:
    repeated = maps.times[1:] == maps.times[:-1]
    if repeated.any():
        index = int(repeated.argmax())
        names = dict.fromkeys(maps.views_at(place)[0].name for place in (index, index + 1))
        raise InputError(
            f"{' and '.join(names)}: there are two maps for the same time, {show_time(maps.times[index])}. "
            "Remove one, or give each its own time."
        )
