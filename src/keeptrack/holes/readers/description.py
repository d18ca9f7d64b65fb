"""How a run's input was understood, in words."""

from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source
from keeptrack.holes.sphere.grid import Layout
from keeptrack.holes.sphere.projection import Camera

_NAMED = 4
_MEANINGS = {
    "mask": "a mask of holes",
    "labels": "labels of holes",
    "signed": "signed open field",
}


def describe(sources: list[Source], settings: ReadSettings) -> str:
    """The variable, its meaning and the view."""
    variables = _listed([repr(source.variable) for source in sources if source.variable]) or "the pixels"
    meanings = _listed([_meaning(source, settings) for source in sources])
    views = _listed([_view(source, settings) for source in sources])
    return f"Read {variables} as {meanings}. View: {views}."


def describe_fields(sources: list[Source]) -> str:
    variables = _listed([repr(source.variable) for source in sources if source.variable]) or "the pixels"
    units = _listed([source.units or "gauss, as no unit is stated" for source in sources])
    kinds = [
        "the line-of-sight field" if isinstance(source.geometry, Camera) else "the radial field"
        for source in sources
    ]
    return f"Magnetograms: read {variables} as {_listed(kinds)}, in {units}."


def _meaning(source: Source, settings: ReadSettings) -> str:
    if settings.detect:
        return f"{settings.scale or source.scale} brightness, to detect holes in"
    hole_class = settings.hole_class if settings.values else source.hole_class
    if hole_class is not None:
        return f"classes, of which {hole_class} is a hole"
    meaning = settings.values or source.meaning
    # Without detection, whatever else gets past the check of the numbers is a mask.
    return _MEANINGS[meaning if meaning in ("labels", "signed") else "mask"]


def _view(source: Source, settings: ReadSettings) -> str:
    if not isinstance(source.geometry, Layout):
        return f"the disk from {source.geometry.instrument or 'the observer in its header'}"
    if settings.view == "earth":
        return f"Earth's side, with zeros beyond {settings.view_deg:g}° from disk centre unobserved"
    frame = "Stonyhurst" if source.stonyhurst else "Carrington"
    return f"the whole Sun in {frame} longitude, but for what is marked as unobserved"


def _listed(words: list[str]) -> str:
    distinct = list(dict.fromkeys(words))
    return " and ".join(distinct[:_NAMED]) + " and more" * (len(distinct) > _NAMED)
