"""The maps of the holes report, packed to fit into the page."""

import base64
import io
import zlib
from typing import Any

import numpy as np
from PIL import Image

from keeptrack.holes.sphere import sun
from keeptrack.report.holes.colours import hole_colours
from keeptrack.report.holes.maps import Backdrop, Window, evenly_spread
from keeptrack.report.page import embedded_json

MAX_MAPS = 1000
MAX_BYTES = 13_000_000

_TRIAL_MAPS = 8


def film_of(window: Window, backdrop: Backdrop | None) -> dict[str, Any]:
    """As many evenly spread maps as fit into `MAX_BYTES`, with their EUV images."""
    total = len(window.catalogue)
    trial = _packed(window, backdrop, evenly_spread(total, _TRIAL_MAPS))
    count = min(MAX_MAPS, _fitting(trial))
    film = _packed(window, backdrop, evenly_spread(total, count))
    while (count := _fitting(film)) < len(film["maps"]):  # The trial maps were simpler than the rest.
        maps = [film["maps"][place] for place in evenly_spread(len(film["maps"]), count)]
        used = {map["image"] for map in maps}
        film = {"maps": maps, "images": {key: image for key, image in film["images"].items() if key in used}}
    return film


def milliseconds(times: Any) -> np.ndarray:
    """Times as JavaScript counts them, with NaN for none."""
    return np.round((np.asarray(times, "M8[ns]") - np.datetime64(0, "ns")) / np.timedelta64(1, "ms"))


def _fitting(film: dict[str, Any]) -> int:
    return max(1, MAX_BYTES * len(film["maps"]) // len(embedded_json(film)))


def _packed(window: Window, backdrop: Backdrop | None, shown: np.ndarray) -> dict[str, Any]:
    colours, times = hole_colours(window.catalogue), window.catalogue.times
    maps, images = [], {}
    for index in shown.tolist():
        picture, day = window.picture(index), sun.to_days(times[index])
        flat = picture.ravel()
        starts = np.flatnonzero(np.diff(flat, prepend=flat[0] - 1))
        runs = np.concatenate([flat[starts], np.diff(starts, append=len(flat))]).astype("<i4")
        image = int(backdrop.image_of_map[index]) if backdrop else -1
        if backdrop and image >= 0 and image not in images:
            images[image] = {
                "time": milliseconds(backdrop.times[image]),
                "jpeg": _jpeg(backdrop.greys(image)),
            }
        maps.append(
            {
                "index": index,
                "time": milliseconds(times[index]),
                "rotation": round(float(sun.carrington_rotation(day)), 2),
                "earthLon": round(float(sun.earth_lon(day)), 2),
                "runs": base64.b64encode(zlib.compress(runs.tobytes())).decode(),
                "colours": {id: colours[id] for id in np.unique(flat[starts]).tolist() if id > 0},
                "labels": window.labels(picture),
                "image": image,
            }
        )
    return {"maps": maps, "images": images}


def _jpeg(greys: np.ndarray) -> str:
    stored = io.BytesIO()
    Image.fromarray(greys).save(stored, "JPEG", quality=70, optimize=True)
    return base64.b64encode(stored.getvalue()).decode()
