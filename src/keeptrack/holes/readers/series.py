"""A sequence of maps from any inputs, known from their headers and loaded in batches."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack._util.text import printable
from keeptrack.holes.readers.batch import Batch
from keeptrack.holes.readers.description import describe, describe_fields
from keeptrack.holes.readers.inputs import Maps, open_inputs
from keeptrack.holes.readers.magnetograms import nearest_in_time
from keeptrack.holes.readers.meanings import brightness_scale
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import BATCH_PIXELS, Source
from keeptrack.holes.readers.timeline import Timeline
from keeptrack.holes.readers.times import show_time
from keeptrack.holes.readers.views import group_views
from keeptrack.holes.sphere.grid import Layout
from keeptrack.holes.sphere.regrid import cells_under, whole_sun

IMAGE_GRID = 720, 360
_LEAST_COVERAGE = 0.8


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
            lines.append(describe([source for views in self.maps.groups for source in views], self.settings))
        if self.magnetograms:
            lines.append(describe_fields([views[0] for views in self.magnetograms.groups]))
        return "\n".join(map(printable, lines))

    @property
    def positions(self) -> np.ndarray:
        """Each time's index in the input's own order, if there is just one input."""
        if len(self.maps.groups) == 1:
            return self.maps.frames
        return np.arange(len(self.times))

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
        whole_chunks = size - size % source.chunk_frames
        return whole_chunks or size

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
    sources = [source for views in maps.groups for source in views]
    if settings.detect:
        _check_brightness(sources, settings)
    layout = onto or _layout_for(maps.views_at(0)[0], settings)
    _check_coverage(sources, layout)
    return Series(layout, settings, maps, magnetograms)


def _check_brightness(sources: list[Source], settings: ReadSettings) -> None:
    """Raised before loading, a missing option cannot be mistaken for a run of unreadable files."""
    for source in sources:
        meaning = settings.values
        if meaning is None and not source.hinted:
            meaning = source.meaning
        brightness_scale(source, meaning, settings)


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
