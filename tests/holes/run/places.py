"""Naming a hole by its place, so that a test need not know its ID."""


def hole_at(catalogue, frame, lat, lon):
    return int(catalogue.labels()[frame].sel(lat=lat, lon=lon, method="nearest"))
