"""When holes pass the central meridian as seen from Earth.

Each sighting votes for the time of the crossing before it, and of the one after it. Votes that lie close
together are for one crossing. So a hole that is just over the limb is placed by what was seen of it a
rotation ago, and by today's maps as more of it shows.
"""

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.outlook.extensions import APART_DEG, extensions_of
from keeptrack.holes.catalogue.tables.rates import LOOK_BACK_DAYS, lifelong_rates
from keeptrack.holes.catalogue.tables.sightings import Survey, date_of
from keeptrack.holes.regions.priors import usual_drift
from keeptrack.holes.sphere import sun

_MEANS = ["lat", "east_deg", "west_deg", "polarity"]
_AREAS = ["area_sr", "own_area_sr"]
_CUT_WEIGHT = 0.02  # For the place, as a cut hole's centroid follows the limb. Its area is made up for.
_LEAST_VISIBLE = 0.25  # A sliver says little of how large the whole is.
_VIEW_POWER = 4
_NEARNESS_POWER = 3
_NEAREST_DAYS = 0.25  # Sightings within about this of a crossing count alike.
_MISSES_THAT_END_AN_EXTENSION = 2
_LONGEST_ABSENCE_DAYS = 35.0


def crossings_table(survey: Survey, open_ids: np.ndarray) -> pd.DataFrame:
    """The crossings until the last map, and the next of each hole or extension."""
    crossings = crossings_of(survey, open_ids, 2 * sun.SYNODIC_DAYS)
    is_next = crossings["day"] - crossings["period_days"] <= survey.now
    crossings = crossings[is_next | ~crossings["is_repeat"]].sort_values(["id", "day"], ignore_index=True)
    day = crossings["day"].to_numpy()
    return crossings[["id"]].assign(time=sun.from_days(day), predicted=day > survey.now)


