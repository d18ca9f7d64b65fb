"""The Solar Ultraviolet Imager of GOES: images and thematic maps."""

from dataclasses import replace

from keeptrack.holes.readers.instruments import generic
from keeptrack.holes.readers.instruments.image import Image
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source

_NAMES = ("SUVI", "SOLAR ULTRAVIOLET IMAGER")
_CORONAL_HOLE = 6
_UNLABELLED = 0


def recognises(image: Image) -> bool:
    return image.header.mentions(*_NAMES) or _is_thematic(image)


def describe(image: Image, settings: ReadSettings) -> Source:
    # DEGRADED is not among these: it is set on images that are fit for use, for a few lesser pixels.
    flaw = next((f"{key} is set" for key in ("EMPTY", "ECLIPSE") if image.header.is_set(key)), None)
    # At level 1b, the exposures of milliseconds that are meant for flares show only noise in holes.
    objective = image.header.text("SCI_OBJ")
    if "short" in objective.lower() and "long" not in objective.lower():
        flaw = f"SCI_OBJ = {objective}"
    if not _is_thematic(image):
        return generic.describe_euv(image, settings, flaw)
    return replace(
        generic.describe(image, settings),
        encoding=replace(image.encoding, fills=(*image.encoding.fills, _UNLABELLED)),
        meaning="mask",
        hole_class=_CORONAL_HOLE,
        flaw=flaw,
    )


def _is_thematic(image: Image) -> bool:
    names = " ".join([image.file_name, *map(image.header.text, ("FILENAME", "TITLE"))]).lower()
    return "thmap" in names or "thematic" in names
