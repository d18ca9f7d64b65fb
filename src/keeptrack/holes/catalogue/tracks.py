"""The tables of tracks and of crossings."""

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue import rates
from keeptrack.holes.catalogue.classes import HoleClass
from keeptrack.holes.catalogue.crossings import passages_of, until_next
from keeptrack.holes.catalogue.lifetimes import seen_empty
from keeptrack.holes.catalogue.sightings import fixes_of
from keeptrack.holes.catalogue.stretch import Stretch
from keeptrack.holes.catalogue.tables import named
from keeptrack.holes.records import Kind, State
from keeptrack.holes.sphere import sun

_CONFIRMING_DAYS = 0.8  # A day, less the jitter in the times of daily maps.


class Fates:
    """How each hole of some maps began and ended, as far as those maps go."""

    def __init__(self, stretch: Stretch) -> None:
        self.ids = np.unique(stretch.survey.sightings["id"])
        self._events = stretch.events
        lives, states = stretch.lives(self.ids), stretch.states(self.ids)
        self.seen_earlier = lives["first"] < stretch.span.start
        seen_later = lives["last"] >= stretch.span.stop

        beginnings = [self._have(Kind.BIRTH, "id"), self._have(Kind.SPLIT, "other_id")]
        self.origin = np.select(beginnings, ["birth", "split"], "unseen")
        died, merged = self._have(Kind.DEATH, "id"), self._have(Kind.MERGE, "other_id")
        self.open = seen_later | ((states == State.OPEN) & ~died & ~merged)
        self.fate = np.select([self.open, died, merged], ["open", "death", "merge"], "unseen")
        ended_since = stretch.part(range(stretch.stored)).states(self.ids) == State.ENDED
        self.provisional = ~self.open & ~ended_since

    def _have(self, kind: Kind, column: str) -> np.ndarray:
        return np.isin(self.ids, self._events[column][self._events["kind"] == kind])


def crossings_table(stretch: Stretch, fates: Fates) -> pd.DataFrame:
    survey = stretch.survey
    passages = until_next(passages_of(survey, fates.ids[fates.open], 2 * sun.SYNODIC_DAYS), survey.now)
    passages = np.sort(passages, order=["id", "day"])
    predicted = passages["day"] > survey.now
    return pd.DataFrame(
        {"id": passages["id"], "time": sun.from_days(passages["day"]), "predicted": predicted}
    )


def tracks_table(stretch: Stretch, fates: Fates, crossings: pd.DataFrame) -> pd.DataFrame:
    sightings = stretch.survey.sightings
    order = np.argsort(sightings["id"], kind="stable")
    starts = np.searchsorted(sightings["id"][order], fates.ids)
    counts = np.diff(starts, append=len(order))
    first, last = sightings[order[starts]], sightings[order[starts + counts - 1]]
    area = sightings["area_sr"][order]

    def weighted_sum(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(area * values[order], starts)

    first_seen, last_seen = (stretch.times[end["frame"] - stretch.span.start] for end in (first, last))
    duration = (last_seen - first_seen) / np.timedelta64(1, "D")
    total, lon = np.add.reduceat(area, starts), np.radians(sightings["lon"])
    rate = rates.lifelong_rates(rates.daily_means(fixes_of(sightings, sightings["id"])), fates.ids)
    by_class = [
        np.add.reduceat((sightings["hole_class"] == kind)[order], starts, dtype=int) for kind in HoleClass
    ]
    past, coming = (crossings[crossings["predicted"] == flag].groupby("id")["time"] for flag in (False, True))
    columns = {
        "id": fates.ids,
        "first_seen": first_seen,
        "last_seen": last_seen,
        "n_frames": counts,
        "duration_days": duration,
        "lat": weighted_sum(sightings["lat"]) / total,
        "lon": np.degrees(np.arctan2(weighted_sum(np.sin(lon)), weighted_sum(np.cos(lon)))) % 360 % 360,
        "mean_area_sr": total / counts,
        "max_area_sr": np.maximum.reduceat(area, starts),
        "polarity": np.sign(weighted_sum(sightings["polarity"])).astype(int),
        "rate_deg_day": rate.rate,
        "rate_error_deg_day": rate.error,
        "origin": fates.origin,
        "fate": fates.fate,
        "last_crossing": past.max().reindex(fates.ids).to_numpy(),
        "next_crossing": coming.min().reindex(fates.ids).to_numpy(),
        "provisional": fates.provisional,
        "confirmed": duration >= _CONFIRMING_DAYS,
        "hole_class": named(np.argmax(by_class, axis=0), HoleClass),
        "lifetime_min_days": duration,
        "lifetime_max_days": np.maximum(_longest_lives(stretch, fates, first, last), duration),
    }
    return pd.DataFrame(columns)


def _longest_lives(stretch: Stretch, fates: Fates, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """The days from the last map that showed each hole's place still empty, to the first that did again."""
    padded_days = np.concatenate([[-np.inf], stretch.days, [np.inf]])
    map_before = padded_days[first["frame"] - stretch.span.start]
    map_after = padded_days[last["frame"] - stretch.span.start + 2]
    coverage = stretch.survey.coverage
    start = np.where(fates.origin == "unseen", seen_empty(first, -1, coverage), map_before)
    end = np.where(fates.fate == "unseen", seen_empty(last, 1, coverage), map_after)
    return np.where(fates.seen_earlier | fates.open, np.inf, end - start)
