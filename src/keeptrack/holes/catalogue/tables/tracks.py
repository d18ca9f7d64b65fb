"""The table of tracks: a row for each ID."""

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.coverage import Coverage
from keeptrack.holes.catalogue.store import queries
from keeptrack.holes.catalogue.tables.classes import CLASSES
from keeptrack.holes.catalogue.tables.rates import lifelong_rates
from keeptrack.holes.catalogue.tables.sightings import Survey, sightings_of, stored_regions
from keeptrack.holes.records import State
from keeptrack.holes.regions.priors import usual_drift

_CONFIRMING_DAYS = 0.8  # A day, less the jitter in the times of daily maps.
_MAPS_SEARCHED = 35  # Of daily maps, more than a rotation: any place that ever shows has done so by then.


def fates_of(survey: Survey, events: pd.DataFrame) -> pd.DataFrame:
    """By ID: how each hole began and ended as far as these maps go, and whether it was `seen_earlier`."""
    maps, ids = survey.maps, np.unique(survey.sightings["id"])
    with maps.reading() as database:
        lives = queries.lives(database, ids, maps.opened.frames)

    def have(kind: str, column: str) -> np.ndarray:
        return np.isin(ids, events.loc[events["kind"] == kind, column].dropna().to_numpy(int))

    died, merged = have("death", "id"), have("merge", "other_id")
    is_open = (lives["last"] >= maps.span.stop) | ((maps.states(ids) == State.OPEN) & ~died & ~merged)
    has_ended_since = maps.part(range(maps.opened.frames)).states(ids) == State.ENDED
    columns = {
        "origin": np.select([have("birth", "id"), have("split", "other_id")], ["birth", "split"], "unseen"),
        "fate": np.select([is_open, died, merged], ["open", "death", "merge"], "unseen"),
        "provisional": ~is_open & ~has_ended_since,
        "seen_earlier": lives["first"] < maps.span.start,
    }
    return pd.DataFrame(columns, ids)


def tracks_table(survey: Survey, fates: pd.DataFrame, crossings: pd.DataFrame) -> pd.DataFrame:
    maps, sightings = survey.maps, survey.sightings
    holes = sightings.groupby("id")
    first, last = (end.set_index("id").sort_index() for end in (holes.head(1), holes.tail(1)))
    first_seen, last_seen = (maps.times[end["frame"].to_numpy() - maps.span.start] for end in (first, last))
    duration = (last_seen - first_seen) / np.timedelta64(1, "D")

    def mean(values: pd.Series) -> pd.Series:
        return (values * sightings["area_sr"]).groupby(sightings["id"]).sum() / holes["area_sr"].sum()

    lon = np.radians(sightings["lon"])
    by_class = [(sightings["hole_class"] == name).groupby(sightings["id"]).sum() for name in CLASSES]
    past, coming = (crossings[crossings["predicted"] == flag].groupby("id")["time"] for flag in (False, True))
    columns = {
        "id": fates.index,
        "first_seen": first_seen,
        "last_seen": last_seen,
        "n_frames": holes.size(),
        "duration_days": duration,
        "lat": mean(sightings["lat"]),
        "lon": np.degrees(np.arctan2(mean(np.sin(lon)), mean(np.cos(lon)))) % 360 % 360,
        "mean_area_sr": holes["area_sr"].mean(),
        "max_area_sr": holes["area_sr"].max(),
        "polarity": np.sign(mean(sightings["polarity"])).astype(int),
        **lifelong_rates(sightings),
        **fates[["origin", "fate"]],
        "last_crossing": past.max(),
        "next_crossing": coming.min(),
        "provisional": fates["provisional"],
        "confirmed": duration >= _CONFIRMING_DAYS,
        "hole_class": pd.Categorical.from_codes(np.argmax(by_class, axis=0), CLASSES),
        "lifetime_min_days": duration,
        "lifetime_max_days": np.maximum(_longest_lives(survey, fates, first, last), duration),
        "name": _names(survey, fates, first.assign(time=first_seen)),
    }
    return pd.DataFrame(columns, fates.index).reset_index(drop=True)


def _names(survey: Survey, fates: pd.DataFrame, first: pd.DataFrame) -> pd.Series:
    """Solar Object Locators (Leibacher et al. 2010): time, Carrington longitude and colatitude.

    A name is for citing, so it is from the first sighting in the whole catalogue, whichever maps are chosen.
    """
    maps, earlier = survey.maps, fates.index[fates["seen_earlier"]].to_numpy()
    first = first[["time", "lat", "lon"]].copy()
    if len(earlier):
        with maps.reading() as database:
            frames = np.unique(queries.lives(database, earlier, maps.opened.frames)["first"])
        seen = sightings_of(stored_regions(maps, frames)).groupby("id").head(1).set_index("id").loc[earlier]
        first.loc[earlier] = seen.assign(time=[maps.time_of(frame) for frame in seen["frame"]])[list(first)]
    names = [
        f"SOL{time:%Y-%m-%dT%H:%M:%S}L{round(lon) % 360:03}C{round(90 - lat):03}"
        for time, lat, lon in first.itertuples(index=False)
    ]
    return pd.Series(names, first.index, "string")


def _longest_lives(
    survey: Survey, fates: pd.DataFrame, first: pd.DataFrame, last: pd.DataFrame
) -> np.ndarray:
    """The days from the last map that showed each hole's place still empty, to the first that did again."""
    maps, coverage = survey.maps, survey.coverage
    padded_days = np.concatenate([[-np.inf], maps.days, [np.inf]])
    map_before = padded_days[first["frame"] - maps.span.start]
    map_after = padded_days[last["frame"] - maps.span.start + 2]
    start = np.where(fates["origin"] == "unseen", _seen_empty(first, -1, coverage), map_before)
    end = np.where(fates["fate"] == "unseen", _seen_empty(last, 1, coverage), map_after)
    return np.where(fates["seen_earlier"] | (fates["fate"] == "open"), np.inf, end - start)


def _seen_empty(ends: pd.DataFrame, direction: int, coverage: Coverage) -> np.ndarray:
    """The nearest day before (`direction` −1) or after (1) each sighting on which its place was well seen.

    It is infinite where there is none.
    """
    day, lat, lon = (ends[name].to_numpy() for name in ("day", "lat", "lon"))
    # A cut hole's centroid may have stayed in view while its body went on beyond the limb.
    offsets = np.array([-ends["east_deg"], np.zeros(len(ends)), ends["west_deg"]]) * ends["cut"].to_numpy()
    nearest = (
        coverage.days.searchsorted(day, "right") if direction > 0 else coverage.days.searchsorted(day) - 1
    )
    found = np.full(len(ends), direction * np.inf)
    for step in range(_MAPS_SEARCHED):
        maps = nearest + direction * step
        sought = np.flatnonzero(np.isinf(found) & (maps >= 0) & (maps < len(coverage.days)))
        then = coverage.days[maps[sought]]
        lon_then = lon[sought] + usual_drift(lat[sought])[0] * (then - day[sought])
        is_shown = coverage.shows(maps[sought], lat[sought], lon_then + offsets[:, sought]).all(axis=0)
        found[sought[is_shown]] = then[is_shown]
    return found
