"""When holes pass the central meridian as seen from Earth.

Each sighting votes for the time of the crossing before it, and of the one after it. Votes that lie close
together are for one crossing. So a hole that is just over the limb is placed by what was seen of it a
rotation ago, and by today's maps as more of it shows.
"""

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.outlook.extensions import APART_DEG, extensions_of
from keeptrack.holes.catalogue.tables.rates import LOOK_BACK_DAYS, lifelong_rates
from keeptrack.holes.catalogue.tables.sightings import Survey, date_of, signed_angle
from keeptrack.holes.regions.priors import usual_drift
from keeptrack.holes.sphere import sun

_MEANS = ["day", "period_days", "lat", "east_deg", "west_deg", "polarity"]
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


def _votes(survey: Survey) -> pd.DataFrame:
    """Two for each place, in order of ID and of the `day` that they are for. It was seen on `seen_day`."""
    places = _places(survey)
    drift, seen_day, lon = _drifts(places, survey), places["day"].to_numpy(), places["lon"].to_numpy()
    period = 1 / (1 / sun.SYNODIC_DAYS + drift / 360)
    turns_since = (sun.carrington_rotation(seen_day) + lon / 360) % 1
    wait = (np.array([[0], [1]]) - turns_since) * period
    # Earth's pace varies through the year, which one correction takes care of.
    wait -= signed_angle(lon + drift * wait - sun.earth_lon(seen_day + wait)) / 360 * period

    view = places["weight"].clip(_LEAST_VISIBLE) ** _VIEW_POWER
    say = (view * places["own_area_sr"] ** 2).to_numpy() / (np.abs(wait) + _NEAREST_DAYS) ** _NEARNESS_POWER
    places = places.assign(period_days=period)[["id", "cut", "from_meridian", *_MEANS, *_AREAS]].assign(
        seen_day=seen_day
    )
    votes = pd.concat([places, places]).assign(day=(seen_day + wait).ravel(), say=say.ravel())
    return votes.sort_values(["id", "day"], ignore_index=True)


def _elected(votes: pd.DataFrame, survey: Survey) -> pd.DataFrame:
    """A row for each crossing that has votes: their weighted mean."""
    holes = survey.sightings.groupby("id").agg(
        first_day=("day", "min"), last_day=("day", "max"), is_capped=("polar", "any")
    )
    # A hole crosses once a rotation, but a cap as often as it has extensions.
    apart_deg = np.where(holes["is_capped"][votes["id"]], APART_DEG, 180)
    is_same = votes.groupby("id")["day"].diff() <= apart_deg / 360 * sun.SYNODIC_DAYS
    crossing = (~is_same).cumsum()

    def means(columns: list[str], say: pd.Series) -> pd.DataFrame:
        share = say / say.groupby(crossing).transform("sum")
        return votes[columns].mul(share, axis=0).groupby(crossing).sum()

    say_on_place = votes["say"] * np.where(votes["cut"], _CUT_WEIGHT, 1)
    crossings = means(_MEANS, say_on_place).join(means(_AREAS, votes["say"]))
    crossings["polarity"] = np.sign(crossings["polarity"]).astype(int)

    voters = votes.groupby(crossing)
    crossings["id"] = voters["id"].first()
    crossings = crossings.join(holes, on="id")
    seen = {"first_day": voters["seen_day"].min(), "last_day": voters["seen_day"].max()}
    crossings["hole_last_day"] = crossings["last_day"]
    for name, of_extension in seen.items():
        crossings[name] = crossings[name].mask(crossings["is_capped"], of_extension)

    # What shows of a hole in the east is its leading part, so the crossing can be no sooner than that says.
    latest = votes.loc[voters["seen_day"].idxmax()].set_axis(crossings.index)
    is_in_east = (latest["from_meridian"] < 0) & (latest["day"] > latest["seen_day"])
    is_final = latest["seen_day"] == crossings["last_day"]
    return crossings.assign(day=np.fmax(crossings["day"], latest["day"].where(is_in_east & is_final)))


def _has_withered(crossings: pd.DataFrame, survey: Survey) -> np.ndarray:
    """Whether each crossing is of an extension that has gone, though its hole was seen since."""
    coverage = survey.coverage
    day, last_day, lat = (crossings[[name]].to_numpy() for name in ("day", "last_day", "lat"))
    recent = np.flatnonzero(coverage.days > survey.now - _LONGEST_ABSENCE_DAYS)
    is_missed = (coverage.days[recent] > last_day) & coverage.shows(recent, lat, sun.earth_lon(day))
    is_gone = is_missed.sum(axis=1) >= _MISSES_THAT_END_AN_EXTENSION
    is_gone |= survey.now - last_day[:, 0] > _LONGEST_ABSENCE_DAYS
    return is_gone & (crossings["last_day"] < crossings["hole_last_day"]).to_numpy()
