"""Regions as GeoJSON: the edges of their pixels in Carrington degrees, 0…360, cut at the seam."""

import json
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.map_range import MapRange
from keeptrack.holes.regions.tracing import Polygons, polygons_of

_PROPERTIES = ["region", "time", "id", "area_sr", "lat", "lon", "polarity"]
_MAPS_AT_ONCE = 128


def write_outlines(catalogue: MapRange, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write('{"type": "FeatureCollection", "features": [')
        separator = "\n"
        for piece in catalogue.pieces(_MAPS_AT_ONCE):
            for feature in _features(piece):
                file.write(separator + feature)
                separator = ",\n"
        file.write("\n]}\n")


def _features(piece: MapRange) -> Iterator[str]:
    shapes = piece.shapes(piece.span.start, piece.span.stop)
    times = np.datetime_as_string(shapes.times, "s", timezone="UTC").repeat(np.diff(shapes.region_starts))
    table = pd.DataFrame(shapes.table).assign(time=times)[_PROPERTIES]
    geometries = _geometries(polygons_of(shapes.runs, shapes.run_starts, piece.layout.grid))
    for properties, geometry in zip(table.to_dict("records"), geometries, strict=True):
        members = f'"id": {properties["region"]}, "properties": {json.dumps(properties)}'
        yield f'{{"type": "Feature", {members}, "geometry": {geometry}}}'


def _geometries(traced: Polygons) -> Iterator[str]:
    """Each region's as JSON. Spelling numbers is the slow part, so each edge of the grid is spelt once."""
    lons = np.array([f"[{lon}," for lon in traced.lons.tolist()], object)
    lats = np.array([f"{lat}]," for lat in traced.lats.tolist()], object)
    words = np.column_stack([lons[traced.columns], lats[traced.rows]]).ravel().tolist()
    rings = [
        f"[{''.join(words[2 * start : 2 * stop]).removesuffix(',')}]"
        for start, stop in pairwise(traced.ring_starts.tolist())
    ]
    polygons = [
        f"[{','.join(rings[start:stop])}]" for start, stop in pairwise(traced.polygon_starts.tolist())
    ]
    for start, stop in pairwise(traced.region_starts.tolist()):
        if stop - start == 1:
            yield f'{{"type": "Polygon", "coordinates": {polygons[start]}}}'
        else:
            yield f'{{"type": "MultiPolygon", "coordinates": [{",".join(polygons[start:stop])}]}}'
