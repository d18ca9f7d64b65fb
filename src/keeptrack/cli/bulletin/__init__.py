"""What `holes track` and `holes outlook` tell a forecaster, on one screen."""

import pandas as pd

from keeptrack.cli.bulletin import sections
from keeptrack.cli.bulletin.events import news
from keeptrack.cli.bulletin.situation import Situation, situation
from keeptrack.cli.bulletin.text import counted, shown
from keeptrack.holes.catalogue.store import queries
from keeptrack.holes.catalogue.view import Catalogue

__all__ = ["bulletin", "counted", "headline", "outlook_bulletin"]

SCREEN_LINES = 24
_MOST_STREAM_LINES, _MOST_NEWS_LINES, _MOST_LATER_LINES = 9, 3, 5


def headline(catalogue: Catalogue) -> str:
    """How many tracks and maps a whole catalogue has."""
    with catalogue.reading() as database:
        tracks = counted(queries.count_ids(database), "track")
    first, last = (pd.Timestamp(catalogue.time_of(catalogue.span[end])) for end in (0, -1))
    return f"{tracks} in {counted(len(catalogue), 'map')} from {shown(first)} to {shown(last)}."


def bulletin(catalogue: Catalogue, speeds: pd.Series | None, new_maps: int) -> str:
    """The streams at Earth, the holes on the disk, and the events that the last `new_maps` brought."""
    opening = [headline(catalogue), *sections.last_map(catalogue)]
    return _one_screen(situation(catalogue, speeds), opening, news(catalogue, new_maps, _MOST_NEWS_LINES))


def outlook_bulletin(state: Situation, in_full: bool) -> str:
    """The same, with the holes that are still to come in place of the events."""
    last = pd.Timestamp(state.known.time_of(state.known.span[-1]))
    opening = [f"The maps reach {shown(last)}.", *sections.last_map(state.known)]
    if not in_full:
        return _one_screen(state, opening, sections.later_passages(state, _MOST_LATER_LINES))
    parts = sections.streams, sections.disk, sections.later_passages
    return _joined(opening, *(part(state, None) for part in parts))


def _one_screen(state: Situation, opening: list[str], closing: list[str]) -> str:
    """The holes on the disk take the lines that the rest leaves."""
    streams = sections.streams(state, _MOST_STREAM_LINES)
    left = SCREEN_LINES - sum(len(part) + 1 for part in (opening, streams, closing))
    return _joined(opening, streams, sections.disk(state, left), closing)


def _joined(*parts: list[str]) -> str:
    return "\n\n".join("\n".join(lines) for lines in parts)
