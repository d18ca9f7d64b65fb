"""GONG's synoptic maps of the radial field, and its full-disk images."""

from dataclasses import replace

import numpy as np

from keeptrack.holes.readers.instruments import generic
from keeptrack.holes.readers.instruments.heliographic import is_heliographic
from keeptrack.holes.readers.instruments.image import Header, Image
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source
from keeptrack.holes.sphere import sun

_HOURLY_LEAD = 1 / 3  # Rotations from the centre of an hourly map to its newest magnetogram.
_LEAD_WITHIN = 0.02
_MIDDLE_WITHIN = 1e-3


def recognises(image: Image) -> bool:
    return image.header.mentions("GONG") or "GONG" in image.header.text("ORIGIN")


def describe(image: Image, settings: ReadSettings) -> Source:
    header = Header(image.header)
    if not is_heliographic(header):
        if header.number("FNDLMBMI") and not header.has("CDELT1"):  # The fitted limb's radii, in pixels.
            step = 2 / (header.require("FNDLMBMI") + header.require("FNDLMBMA", "FNDLMBMI"))
            header.update(CDELT1=step, CDELT2=step, CUNIT1="solRad", CUNIT2="solRad")
        return generic.describe(replace(image, header=header), settings)
    header.setdefault("DATE-OBS", header.text("MAPDATE"))
    source = generic.describe(replace(image, header=header), settings, chart=True)
    return replace(source, times=_time_of_chart(header, source.times), meaning="field")


def _time_of_chart(header: Header, stated: np.ndarray) -> np.ndarray:
    """A chart of a whole rotation bears the date of its last magnetogram, but stands for its middle."""
    centre = header.number("CRCENTER", "CRVAL1A")
    if centre is None or abs(centre % 1 - 0.5) > _MIDDLE_WITHIN:
        return stated
    # Once in a rotation, an hourly map has the same edges.
    if not np.isnat(stated[0]):
        lead = sun.carrington_rotation(sun.to_days(stated[0])) - centre
        if abs(lead - _HOURLY_LEAD) < _LEAD_WITHIN:
            return stated
    return sun.from_days(sun.days_of_rotation(np.array([centre])))
