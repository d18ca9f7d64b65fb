"""From a batch of maps to observations. This needs no state, so it can run on any worker."""

import zlib
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.store.observations import Row, pack
from keeptrack.holes.readers import Batch, Block
from keeptrack.holes.readers.times import show_time
from keeptrack.holes.readers.values import check_mask, limits_for
from keeptrack.holes.regions.extraction import digests, find_runs, round_field
from keeptrack.holes.regions.observations import (
    BARE,
    DEPTH_STEPS,
    Observations,
    Underlay,
    areas_of,
    pixels_of,
)
from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.grid import Grid, Layout

if TYPE_CHECKING:
    from keeptrack.holes.detection.growing import Detection

_RIM, _FRINGE = 1, 2  # In a detection's `edges`.
_DIGEST_FACTOR = 31
_NEARLY_ALL = 0.9
_LARGER_THAN_ANY_HOLE = 0.2  # Of the sphere. A smaller view may well lie within one.


class AmbiguousMap(InputError):
    """The map was read, but its numbers are no plain mask. Skipping it would hide the user's mistake."""


class Observed(NamedTuple):
    observations: Observations
    rows: list[Row]
    """The same, as the catalogue stores them."""
    digests: list[int]
    field_digests: list[int | None]
    seen_shares: np.ndarray
    """How much of the sphere each map shows."""
    is_all_hole: np.ndarray


def observe(batch: Batch, hole_threshold: float) -> Observed:
    """Read the maps, detect holes if the settings ask for it, and keep what lies under the holes."""
    block = batch.load()
    fields = block.fields or [None] * len(batch.times)
    if batch.settings.detect:
        observations, content = _detected(batch, block, fields), _brightness_digests(block)
    else:
        observations = _masks(batch, block, hole_threshold)
        if block.fields is not None or block.meaning == "signed":
            observations = replace(observations, underlays=_under_masks(observations, batch, block, fields))
        content = _run_digests(observations)
    observers = [batch.observers(frame) for frame in range(len(batch.times))]
    observations = replace(observations, observers=observers)
    field_digests = [None if field is None else field_digest(field) for field in fields]
    seen, holes = _shares_of_sphere(observations, batch.layout.grid)
    return Observed(observations, pack(observations), content, field_digests, seen, _is_all_hole(seen, holes))


def is_all_hole(observations: Observations, grid: Grid) -> np.ndarray:
    return _is_all_hole(*_shares_of_sphere(observations, grid))


def _is_all_hole(seen: np.ndarray, holes: np.ndarray) -> np.ndarray:
    return (seen > _LARGER_THAN_ANY_HOLE) & (holes > _NEARLY_ALL * seen)


