"""Catalogues whose pictures are known."""

import numpy as np

import keeptrack as kt
from tests.holes.scenes import caps, from_earth, stack


def drifting():
    """Three holes for six days. The large one drifts, and a fourth appears on the fourth day."""
    steady = [(-40, 250, 9), (50, 300, 6)]
    return stack([caps((10, 100 + 2 * day, 15), *steady, *[(0, 200, 8)] * (day > 2)) for day in range(6)])


def id_at(catalogue, lat, lon):
    return catalogue.labels().isel(time=-1).sel(lat=lat, lon=lon, method="nearest").item()


def parting_and_joining():
    """One hole splits in two, which later merge."""
    whole, parted = caps((0, 180, 30)), caps((0, 165, 11), (0, 200, 8))
    return kt.track_holes(stack([whole] * 3 + [parted] * 14 + [whole] * 16))


def passing_behind():
    """A steady hole, seen from Earth, that sets and rises again."""
    return kt.track_holes(from_earth(stack([caps((0, 70, 12))] * 32)))


def brightness(maps):
    """EUV images that grow brighter with longitude."""
    return (maps * 0.0 + 10 + maps["lon"]).rename("euv")


def magnetic(maps):
    """A catalogue of the maps, with an outward field of 2 G in the north and an inward one in the south."""
    field = maps * 0 + 2.0 * np.sign(maps["lat"] + 20)
    return kt.track_holes(maps, br=field.rename("br").assign_attrs(units="G"))
