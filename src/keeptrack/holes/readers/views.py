"""Which full-disk images make one map together."""

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.source import Source
from keeptrack.holes.readers.timeline import Views
from keeptrack.holes.sphere.projection import Camera, cosine_between

_SAME_PLACE_DEG = 3.0


def group_views(sources: list[Source], combine_minutes: float) -> list[Views]:
    """Every map stands alone. An image joins those just before it that other spacecraft took."""
    images = [(source, source.geometry) for source in sources if isinstance(source.geometry, Camera)]
    images.sort(key=lambda image: (image[0].times[0], image[1].instrument, image[1].observer))
    _check_one_channel(images)
    groups: list[list[tuple[Source, Camera]]] = []
    for source, camera in images:
        if (
            groups
            and (source.times[0] - groups[-1][0][0].times[0]) / np.timedelta64(1, "m") <= combine_minutes
            and not any(_same_spacecraft(camera, other) for _, other in groups[-1])
        ):
            groups[-1].append((source, camera))
        else:
            groups.append([(source, camera)])
    maps: list[Views] = [(source,) for source in sources if not isinstance(source.geometry, Camera)]
    return maps + [tuple(source for source, _ in group) for group in groups]


def _same_spacecraft(one: Camera, other: Camera) -> bool:
    here, there = one.observer, other.observer
    near = cosine_between(here.lat, here.lon, np.array(there.lat), np.array(there.lon))
    return one.instrument == other.instrument and bool(near > np.cos(np.radians(_SAME_PLACE_DEG)))


def _check_one_channel(images: list[tuple[Source, Camera]]) -> None:
    """Holes look different in each channel, so a series that switches would flicker."""
    firsts: dict[str, tuple[Source, float]] = {}
    for source, camera in images:
        if camera.channel and source.meaning == "brightness":
            first, channel = firsts.setdefault(camera.instrument, (source, camera.channel))
            if channel != camera.channel:
                raise InputError(
                    f"{first.name} and {source.name} are of different wavelengths, {channel:g} and "
                    f"{camera.channel:g}. Give one channel; 193 or 195 Å shows holes best."
                )