def _shares_of_sphere(observations: Observations, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """For each map: the share that it shows, and the share that is hole."""

    def of_each_map(runs: np.ndarray, starts: np.ndarray) -> np.ndarray:
        return np.diff(np.append(0, areas_of(runs, grid).cumsum())[starts]) / (4 * np.pi)

    covered = np.ptp(np.sin(np.radians(grid.lat_edges))) / 2
    seen = covered - of_each_map(observations.unseen, observations.unseen_starts)
    return seen, of_each_map(observations.holes, observations.hole_starts)


def fingerprint(batch: Batch, hole_threshold: float) -> list[int]:
    """The `digests` that `observe` would give, at little more than the cost of reading."""
    block = replace(batch, field_sources=None).load()
    if batch.settings.detect:
        return _brightness_digests(block)
    return _run_digests(_masks(batch, block, hole_threshold))


def field_digest(field: np.ndarray) -> int:
    return zlib.crc32(np.ascontiguousarray(field).data)


def _brightness_digests(block: Block) -> list[int]:
    return [zlib.crc32(values.data) for values in block.values]


def _run_digests(observations: Observations) -> list[int]:
    # A hash overflows on purpose, which NumPy notices if it is not compiled.
    with np.errstate(over="ignore"):
        of_holes = digests(observations.holes, observations.hole_starts)
        of_unseen = digests(observations.unseen, observations.unseen_starts)
    return (of_holes * _DIGEST_FACTOR + of_unseen).tolist()


def _masks(batch: Batch, block: Block, hole_threshold: float) -> Observations:
    maps, layout = block.values, batch.layout
    if maps.dtype == bool:
        maps = maps.view(np.uint8)
    limits, has_fill = limits_for(maps.dtype, block.meaning, hole_threshold, block.fill)
    holes, hole_starts, unseen, unseen_starts, unusual = find_runs(
        _read_only(maps), layout.rows, layout.columns, limits, has_fill
    )
    for frame in np.flatnonzero(unusual):
        try:
            check_mask(maps[frame], block.fill, block.meaning)
        except InputError as error:
            raise AmbiguousMap(f"{batch.name}, at {show_time(batch.times[frame])}: {error}") from None
    return Observations(sun.to_ns(batch.times), hole_starts, holes, unseen_starts, unseen, [BARE] * len(maps))


def _read_only(maps: np.ndarray) -> np.ndarray:
    """One compiled kernel then serves writable and read-only input."""
    view = maps.view()
    view.flags.writeable = False
    return view


def _under_masks(
    observations: Observations, batch: Batch, block: Block, fields: list[np.ndarray | None]
) -> list[Underlay]:
    underlays = []
    for index, field in enumerate(fields):
        holes = observations.holes_of(index)
        if field is not None:
            underlays.append(Underlay(field=_field_under(holes, field)))
        elif block.meaning == "signed":
            signs = np.sign(_values_under(holes, block.values[index], batch.layout))
            underlays.append(Underlay(signs=signs.astype(np.int8)))
        else:
            underlays.append(BARE)
    return underlays


def _values_under(runs: np.ndarray, values: np.ndarray, layout: Layout) -> np.ndarray:
    """The pixels of a map in the input's own order, under runs on the ordered grid."""
    rows, columns = np.divmod(pixels_of(runs, len(layout.columns)), len(layout.columns))
    return values[layout.rows[rows], layout.columns[columns]]


def _field_under(runs: np.ndarray, field: np.ndarray) -> np.ndarray:
    return round_field(runs, np.ascontiguousarray(field, dtype=float))


def _detected(batch: Batch, block: Block, fields: list[np.ndarray | None]) -> Observations:
    """Each map becomes runs as soon as it is detected, while its pixels are still in the cache."""
    from keeptrack.holes.run.detecting import detect_batch

    holes, unseen, underlays = [], [], []
    for found, field in zip(detect_batch(batch, block), fields, strict=True):
        own_holes, own_unseen = _runs_of(found.mask)
        holes.append(own_holes)
        unseen.append(own_unseen)
        underlays.append(_under_detection(found, field, own_holes))
    return Observations.of_maps(sun.to_ns(batch.times), holes, unseen, underlays)


def _runs_of(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The holes and the unobserved runs of one mask on the ordered grid."""
    rows, columns = map(np.arange, mask.shape)
    limits, has_fill = limits_for(mask.dtype, "mask", threshold=0, fill=np.nan)
    holes, _, unseen, _, _ = find_runs(_read_only(mask[None]), rows, columns, limits, has_fill)
    return holes, unseen


def _under_detection(found: "Detection", field: np.ndarray | None, holes: np.ndarray) -> Underlay:
    underlay = Underlay()
    if field is not None:
        underlay = Underlay(field=_field_under(holes, field))
    fringe, _ = _runs_of((found.edges == _FRINGE).view(np.uint8))
    rim, _ = _runs_of((found.edges == _RIM).view(np.uint8))
    if field is not None:
        underlay = underlay._replace(rim_field=_field_under(rim, field))
    steps = np.rint(found.depth.take(pixels_of(holes, found.depth.shape[1])) * DEPTH_STEPS)
    depth = steps.clip(np.iinfo(np.int8).min, np.iinfo(np.int8).max).astype(np.int8)
    return underlay._replace(depth=depth, spread=float(found.spread), fringe=fringe, rim=rim)
