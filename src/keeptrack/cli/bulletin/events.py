"""What is new since the last run."""

from textwrap import wrap

import pandas as pd

from keeptrack.holes.catalogue.view import Catalogue
from keeptrack.holes.records import State

_WIDTH = 80
_NEWS_DAYS = 7
_NOTICED_WITHIN_DAYS = 60
_PHRASES = {  # The most telling first. That a hole has turned out of sight is no news.
    "birth": "{id} was born",
    "death": "{id} died",
    "split": "{other} split from {id}",
    "merge": "{other} merged into {id}",
    "return": "{id} came back into sight",
}


def news(catalogue: Catalogue, new_maps: int, lines: int) -> list[str]:
    """The recent events that the last `new_maps` brought or confirmed, in at most so many lines."""
    first_new, first_recent = catalogue.span.stop - new_maps, catalogue.last_days(_NEWS_DAYS).span.start
    is_backlog = first_new < first_recent or first_new == 0
    period = f"in the last {_NEWS_DAYS} days" if is_backlog else "since the last run"

    events = catalogue.last_days(_NOTICED_WITHIN_DAYS).events
    events = events[events["kind"].isin(_PHRASES)]
    first_new = max(first_new, first_recent)
    is_new = (events["frame"] >= first_new) | _were_noticed_late(events, catalogue, first_new)
    is_confirmed = (events["decided_frame"].fillna(-1) >= first_new) & (events["frame"] >= first_recent)
    events = events.assign(is_old=~is_new, rank=events["kind"].map(list(_PHRASES).index))
    events = events[is_new | is_confirmed].sort_values(["is_old", "rank", "frame"])
    if events.empty:
        return [f"No new events {period}."]

    phrases = [_phrase(event) for event in events.to_dict("records")]
    for count in range(min(len(phrases), lines * _WIDTH), 0, -1):
        rest = [f"and {len(phrases) - count:,} more"] if count < len(phrases) else []
        text = f"New {period}: {'; '.join(phrases[:count] + rest)}."
        if len(paragraph := wrap(text, _WIDTH, subsequent_indent="  ")) <= lines:
            break
    return paragraph


def _were_noticed_late(events: pd.DataFrame, catalogue: Catalogue, first_new: int) -> pd.Series:
    """A death or a merge is dated to when it began, but it takes several maps to show."""
    ended = events["id"].where(events["kind"] == "death", events["other_id"].fillna(0)).to_numpy(int)
    was_open = catalogue.part(range(first_new)).states(ended) == State.OPEN
    return events["kind"].isin(["death", "merge"]) & was_open & (catalogue.states(ended) != State.OPEN)


def _phrase(event: dict) -> str:
    what = _PHRASES[event["kind"]].format(id=event["id"], other=event["other_id"] or "a piece")
    if event["provisional"]:
        return f"{what} (provisional)"
    return f"{what} (now confirmed)" if event["is_old"] else what
