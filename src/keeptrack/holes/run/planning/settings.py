"""Which method and settings a run has, given those that a catalogue was made with."""

from collections.abc import Collection, Mapping

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.store.schema import Header
from keeptrack.holes.methods.registry import method_name
from keeptrack.holes.settings import DESCRIBING, OBSERVING, GivenSettings, Settings

_OF_THE_RUN = frozenset({"skip_unreadable"})
_OF_THE_SERIES = frozenset({"view", "view_deg"})
"""They describe the files, but to forget one would turn the far side into quiet Sun."""
_OF_ONE_FILE = frozenset({"time", "cadence_hours"})


def settings_to_add(
    name: str, header: Header, method: str | None, given: GivenSettings, keywords: Mapping[str, object]
) -> Settings:
    """Maps may join a catalogue only if they are tracked as its own were. What is not stated is as stored."""
    own = _OF_THE_RUN | (_OF_ONE_FILE if given is None and not keywords else DESCRIBING - _OF_THE_SERIES)
    # A script may still state what was the default when it made the catalogue.
    outdated = [(name, value) for name, value in header.retired.items() if name in Settings.model_fields]
    keywords = {name: value for name, value in keywords.items() if (name, value) not in outdated}
    stored = header.settings.model_dump(exclude=set(own))
    settings = Settings.load_over(stored, given, keywords, header.retired)
    if settings.grid == (len(header.layout.lon), len(header.layout.lat)):
        own |= {"grid"}  # To state the catalogue's own grid accepts that finer maps are put on it.
    differences = _differences(header.settings, settings, Settings.model_fields.keys() - DESCRIBING - own)
    if method is not None and method_name(method) != header.method:
        differences.insert(0, f"method = {header.method!r}, not {method_name(method)!r}")
    if differences:
        raise InputError(
            f"{name} already exists and was made with other settings: {'; '.join(differences)}. "
            "Use the same settings to add to it, name another output, or pass --overwrite. "
            "`keeptrack holes retrack` tracks its maps again by another method or with other settings."
        )
    return settings


def settings_to_retrack(
    name: str, header: Header, given: GivenSettings, keywords: Mapping[str, object]
) -> Settings:
    """Only what makes the solution can change: the catalogue holds observations, not inputs."""
    gone = {name: value for name, value in header.retired.items() if name not in Settings.model_fields}
    settings = Settings.load_over(header.settings.model_dump(), given, keywords, gone)
    if differences := _differences(header.settings, settings, OBSERVING - _OF_THE_RUN):
        raise InputError(
            f"{name} was made with {'; '.join(differences)}. Changing that needs the input files again, so "
            "retrack cannot do it. Run `keeptrack holes track` on them, with a new output."
        )
    return settings


def _differences(stored: Settings, given: Settings, names: Collection[str]) -> list[str]:
    pairs = {name: (getattr(stored, name), getattr(given, name)) for name in sorted(names)}
    return [f"{name} = {old!r}, not {new!r}" for name, (old, new) in pairs.items() if old != new]
