"""How a run's input was understood, in words."""

from collections.abc import Iterable

from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source
from keeptrack.holes.sphere.grid import Layout

_NAMED = 4
_MEANINGS = {"labels": "labels of holes", "signed": "signed open field"}


def describe(sources: list[Source], settings: ReadSettings) -> str:
    """The variable, its meaning and the view."""
    meanings = _listed(_meaning(source, settings) for source in sources)
    views = _listed(_view(source, settings) for source in sources)
    return f"Read {_variables(sources)} as {meanings}. View: {views}."


def describe_fields(sources: list[Source]) -> str:
    units = _listed(source.units or "gauss, as no unit is stated" for source in sources)
    kinds = ("radial" if isinstance(source.geometry, Layout) else "line-of-sight" for source in sources)
    return f"Magnetograms: read {_variables(sources)} as the {_listed(kinds)} field, in {units}."


def _variables(sources: list[Source]) -> str:
    return _listed(repr(source.variable) for source in sources if source.variable) or "the pixels"


def _meaning(source: Source, settings: ReadSettings) -> str:
    if settings.detect:
        return f"{settings.scale or source.scale} brightness, to detect holes in"
    if settings.hole_classes:
        return f"classes, of which {' or '.join(map(str, settings.hole_classes))} is a hole"
    # Without detection, whatever else gets past the check of the numbers is a mask.
    return _MEANINGS.get(settings.values or source.meaning or "", "a mask of holes")


def _view(source: Source, settings: ReadSettings) -> str:
    if not isinstance(source.geometry, Layout):
        return f"the disk from {source.geometry.instrument or 'the observer in its header'}"
    if settings.view == "earth":
        return f"Earth's side, with zeros beyond {settings.view_deg:g}° from disk centre unobserved"
    return f"maps in {'Stonyhurst' if source.stonyhurst else 'Carrington'} longitude"


def _listed(words: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(words))
    return " and ".join(distinct if len(distinct) <= _NAMED else [*distinct[:_NAMED], "more"])
