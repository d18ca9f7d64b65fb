"""Named variables, whichever file or object they came from, so that every route gives one result."""

from collections.abc import Mapping
from typing import Any

from keeptrack.holes.readers.axes import Variable
from keeptrack.holes.readers.cube import FindPixels, find_maps
from keeptrack.holes.readers.formats import chmap, psi
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source


def describe(
    variables: Mapping[str, Variable],
    attrs: Mapping[Any, Any],
    settings: ReadSettings,
    pixels: FindPixels,
    chosen: str | None = None,
) -> Source:
    if chmap.recognises(variables, attrs):
        return chmap.describe(variables, attrs, settings, pixels)
    if psi.recognises(variables):
        return psi.describe(variables, settings, pixels)
    return find_maps(variables, attrs, settings, pixels, chosen)
