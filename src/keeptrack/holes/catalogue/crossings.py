"""When holes pass the central meridian as seen from Earth.

Each sighting foretells the crossing before it and the one after it. A passage is the mean of what is foretold
of it, in which the nearest, largest and whole sightings count most. So a hole that is just over the limb
is placed by what was seen of it a rotation ago, and by today's maps as more of it shows.
"""

import numpy as np

from keeptrack.holes.catalogue import extensions, rates
from keeptrack.holes.catalogue.arrays import count_changes, pairs, signed_angle
from keeptrack.holes.catalogue.sightings import fixes_of
from keeptrack.holes.catalogue.survey import Survey
from keeptrack.holes.records import record
from keeptrack.holes.sphere import sun

PASSAGE = record("id strand polarity", "day period_days first_day last_day lat area_sr east_deg west_deg")
"""`day` is when the centroid crosses, and `first_day` and `last_day` are when its strand was seen.
`area_sr` is the whole hole's, also for an extension."""

_CUT_WEIGHT = 0.02
_NEARNESS_POWER = 3
_NEAREST_DAYS = 0.25  # Sightings within about this of a crossing count alike.
_MISSES_THAT_END_AN_EXTENSION = 2


def passages_of(survey: Survey, open_ids: np.ndarray, days: float) -> np.ndarray:
    """PASSAGE records in order of strand and time: during each life and, if that goes on, `days` ahead."""
    if len(survey.places) == 0:
        return np.zeros(0, PASSAGE)
    now = survey.now
    passages = _foretold(survey, _drifts(survey, now))
    is_last = np.diff(passages["strand"], append=-1) != 0
    goes_on = np.isin(passages["id"], open_ids)
    goes_on[goes_on] = ~_withered(passages[goes_on], survey)

    repeats = np.where(is_last & goes_on, (now + days - passages["day"]) // passages["period_days"], 0)
    counts = 1 + repeats.clip(0).astype(int)
    passages, goes_on = passages.repeat(counts), goes_on.repeat(counts)
    passages["day"] += passages["period_days"] * (
        np.arange(len(passages)) - (counts.cumsum() - counts).repeat(counts)
    )
    end = np.where(goes_on, now + days, passages["last_day"])
    return passages[(passages["day"] >= passages["first_day"]) & (passages["day"] <= end)]


def until_next(passages: np.ndarray, now: float) -> np.ndarray:
    """The passages until now, and each strand's first after it."""
    after_a_coming_one = np.append(False, passages["day"] > now)[:-1]
    same_strand = np.diff(passages["strand"], prepend=-1) == 0
    return passages[~(after_a_coming_one & same_strand)]


def _drifts(survey: Survey, now: float) -> np.ndarray:
    """The best guess of each place's drift: what was measured around that time, tempered by what is usual."""
    places = survey.places
    seasons = count_changes(survey.strands, (now - places["day"]) // rates.LOOK_BACK_DAYS)
    measured = rates.lifelong_rates(rates.daily_means(fixes_of(places, seasons)), np.arange(seasons[-1] + 1))
    lat = np.bincount(seasons, places["lat"] * survey.sizes) / np.bincount(seasons, survey.sizes)
    usual, spread = rates.usual_drift(lat)
    trust = spread**2 / (spread**2 + measured.error**2)
    return (usual + np.nan_to_num(trust * (measured.rate - sun.CARRINGTON_DEG_DAY - usual)))[seasons]


def _foretold(survey: Survey, drift: np.ndarray) -> np.ndarray:
    """The passages that come just before or after any place."""
    places, strands = survey.places, survey.strands
    day, lon = places["day"], places["lon"]
    turns_a_day = 1 / sun.SYNODIC_DAYS + drift / 360
    # The phase is a whole number at each crossing. It runs on across the seam.
    seam_crossings = np.rint((np.diff(lon, prepend=0) - drift * np.diff(day, prepend=0)) / 360)
    phase = sun.carrington_rotation(day) + lon / 360
    to_last_crossing = np.floor(phase) - phase
    last_turn = np.floor(phase) - np.cumsum(seam_crossings)

    place = np.arange(len(places)).repeat(2)
    ahead = np.tile([0, 1], len(places))
    wait = (to_last_crossing[place] + ahead) / turns_a_day[place]
    # Earth's pace varies through the year, which one correction takes care of.
    overshoot = signed_angle(lon[place] + drift[place] * wait - sun.earth_lon(day[place] + wait))
    wait -= overshoot / 360 / turns_a_day[place]
    passage = np.unique(pairs(strands[place], last_turn[place] + ahead), return_inverse=True)[1]
    worth = survey.sizes**2 * np.where(places["cut"], _CUT_WEIGHT, 1)
    weights = worth[place] / (np.abs(wait) + _NEAREST_DAYS) ** _NEARNESS_POWER
    weights /= np.bincount(passage, weights)[passage]

    passages = np.zeros(passage.max() + 1, PASSAGE)
    passages["day"] = np.bincount(passage, weights * (day[place] + wait))
    passages["period_days"] = np.bincount(passage, weights / turns_a_day[place])
    for name in ("lat", "area_sr", "east_deg", "west_deg"):
        passages[name] = np.bincount(passage, weights * places[name][place])
    passages["polarity"] = np.sign(np.bincount(passage, weights * places["polarity"][place]))
    passages["id"][passage], passages["strand"][passage] = places["id"][place], strands[place]
    first = np.flatnonzero(np.diff(strands, prepend=-1))
    last = np.flatnonzero(np.diff(strands, append=-1))
    passages["first_day"] = day[first][passages["strand"]]
    passages["last_day"] = day[last][passages["strand"]]

    # What shows of a hole in the east is its leading part, so the crossing can be no sooner than that says.
    coming = 2 * last + 1
    coming = coming[wait[coming] < sun.SYNODIC_DAYS / 4]
    np.maximum.at(passages["day"], passage[coming], day[place[coming]] + wait[coming])
    return passages


def _withered(passages: np.ndarray, survey: Survey) -> np.ndarray:
    """Whether each passage is of an extension that has gone, though its cap lives on."""
    sightings, coverage = survey.sightings, survey.coverage
    last_seen = np.zeros(sightings["id"].max() + 1)
    last_seen[sightings["id"]] = sightings["day"]
    withered = np.zeros(len(passages), bool)
    outlived = passages["last_day"] < last_seen[passages["id"]]
    for strand in np.unique(passages["strand"][outlived]):
        own = slice(*np.searchsorted(passages["strand"], [strand, strand + 1]))
        last = passages[own][-1]
        later_maps = np.arange(
            np.searchsorted(coverage.days, last["last_day"], side="right"), len(coverage.days)
        )
        misses = np.count_nonzero(coverage.shows(later_maps, last["lat"], sun.earth_lon(last["day"])))
        long_gone = survey.now - last["last_day"] > extensions.LONGEST_ABSENCE_DAYS
        withered[own] = long_gone or misses >= _MISSES_THAT_END_AN_EXTENSION
    return withered
