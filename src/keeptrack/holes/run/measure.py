"""From a batch of maps to measured regions. This needs no state, so it can run on any worker."""

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers import Batch, Block
from keeptrack.holes.readers.times import show_time
from keeptrack.holes.readers.values import check_mask, limits_for
from keeptrack.holes.records import blank_regions
from keeptrack.holes.regions.extraction import digests, find_runs, sum_field
from keeptrack.holes.regions.features import measure_regions
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.regions.geometry import Geometry
from keeptrack.holes.regions.grouping import Grouping, group_runs
from keeptrack.holes.sphere import sun

MAX_REGIONS = 20_000
_RADIUS_CM = sun.RADIUS_KM * 1e5


def measure(batch: Batch, grouping: Grouping, hole_threshold: float) -> Regions:
    block, layout = batch.load(), batch.layout
    if batch.settings.detect:
        from keeptrack.holes.run.detecting import detect_batch

        masks = layout.from_grid(np.array([found.mask for found in detect_batch(batch, block)]))
        block = Block(masks, np.nan, "mask", block.fields)
    geometry = Geometry.of(layout.grid)
    maps = block.values.view(np.uint8 if block.values.dtype == bool else block.values.dtype)
    maps.flags.writeable = False  # One compiled kernel then serves writable and read-only input.
    limits, has_fill = limits_for(maps.dtype, block.meaning, hole_threshold, block.fill)
    holes, hole_starts, unseen, unseen_starts, unusual = find_runs(
        maps, layout.rows, layout.columns, limits, has_fill
    )
    for frame in np.flatnonzero(unusual):
        try:
            check_mask(maps[frame], block.fill, block.meaning)
        except InputError as error:
            raise AmbiguousMap(f"{batch.name}, at {show_time(batch.times[frame])}: {error}") from None

    field_sums = _field_sums(batch, block, holes, hole_starts, geometry)
    runs, run_starts, region_starts, cut, sums = group_runs(
        holes, hole_starts, unseen, unseen_starts, field_sums, geometry, grouping
    )
    for frame in np.flatnonzero(np.diff(region_starts) > MAX_REGIONS)[:1]:
        raise InputError(
            f"{batch.name}, at {show_time(batch.times[frame])}: the map has more than {MAX_REGIONS:,} "
            "regions, which is the limit. Raise min_area_sr, or clean the mask of noise."
        )
    table = blank_regions(len(cut))
    table["cut"] = cut
    measure_regions(runs, run_starts, geometry, table)
    if len(field_sums):
        _record_field(table, sums, in_gauss=block.fields is not None)

    times = batch.times.astype("datetime64[ns]")
    content = digests(holes, hole_starts) * 31 + digests(unseen, unseen_starts)
    return Regions(
        times.view(np.int64),
        sun.to_days(times),
        content,
        region_starts,
        table,
        run_starts,
        runs,
        unseen_starts,
        unseen,
    )


class AmbiguousMap(InputError):
    """The map was read, but its numbers are no plain mask. Skipping it would hide the user's mistake."""


def _field_sums(
    batch: Batch, block: Block, holes: np.ndarray, starts: np.ndarray, geometry: Geometry
) -> np.ndarray:
    """Sums over each run of the magnetogram, or else of signed open field, which tells polarity alone."""
    fields = block.fields
    if fields is None and block.meaning == "signed":
        fields = [np.sign(batch.layout.to_grid(values)) for values in block.values]
    if fields is None:
        return np.zeros((0, 3))
    sums = np.zeros((len(holes), 3))
    for field, start, stop in zip(fields, starts[:-1], starts[1:], strict=True):
        if field is not None:
            field = np.ascontiguousarray(field, dtype=float)
            sums[start:stop] = sum_field(holes[start:stop], field, geometry.sr_per_deg, geometry.lon_edges)
    return sums


def _record_field(table: np.ndarray, sums: np.ndarray, in_gauss: bool) -> None:
    net, unsigned, area = sums.T
    table["polarity"] = np.sign(net)
    table["unipolarity"] = np.abs(net) / np.where(unsigned > 0, unsigned, np.nan)
    if in_gauss:
        to_maxwells = np.where(area > 0, _RADIUS_CM**2, np.nan)
        table["net_flux_mx"], table["unsigned_flux_mx"] = net * to_maxwells, unsigned * to_maxwells
        table["field_fraction"] = np.minimum(area / table["area_sr"], 1)
