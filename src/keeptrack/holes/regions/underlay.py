"""The flux and brightness of one map's regions, and how much area and flux depend on their edges."""

import numpy as np

from keeptrack._util.jit import kernel
from keeptrack.holes.records import PARCEL, PARCEL_MEASUREMENTS
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.regions.geometry import Geometry
from keeptrack.holes.regions.observations import (
    DEPTH_STEPS,
    Underlay,
    pixel_areas,
    pixels_of,
    run_lengths,
)
from keeptrack.holes.sphere import sun

_MAXWELLS_PER_GAUSS_SR = (sun.RADIUS_KM * 1e5) ** 2
_NO_REGION = 0


class _Pixels:
    """Some pixels of a map, and sums over them by region."""

    def __init__(self, pixels: np.ndarray, owners: np.ndarray, regions: int, geometry: Geometry) -> None:
        self.owners = owners[pixels]
        self._areas, self._regions = pixel_areas(pixels, geometry), regions

    def integral(self, values: np.ndarray | float = 1.0) -> np.ndarray:
        """Σ value × area for each region."""
        return np.bincount(self.owners, values * self._areas, self._regions + 1)[1:]

    def fluxes(self, field: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The net and the unsigned flux of each region, in gauss steradians."""
        known = np.where(np.isnan(field), 0, field)
        return self.integral(known), self.integral(np.abs(known))


def measure_underlay(regions: Regions, holes: np.ndarray, underlay: Underlay, geometry: Geometry) -> None:
    """Fill in the records of one map's regions. `holes` are all its runs, which the underlay follows."""
    table, columns = regions.table, len(geometry.lon)
    if underlay.parcels is not None:
        _take_from_parcels(regions, underlay.parcels)
        return
    owners = np.full(len(geometry.sr_per_deg) * columns, _NO_REGION, np.int16)
    owner_of_run = np.arange(1, len(table) + 1).repeat(np.diff(regions.run_starts))
    owners[pixels_of(regions.runs, columns)] = owner_of_run.repeat(run_lengths(regions.runs))
    hole_pixels = pixels_of(holes, columns)
    inside = _Pixels(hole_pixels, owners, len(table), geometry)

    if underlay.polarity_source is not None:
        net, unsigned = inside.fluxes(underlay.polarity_source)
        table["polarity"] = np.sign(net)
        table["unipolarity"] = np.abs(net) / np.where(unsigned > 0, unsigned, np.nan)
        if underlay.field is not None:
            _record_flux(table, net, unsigned, known_sr=inside.integral(~np.isnan(underlay.field)))
            is_north = hole_pixels >= np.count_nonzero(geometry.sin_lat <= 0) * columns
            north = inside.integral(np.where(is_north & ~np.isnan(underlay.field), underlay.field, 0))
            table["north_flux_mx"] = north * _to_maxwells(table)
    if underlay.depth is not None:
        _record_brightness(table, inside, underlay.depth / DEPTH_STEPS, underlay.spread)
    if underlay.fringe is not None and underlay.rim is not None:
        fringe_pixels, rim_pixels = pixels_of(underlay.fringe, columns), pixels_of(underlay.rim, columns)
        lost = _Pixels(fringe_pixels, owners, len(table), geometry)
        adopt_neighbours(owners, rim_pixels, columns)
        gained = _Pixels(rim_pixels, owners, len(table), geometry)
        table["area_error_sr"] = np.maximum(lost.integral(), gained.integral())
        if underlay.field is not None and underlay.rim_field is not None:
            fringe_field = underlay.field[np.searchsorted(hole_pixels, fringe_pixels)]
            _record_flux_errors(table, lost.fluxes(fringe_field), gained.fluxes(underlay.rim_field))


def _record_flux(table: np.ndarray, net: np.ndarray, unsigned: np.ndarray, known_sr: np.ndarray) -> None:
    table["field_fraction"] = np.minimum(known_sr / table["area_sr"], 1)
    to_maxwells = _to_maxwells(table)
    table["net_flux_mx"] = net * to_maxwells
    table["unsigned_flux_mx"] = unsigned * to_maxwells


def _to_maxwells(table: np.ndarray) -> np.ndarray:
    """NaN for a region under which no field is known."""
    return np.where(table["field_fraction"] > 0, _MAXWELLS_PER_GAUSS_SR, np.nan)


def _record_flux_errors(
    table: np.ndarray, lost: tuple[np.ndarray, np.ndarray], gained: tuple[np.ndarray, np.ndarray]
) -> None:
    to_maxwells = _to_maxwells(table)
    net, unsigned = np.maximum(np.abs(lost), np.abs(gained))
    table["net_flux_error_mx"] = net * to_maxwells
    table["unsigned_flux_error_mx"] = unsigned * to_maxwells


def _record_brightness(table: np.ndarray, inside: _Pixels, depth: np.ndarray, spread: float) -> None:
    deepest = np.full(len(table) + 1, -np.inf)
    np.maximum.at(deepest, inside.owners, depth)
    table["mean_depth"] = inside.integral(depth) / table["area_sr"]
    table["max_depth"] = deepest[1:]
    if not np.isnan(spread):
        table["mean_brightness"] = inside.integral(np.exp(-depth * spread)) / table["area_sr"]
        table["min_brightness"] = np.exp(-deepest[1:] * spread)


def parcels_of(regions: Regions) -> np.ndarray:
    """What is known of the field under one map's regions, for whichever later region has the same pixels."""
    parcels = np.zeros(len(regions.table), PARCEL)
    first_runs = regions.runs[regions.run_starts[:-1]]
    parcels["row"], parcels["column"] = first_runs[:, 0], first_runs[:, 1]
    for name in ("area_sr", *PARCEL_MEASUREMENTS):
        parcels[name] = regions.table[name]
    return parcels


def _take_from_parcels(regions: Regions, parcels: np.ndarray) -> None:
    by_first_pixel = {(parcel["row"], parcel["column"]): parcel for parcel in parcels}
    for region, (row, column, _) in zip(regions.table, regions.runs[regions.run_starts[:-1]], strict=True):
        parcel = by_first_pixel.get((row, column))
        if parcel is not None and np.isclose(parcel["area_sr"], region["area_sr"], rtol=1e-9, atol=0):
            for name in PARCEL_MEASUREMENTS:
                region[name] = parcel[name]


@kernel
def adopt_neighbours(owners: np.ndarray, pixels: np.ndarray, columns: int) -> None:
    """Give each of these pixels of a flattened map the owner that it reaches through them in fewest steps."""
    waiting, found = pixels.copy(), np.zeros(len(pixels), np.int16)
    count = len(waiting)
    while True:
        for place in range(count):
            found[place] = _NO_REGION
            row_start = waiting[place] // columns * columns
            column = waiting[place] - row_start
            for start in range(
                max(row_start - columns, 0), min(row_start + 2 * columns, len(owners)), columns
            ):
                before = owners[start + (column if column else columns) - 1]
                after = owners[start + (column + 1 if column + 1 < columns else 0)]
                found[place] = max(found[place], before, owners[start + column], after)
        left = 0
        for place in range(count):
            owners[waiting[place]] = found[place]
            if found[place] == _NO_REGION:
                waiting[left] = waiting[place]
                left += 1
        if left == count:
            return
        count = left
