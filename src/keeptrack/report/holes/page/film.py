"""The maps of the holes page, packed to fit into it."""

import base64
import io
import zlib
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from PIL import Image

from keeptrack.holes.regions.looks import view_deg
from keeptrack.holes.sphere import sun
from keeptrack.report.holes.layout.backdrop import Backdrop
from keeptrack.report.holes.layout.colours import hole_colours
from keeptrack.report.holes.layout.labels import labels_of
from keeptrack.report.holes.layout.sightings import sightings_of
from keeptrack.report.holes.layout.strips import Strips
from keeptrack.report.holes.layout.window import Window
from keeptrack.report.holes.page.columns import columns_of, milliseconds
from keeptrack.report.holes.page.viewpoints import views_of
from keeptrack.report.page import embedded_json
from keeptrack.report.thinning import evenly_spread

MAX_MAPS = 1000
MAX_BYTES = 13_000_000

_TRIAL_MAPS = 8
_DEFLATE_LEVEL = 3
_JPEG_QUALITY = 70
_NOT_READ_OUT = ["lat_min", "lat_max", "lon_start", "lon_width_deg"]


class Film(NamedTuple):
    """In each table, `map` is a map's place in the catalogue."""

    maps: pd.DataFrame
    holes: pd.DataFrame
    """What is read out for each hole of each map."""
    labels: pd.DataFrame
    images: dict[int, dict[str, object]]

    def data(self) -> dict[str, object]:
        tables = {"maps": self.maps, "holes": self.holes, "labels": self.labels}
        return {"images": self.images} | {name: columns_of(table) for name, table in tables.items()}

    def maps_that_fit(self) -> int:
        """How many maps like these fit into `MAX_BYTES`."""
        return max(1, MAX_BYTES * len(self.maps) // len(embedded_json(self.data())))

    def thinned(self, count: int) -> "Film":
        maps = self.maps.iloc[evenly_spread(len(self.maps), count)]
        holes, labels = (table[table["map"].isin(maps["map"])] for table in (self.holes, self.labels))
        images = {image: self.images[image] for image in maps["image"].tolist() if image >= 0}
        return Film(maps, holes, labels, images)


def film_of(window: Window, backdrop: Backdrop | None) -> Film:
    """As many evenly spread maps as fit into `MAX_BYTES`, with their EUV images."""
    total = len(window.catalogue)
    trial = _film(window, backdrop, evenly_spread(total, _TRIAL_MAPS))
    film = _film(window, backdrop, evenly_spread(total, min(MAX_MAPS, trial.maps_that_fit())))
    while (count := film.maps_that_fit()) < len(film.maps):  # The trial maps were simpler than the rest.
        film = film.thinned(count)
    return film


def _film(window: Window, backdrop: Backdrop | None, shown: np.ndarray) -> Film:
    packed, labels, views = [], [], []
    viewpoints: dict[int, np.ndarray] = {}
    for batch in window.batches(shown):
        packed += _packed(batch.strips)
        some = labels_of(batch.strips)
        labels.append(some.assign(map=batch.indices[some["picture"]]).drop(columns="picture"))
        views.append(views_of(window, batch))
        viewpoints.update(zip(batch.indices.tolist(), batch.viewpoints, strict=True))

    times = window.catalogue.times[shown]
    maps = pd.concat(views, ignore_index=True).assign(map=shown, time=times, strips=packed, image=-1)
    maps["rotation"] = [f"{rotation:.2f}" for rotation in sun.carrington_rotation(sun.to_days(times))]
    images = {}
    if backdrop:
        maps["image"] = backdrop.image_of_map[shown]
        images = {image: _image(backdrop, image) for image in maps["image"].unique().tolist() if image >= 0}

    sightings = sightings_of(window.catalogue)
    holes = sightings[sightings["map"].isin(shown)].drop(columns=_NOT_READ_OUT)
    holes = holes.assign(colour=holes["id"].map(hole_colours(window.catalogue)))
    return Film(maps, holes.assign(view_deg=_view_angles(holes, viewpoints)), pd.concat(labels), images)


def _view_angles(holes: pd.DataFrame, viewpoints: dict[int, np.ndarray]) -> np.ndarray:
    lat, lon, angles = holes["lat"].to_numpy(), holes["lon"].to_numpy(), np.empty(len(holes))
    for index, rows in holes.groupby("map").indices.items():
        angles[rows] = view_deg(viewpoints[index], lat[rows], lon[rows])
    return angles.round()


def _packed(strips: Strips) -> list[str]:
    """For each picture, deflated: the gaps before its strips, their lengths, and their IDs."""
    count, rows, columns = strips.shape
    origins = np.arange(count + 1) * rows * columns
    packed = []
    for origin, (first, last) in zip(
        origins, pairwise(np.searchsorted(strips.starts, origins)), strict=False
    ):
        starts, stops = strips.starts[first:last], strips.stops[first:last]
        gaps = starts - np.append(origin, stops[:-1])
        numbers = np.concatenate([gaps, stops - starts, strips.ids[first:last]]).astype("<i4")
        packed.append(base64.b64encode(zlib.compress(numbers.tobytes(), _DEFLATE_LEVEL)).decode())
    return packed


def _image(backdrop: Backdrop, image: int) -> dict[str, object]:
    stored = io.BytesIO()
    Image.fromarray(backdrop.greys(image)).save(stored, "JPEG", quality=_JPEG_QUALITY, optimize=True)
    return {"time": milliseconds(backdrop.times[image]), "jpeg": base64.b64encode(stored.getvalue()).decode()}