def crossings_of(survey: Survey, open_ids: np.ndarray, days: float) -> pd.DataFrame:
    """Those of each life and, if it goes on, of `days` after the last map.

    `day` is when the centroid crosses. `first_day` and `last_day` are when the hole or extension was seen.
    `area_sr` is the whole hole's, and `own_area_sr` that of the part that crosses.
    """
    crossings = _elected(_votes(survey), survey)
    is_last = crossings["day"] > crossings["last_day"]
    goes_on = is_last & crossings["id"].isin(open_ids)
    goes_on[goes_on] = ~_has_withered(crossings[goes_on], survey)
    crossings = crossings[(crossings["day"] >= crossings["first_day"]) & (goes_on | ~is_last)]

    # The last crossing of a hole that goes on comes round again and again.
    further_turns = ((survey.now + days - crossings["day"]) // crossings["period_days"]).clip(0).astype(int)
    crossings = crossings.loc[crossings.index.repeat(1 + further_turns * goes_on[crossings.index])]
    turns_later = crossings.groupby(level=0).cumcount()
    day = crossings["day"] + turns_later * crossings["period_days"]
    crossings = crossings.assign(day=day, is_repeat=turns_later > 0)
    return crossings[crossings["day"] <= survey.now + days].reset_index(drop=True)


def _places(survey: Survey) -> pd.DataFrame:
    """Once a day, and in the last map: where each hole was or, for a cap, each of its extensions."""
    sightings = survey.sightings
    is_repeat = sightings[["id"]].assign(date=date_of(sightings["day"].to_numpy())).duplicated()
    holes = sightings[~sightings["polar"] & (~is_repeat | (sightings["day"] == survey.now))]
    # Two estimates of the share that shows: by the hole's past, which misses its growth, and by the angle.
    visible = np.sqrt(holes["visible_fraction"].fillna(holes["weight"]) * holes["weight"])
    area = holes["area_sr"] / visible.clip(_LEAST_VISIBLE)
    places = [holes.assign(area_sr=area, own_area_sr=area), extensions_of(survey)]
    return pd.concat(places, ignore_index=True)


def _drifts(places: pd.DataFrame, survey: Survey) -> np.ndarray:
    """The best guess of each place's drift: what was measured around that time, tempered by what is usual."""
    season = places.groupby(["id", "polar", (survey.now - places["day"]) // LOOK_BACK_DAYS]).ngroup()
    # The extensions of one cap are fitted apart.
    gaps = places["lon"].sort_values().groupby(season).diff() > APART_DEG
    series = places.groupby([season, gaps.groupby(season).cumsum() * places["polar"]]).ngroup()
    rate, error = lifelong_rates(places.assign(id=series, polar=False)).reindex(series).to_numpy().T
    usual, spread = usual_drift(places["lat"].to_numpy())
    trust = spread**2 / (spread**2 + error**2)
    return usual + np.nan_to_num(trust * (rate - sun.CARRINGTON_DEG_DAY - usual))


def _votes(survey: Survey) -> dict[str, np.ndarray]:
    """Two for each place, in order of ID and of the `day` that they are for. It was seen on `seen_day`."""
    table = _places(survey)
    places = {
        name: table[name].to_numpy() for name in ("id", "lon", "cut", "from_meridian", *_MEANS, *_AREAS)
    }
    drift, seen_day, lon = _drifts(table, survey), table["day"].to_numpy(), places["lon"]
    period = 1 / (1 / sun.SYNODIC_DAYS + drift / 360)
    turns_since = (sun.carrington_rotation(seen_day) + lon / 360) % 1
    wait = (np.array([[0], [1]]) - turns_since) * period
    # Earth's pace varies through the year, which one correction takes care of.
    wait -= sun.signed_angle(lon + drift * wait - sun.earth_lon(seen_day + wait)) / 360 * period

    view = table["weight"].to_numpy().clip(_LEAST_VISIBLE) ** _VIEW_POWER
    say = view * places["own_area_sr"] ** 2 / (np.abs(wait) + _NEAREST_DAYS) ** _NEARNESS_POWER
    places |= {"seen_day": seen_day, "period_days": period, "day": seen_day + wait, "say": say}
    votes = {name: np.broadcast_to(values, wait.shape).ravel() for name, values in places.items()}
    order = np.lexsort((votes["day"], votes["id"]))
    return {name: values[order] for name, values in votes.items()}


def _elected(votes: dict[str, np.ndarray], survey: Survey) -> pd.DataFrame:
    """A row for each crossing that has votes: their weighted mean."""
    holes, ids = survey.sightings.groupby("id"), votes["id"]
    is_capped = holes["polar"].any()[ids].to_numpy()
    # A hole crosses once a rotation, but a cap as often as it has extensions.
    apart_days = np.where(is_capped, APART_DEG, 180) / 360 * sun.SYNODIC_DAYS
    begins = (np.diff(ids, prepend=-1) != 0) | (np.diff(votes["day"], prepend=0) > apart_days)
    crossing, starts = np.cumsum(begins) - 1, np.flatnonzero(begins)

    def means(names: list[str], say: np.ndarray) -> dict[str, np.ndarray]:
        return {name: np.bincount(crossing, say * votes[name]) / np.bincount(crossing, say) for name in names}

    say_on_place = votes["say"] * np.where(votes["cut"], _CUT_WEIGHT, 1)
    columns = means(["day", "period_days", *_MEANS], say_on_place) | means(_AREAS, votes["say"])
    columns |= {"id": ids[starts], "polarity": np.sign(columns["polarity"]).astype(int)}

    # An extension lives as long as its voters say, and any other hole as long as its ID.
    by_time = np.lexsort((votes["seen_day"], crossing))
    earliest, latest = by_time[starts], by_time[np.roll(begins, -1)]
    born, last_seen = (life[ids[starts]].to_numpy() for life in (holes["day"].min(), holes["day"].max()))
    columns["first_day"] = np.where(is_capped[starts], votes["seen_day"][earliest], born)
    columns["last_day"] = np.where(is_capped[starts], votes["seen_day"][latest], last_seen)
    columns["is_outlived"] = columns["last_day"] < last_seen

    # What shows of a hole in the east is its leading part, so the crossing can be no sooner than that says.
    day, seen_day, angle = (votes[name][latest] for name in ("day", "seen_day", "from_meridian"))
    is_bound = (angle < 0) & (day > seen_day) & (seen_day == columns["last_day"])
    columns["day"] = np.where(is_bound, np.maximum(columns["day"], day), columns["day"])
    return pd.DataFrame(columns)


def _has_withered(crossings: pd.DataFrame, survey: Survey) -> np.ndarray:
    """Whether each crossing is of an extension that has gone, though its hole was seen since."""
    coverage = survey.coverage
    day, last_day, lat = (crossings[[name]].to_numpy() for name in ("day", "last_day", "lat"))
    recent = np.flatnonzero(coverage.days > survey.now - _LONGEST_ABSENCE_DAYS)
    is_missed = (coverage.days[recent] > last_day) & coverage.shows(recent, lat, sun.earth_lon(day))
    is_gone = is_missed.sum(axis=1) >= _MISSES_THAT_END_AN_EXTENSION
    is_gone |= survey.now - last_day[:, 0] > _LONGEST_ABSENCE_DAYS
    return is_gone & crossings["is_outlived"].to_numpy()
