"""A sighting is one hole in one map: its regions taken together. Most tables are made from these."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.coverage import Coverage, coverage_of
from keeptrack.holes.catalogue.map_range import MapRange
from keeptrack.holes.catalogue.store import queries
from keeptrack.holes.catalogue.tables.classes import classify, complexes
from keeptrack.holes.regions.looks import look_weight
from keeptrack.holes.regions.priors import reaches_pole
from keeptrack.holes.sphere import sun

SIGHTING = ["frame", "id"]
"""The columns that say which sighting a region belongs to."""


class Survey(NamedTuple):
    """What tracks, crossings and the outlook rest on. It is much smaller than the maps' regions."""

    maps: MapRange
    sightings: pd.DataFrame
    """In order of time, `with_views`."""
    coverage: Coverage
    """Of the first map of each day, and of the last map."""
    owners: np.ndarray
    """The frame and the ID of every region."""

    @property
    def now(self) -> float:
        """The day of the last map."""
        return float(self.coverage.days.max(initial=-np.inf))


def survey_of(maps: MapRange, regions: pd.DataFrame | None = None) -> Survey:
    """From these maps' `stored_regions`. Unless given, they are read a piece at a time."""
    sightings, owners = [], []
    for piece in map(stored_regions, maps.pieces()) if regions is None else [regions]:
        sightings.append(sightings_of(piece))
        owners.append(piece[SIGHTING].to_records(index=False))
    all_owners = np.concatenate(owners)
    coverage = coverage_of(maps, maps.sample(), all_owners)
    return Survey(
        maps, with_views(pd.concat(sightings, ignore_index=True), maps, coverage), coverage, all_owners
    )


def stored_regions(maps: MapRange, frames: np.ndarray | None = None) -> pd.DataFrame:
    """The stored rows of these maps or of any `frames`."""
    with maps.reading() as database:
        if frames is None:
            return as_regions(queries.regions(database, maps.span))
        return as_regions(queries.regions_of_frames(database, frames))


def as_regions(records: np.ndarray) -> pd.DataFrame:
    """REGION records as a table. A region is `polar` if it reaches a pole."""
    columns = {name: records[name] for name in records.dtype.names or ()}
    # A region whose contacts are unknown touches no other.
    columns["contact"] = np.where(records["contact"] < 0, -1 - records["region"], records["contact"])
    return pd.DataFrame(columns | {"cut": records["cut"] != 0, "polar": reaches_pole(records)})


def sightings_of(regions: pd.DataFrame) -> pd.DataFrame:
    """A row for each hole and map, in that map's order of IDs, from all the regions of some maps.

    `east_deg` and `west_deg` reach from the centroid to the edges.
    """
    groups = regions.groupby(SIGHTING)
    sighting = groups.ngroup().to_numpy()
    largest = regions.loc[groups["area_sr"].idxmax()]
    net_flux = groups["net_flux_mx"].sum(min_count=1).to_numpy()
    columns = {name: largest[name].to_numpy() for name in SIGHTING}
    columns |= _centroids(regions, sighting)
    # Signed open field gives polarity without flux.
    columns["polarity"] = np.where(np.isnan(net_flux), largest["polarity"], np.sign(net_flux)).astype(int)
    columns["complex"] = complexes(regions)[largest.index].to_numpy()

    half_width = regions["lon_width_deg"].to_numpy() / 2
    middle = sun.signed_angle(regions["lon_start"].to_numpy() + half_width - columns["lon"][sighting])
    edges = {"east_deg": (half_width - middle).clip(0, 180), "west_deg": (half_width + middle).clip(0, 180)}
    greatest = regions[["lat_max", "cut", "polar"]].assign(**edges).groupby(sighting).max()
    least = regions[["lat_min", "visible_fraction"]].groupby(sighting).min()
    sightings = pd.concat([pd.DataFrame(columns), greatest, least], axis=1)
    return sightings.assign(hole_class=classify(sightings))


def with_views(sightings: pd.DataFrame, maps: MapRange, coverage: Coverage) -> pd.DataFrame:
    """Add the `day`, the `weight` of the look at each centroid, and its angle `from_meridian` on the disk.

    That is NaN in a map of the whole Sun. A map that `coverage` lacks has the observers of the one before it.
    """
    frame, lat, lon = (sightings[name].to_numpy() for name in ("frame", "lat", "lon"))
    day = maps.days[frame - maps.span.start]
    before = (np.searchsorted(coverage.days, day, side="right") - 1).clip(0)
    viewpoints = coverage.viewpoints[..., before]
    viewpoints[:, 1] -= (day - coverage.days[before]) * 360 / sun.SYNODIC_DAYS
    angles = sun.signed_angle(lon - viewpoints[:, 1])
    nearest = np.nan_to_num(np.abs(angles), nan=np.inf).argmin(axis=0)
    from_meridian = angles[nearest, np.arange(len(day))]
    return sightings.assign(day=day, weight=look_weight(viewpoints, lat, lon), from_meridian=from_meridian)


def date_of(days: np.ndarray) -> np.ndarray:
    """The midnight that began each time's day. The days of `sun.to_days` count from noon."""
    return np.floor(days + 0.5) - 0.5


def _centroids(regions: pd.DataFrame, sighting: np.ndarray) -> dict[str, np.ndarray]:
    """The area of each sighting, and the direction and length of the mean of its pixels' unit vectors."""
    lat, lon = (np.radians(regions[name].to_numpy()) for name in ("lat", "lon"))
    units = np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)
    moment = regions["area_sr"].to_numpy() * regions["concentration"].to_numpy()
    x, y, z = (np.bincount(sighting, moment * along) for along in units)
    area = np.bincount(sighting, regions["area_sr"]).astype(float)
    return {
        "area_sr": area,
        "lat": np.degrees(np.arctan2(z, np.hypot(x, y))),
        "lon": np.degrees(np.arctan2(y, x)) % 360 % 360,  # −1e-20 % 360 is 360.
        "concentration": np.sqrt(x * x + y * y + z * z) / area,
    }
