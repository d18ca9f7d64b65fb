"""Regions as GeoJSON: the edges of their pixels in Carrington degrees, 0…360, cut at the seam."""

import json
from pathlib import Path

import numpy as np
import shapely

from keeptrack.holes.catalogue import Catalogue
from keeptrack.holes.sphere.grid import Grid

_PROPERTIES = ["region", "time", "id", "area_sr", "lat", "lon", "polarity"]


def write_outlines(catalogue: Catalogue, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write('{"type": "FeatureCollection", "features": [')
        separator = "\n"
        for piece in catalogue.pieces(128):
            regions, table = piece.shapes(piece.span.start, piece.span.stop), piece.regions[_PROPERTIES]
            table = table.assign(time=np.datetime_as_string(table["time"].to_numpy(), "s", timezone="UTC"))
            shapes = np.split(regions.runs, regions.run_starts[1:-1])
            for properties, runs in zip(table.to_dict("records"), shapes, strict=False):
                geometry = outline(runs, catalogue.layout.grid).__geo_interface__
                feature = {"type": "Feature", "id": properties["region"], "properties": properties}
                file.write(separator + json.dumps(feature | {"geometry": geometry}))
                separator = ",\n"
        file.write("\n]}\n")


def outline(runs: np.ndarray, grid: Grid) -> shapely.Geometry:
    turns = np.array([[-360], [0], [360]])
    low, high = ((grid.lon_edges[runs[:, side]] + turns).clip(0, 360).round(6) for side in (1, 2))
    south, north = (grid.lat_edges[runs[:, 0] + side].round(6) for side in (0, 1))
    merged = shapely.union_all(shapely.box(low, south, high, north)[low < high])
    # Readers take a side of more than 180° to go round the other way.
    return shapely.orient_polygons(shapely.segmentize(shapely.simplify(merged, 0), 90))
