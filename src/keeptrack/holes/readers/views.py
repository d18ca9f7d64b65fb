"""Which full-disk images make one map together."""

from typing import NamedTuple

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.source import Source
from keeptrack.holes.readers.timeline import Views
from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.projection import Camera, cosine_between

NS_PER_MINUTE = 60e9
_SAME_PLACE_DEG = 3.0


class Image(NamedTuple):
    """Who took a full-disk image, when and from where."""

    time_ns: int
    instrument: str
    lat: float
    lon: float
    channel: float | None
    """The wavelength, for brightness."""
    hole: str = ""
    """For an image of one hole alone: what tells it from those of the other holes."""

    @property
    def key(self) -> tuple[str, int]:
        """The same for every copy of the image. Twin spacecraft share a name and a time, but not a place."""
        return f"{self.instrument} {self.lon:.0f}{self.hole}", self.time_ns

    def shares_spacecraft(self, other: "Image") -> bool:
        """Whether they are two looks from one spacecraft, rather than parts of one map."""
        if self.hole and other.hole and self.time_ns == other.time_ns:
            return self.hole == other.hole
        near = cosine_between(self.lat, self.lon, np.array(other.lat), np.array(other.lon))
        return self.instrument == other.instrument and bool(near > np.cos(np.radians(_SAME_PLACE_DEG)))


def image_of(source: Source) -> Image | None:
    """None for a source of maps."""
    camera = source.geometry
    if not isinstance(camera, Camera):
        return None
    time_ns, observer = int(sun.to_ns(source.times[0])), camera.observer
    channel = source.channels[0] if source.channels and source.meaning == "brightness" else None
    return Image(time_ns, camera.instrument, float(observer.lat), float(observer.lon), channel, source.hole)


def group_views(sources: list[Source], combine_minutes: float) -> list[Views]:
    """Every map stands alone. An image joins those just before it that other spacecraft took."""
    images = [(source, image) for source in sources if (image := image_of(source))]
    images.sort(key=lambda pair: (pair[1].time_ns, pair[1].instrument, pair[1].lon, pair[1].hole))
    check_one_channel([(source.name, image) for source, image in images])
    groups: list[dict[Image, Source]] = []
    for source, image in images:
        if groups and _completes(image, list(groups[-1]), combine_minutes):
            groups[-1][image] = source
        else:
            groups.append({image: source})
    maps: list[Views] = [(source,) for source in sources if not isinstance(source.geometry, Camera)]
    return maps + [tuple(group.values()) for group in groups]


def _completes(image: Image, earlier: list[Image], combine_minutes: float) -> bool:
    is_in_time = image.time_ns - earlier[0].time_ns <= combine_minutes * NS_PER_MINUTE
    return is_in_time and not any(map(image.shares_spacecraft, earlier))


def check_one_channel(images: list[tuple[str, Image]]) -> None:
    """Holes look different in each channel, so a series that switches would flicker. Images go with names."""
    firsts: dict[str, tuple[str, float]] = {}
    for name, image in images:
        if image.channel:
            first, channel = firsts.setdefault(image.instrument, (name, image.channel))
            if channel != image.channel:
                raise InputError(
                    f"{first} and {name} are of different wavelengths, {channel:g} and "
                    f"{image.channel:g}. Give one channel; 193 or 195 Å shows holes best."
                )
