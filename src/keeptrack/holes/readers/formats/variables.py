"""Named variables, whichever file or object they came from, so that every route gives one result."""

from keeptrack.holes.readers.cube import Contents, find_maps
from keeptrack.holes.readers.formats import chmap, psi
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source


def describe(contents: Contents, settings: ReadSettings) -> Source:
    if chmap.recognises(contents):
        return chmap.describe(contents, settings)
    if psi.recognises(contents):
        return psi.describe(contents, settings)
    return find_maps(contents, settings)
