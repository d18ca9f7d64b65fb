"""Scores of hole IDs on real maps.

`maps` is a DataArray (time, lat, lon), even in latitude, and `ids` an array like it with 0 for no hole. All
but `identity` need no true IDs, and count what lies within 50° of the equator. Each of those can be bought
at the price of another, so read them together.
"""

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

LOW_LAT_DEG = 50
LEAST_SIGHTING_SR = 0.005
NEIGHBOUR_DAYS, ROTATION_DAYS = (0.4, 3.1), (26.4, 29)
SPRAWL_DEG, SPRAWL_DAYS = 45, 14
ONE_SIDE_DEG = 70


def pixel_areas_sr(maps):
    cosines = np.outer(np.cos(np.radians(maps.lat)), np.ones(maps.lon.size))
    return 4 * np.pi * cosines / cosines.sum()


def low_areas_sr(maps):
    return np.where(np.abs(maps.lat.values[:, None]) < LOW_LAT_DEG, pixel_areas_sr(maps), 0)


def directions(maps):
    """The unit vector of each pixel, along the last axis."""
    lon, lat = np.meshgrid(np.radians(maps.lon), np.radians(maps.lat))
    return np.dstack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


def days_of(maps):
    times = maps.indexes["time"]
    return ((times - times[0]) / pd.Timedelta(days=1)).to_numpy()


def identity(maps, ids, boxes):
    """The share of the known holes' sightings that carry the right ID, when both are best paired one to one.

    A box is south, north, first and last longitude, and perhaps a first and last date. A sighting is what is
    hole in a box in one map, and it is shared among IDs by area.
    """
    areas_sr, dates = pixel_areas_sr(maps), maps.indexes["time"].normalize()
    shares = np.zeros((len(boxes), ids.max() + 1))
    for hole, (south, north, east, west, *span) in enumerate(boxes.values()):
        in_box = np.outer((south <= maps.lat) & (maps.lat <= north), (maps.lon - east) % 360 <= west - east)
        for date, mask, labels in zip(dates, maps.values, ids, strict=True):
            pixels = in_box & (mask > 0.5)
            by_id = np.bincount(labels[pixels], areas_sr[pixels], shares.shape[1])
            is_alive = not span or pd.Timestamp(span[0]) <= date <= pd.Timestamp(span[1])
            if is_alive and by_id.sum() >= LEAST_SIGHTING_SR:
                shares[hole] += by_id / by_id.sum()
    holes, paired = linear_sum_assignment(-shares[:, 1:])
    return shares[holes, paired + 1].sum() / shares.sum()


def changed_share(maps, ids, apart_days):
    """Of the area that is hole in a map and in the first one so many days later, the share with two IDs."""
    areas_sr, days = low_areas_sr(maps), days_of(maps)
    sums_sr = np.zeros(2)
    for day, before in zip(days, ids, strict=True):
        later = np.flatnonzero((days >= day + apart_days[0]) & (days - day <= apart_days[1]))
        if len(later):
            after = ids[later[0]]
            in_both = (before > 0) & (after > 0)
            sums_sr += np.bincount(before[in_both] != after[in_both], areas_sr[in_both], 2)
    return sums_sr[1] / sums_sr.sum() if sums_sr.any() else np.nan


def switched(maps, ids):
    """Between neighbouring maps."""
    return changed_share(maps, ids, NEIGHBOUR_DAYS)


def lost(maps, ids):
    """Over a rotation."""
    return changed_share(maps, ids, ROTATION_DAYS)


def sprawl(maps, ids):
    """The share of the area that lies over 45° from its ID's centroid in the month round its map."""
    units, areas_sr, low_sr, days = directions(maps), pixel_areas_sr(maps), low_areas_sr(maps), days_of(maps)
    moments = np.zeros((len(ids), ids.max() + 1, 3))
    for moment, labels in zip(moments, ids, strict=True):
        np.add.at(moment, labels[labels > 0], units[labels > 0] * areas_sr[labels > 0, None])
    sums_sr = np.zeros(2)
    for day, labels in zip(days, ids, strict=True):
        centres = moments[np.abs(days - day) <= SPRAWL_DAYS].sum(axis=0)[labels[labels > 0]]
        cosines = np.einsum("ij,ij->i", units[labels > 0], centres) / np.linalg.norm(centres, axis=1)
        sums_sr += np.bincount(cosines < np.cos(np.radians(SPRAWL_DEG)), low_sr[labels > 0], 2)
    return sums_sr[1] / sums_sr.sum()


def labelled(maps, ids):
    """The share of the hole area that has an ID at all."""
    is_hole = maps.values > 0.5
    return np.average(ids[is_hole] > 0, weights=np.broadcast_to(low_areas_sr(maps), ids.shape)[is_hole])


def views_of_a_month(drawn, detected):
    """For each way to see one month of the whole Sun, the series that it gives."""
    sides = []
    for lon in range(0, 360, 90):
        cosine = np.cos(np.radians(drawn.lon - drawn.earth_lon - lon)) * np.cos(np.radians(drawn.lat))
        sides.append(drawn.where(cosine > np.cos(np.radians(ONE_SIDE_DEG))).transpose(*drawn.dims))
    thirds = [drawn[first::3] for first in range(3)]
    return {"drawn": [drawn], "every third": thirds, "one side": sides, "detected": [detected]}
