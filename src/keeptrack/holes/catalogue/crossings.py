"""When holes pass the central meridian as seen from Earth.

Each sighting foretells the crossing before it and the one after it. A passage is the mean of what is foretold
of it, in which the nearest, largest and whole sightings count most. So a hole that is just over the limb
is placed by what was seen of it a rotation ago, and by today's maps as more of it shows.
"""

from collections.abc import Iterator
from typing import NamedTuple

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

_PLACES_AT_ONCE = 50_000
_CUT_WEIGHT = 0.02
_NEARNESS_POWER = 3
_NEAREST_DAYS = 0.25  # Sightings within about this of a crossing count alike.
_MISSES_THAT_END_AN_EXTENSION = 2


def passages_of(survey: Survey, open_ids: np.ndarray, days: float) -> np.ndarray:
    """PASSAGE records in order of strand and time: during each life and, if that goes on, `days` ahead."""
    if len(survey.places) == 0:
        return np.zeros(0, PASSAGE)
    now = survey.now
    parts = [_foretold(some, _votes(some.places, _drifts(some))) for some in _few_strands(survey)]
    passages = np.concatenate(parts)
    goes_on = np.isin(passages["id"], open_ids)
    goes_on[goes_on] = ~_withered(passages[goes_on], survey)

    # The last passage of a strand that goes on comes round again and again.
    recurs = goes_on & (np.diff(passages["strand"], append=-1) != 0)
    further_turns = ((now + days - passages["day"]) // passages["period_days"]).clip(0).astype(int)
    original = np.arange(len(passages)).repeat(1 + recurs * further_turns)
    turns_later = np.arange(len(original)) - np.searchsorted(original, original)
    passages, goes_on = passages[original], goes_on[original]
    passages["day"] += turns_later * passages["period_days"]
    end = np.where(goes_on, now + days, passages["last_day"])
    return passages[(passages["day"] >= passages["first_day"]) & (passages["day"] <= end)]


def until_next(passages: np.ndarray, now: float) -> np.ndarray:
    """The passages until now, and each strand's first after it."""
    after_a_coming_one = np.append(False, passages["day"] > now)[:-1]
    same_strand = np.diff(passages["strand"], prepend=-1) == 0
    return passages[~(after_a_coming_one & same_strand)]


def _few_strands(survey: Survey) -> Iterator[Survey]:
    """The survey with some whole strands at a time, because their votes take several times their memory."""
    starts = np.unique(np.searchsorted(survey.strands, survey.strands[::_PLACES_AT_ONCE]))
    for some in map(slice, starts, [*starts[1:], None]):
        yield survey._replace(
            places=survey.places[some], strands=survey.strands[some], sizes=survey.sizes[some]
        )


def _drifts(survey: Survey) -> np.ndarray:
    """The best guess of each place's drift: what was measured around that time, tempered by what is usual."""
    places = survey.places
    seasons = count_changes(survey.strands, (survey.now - places["day"]) // rates.LOOK_BACK_DAYS)
    measured = rates.lifelong_rates(rates.daily_means(fixes_of(places, seasons)), np.arange(seasons[-1] + 1))
    lat = np.bincount(seasons, places["lat"] * survey.sizes) / np.bincount(seasons, survey.sizes)
    usual, spread = rates.usual_drift(lat)
    trust = spread**2 / (spread**2 + measured.error**2)
    return (usual + np.nan_to_num(trust * (measured.rate - sun.CARRINGTON_DEG_DAY - usual)))[seasons]


class _Votes(NamedTuple):
    """Two for each place in turn: for the crossing before it, and for the one after it."""

    place: np.ndarray
    turn: np.ndarray
    """It numbers the crossings of one strand."""
    wait_days: np.ndarray
    """From the sighting to the crossing."""
    period_days: np.ndarray


def _votes(places: np.ndarray, drift: np.ndarray) -> _Votes:
    day, lon = places["day"], places["lon"]
    phase = sun.carrington_rotation(day) + lon / 360  # A whole number at each crossing.
    seam_jumps = np.rint((np.diff(lon, prepend=0) - drift * np.diff(day, prepend=0)) / 360)

    place = np.arange(len(places)).repeat(2)
    crossing_phase = np.floor(phase[place]) + np.tile([0, 1], len(places))
    period = 1 / (1 / sun.SYNODIC_DAYS + drift[place] / 360)
    wait = (crossing_phase - phase[place]) * period
    # Earth's pace varies through the year, which one correction takes care of.
    overshoot = signed_angle(lon[place] + drift[place] * wait - sun.earth_lon(day[place] + wait))
    return _Votes(
        place, crossing_phase - np.cumsum(seam_jumps)[place], wait - overshoot / 360 * period, period
    )


def _foretold(survey: Survey, votes: _Votes) -> np.ndarray:
    """The passages that come just before or after any place."""
    places, strands, place = survey.places, survey.strands, votes.place
    passage = np.unique(pairs(strands[place], votes.turn), return_inverse=True)[1]
    worth = survey.sizes**2 * np.where(places["cut"], _CUT_WEIGHT, 1)
    weights = worth[place] / (np.abs(votes.wait_days) + _NEAREST_DAYS) ** _NEARNESS_POWER
    weights /= np.bincount(passage, weights)[passage]

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(passage, weights * values)

    passages = np.zeros(passage.max() + 1, PASSAGE)
    voted_days = places["day"][place] + votes.wait_days
    passages["day"], passages["period_days"] = mean(voted_days), mean(votes.period_days)
    for name in ("lat", "area_sr", "east_deg", "west_deg"):
        passages[name] = mean(places[name][place])
    passages["polarity"] = np.sign(mean(places["polarity"][place]))
    passages["strand"][passage] = strands[place]
    first = np.searchsorted(strands, passages["strand"])
    last = np.searchsorted(strands, passages["strand"], side="right") - 1
    passages["id"] = places["id"][first]
    passages["first_day"], passages["last_day"] = places["day"][first], places["day"][last]

    # What shows of a hole in the east is its leading part, so the crossing can be no sooner than that says.
    final_votes = 2 * np.unique(last) + 1
    in_east = final_votes[votes.wait_days[final_votes] < sun.SYNODIC_DAYS / 4]
    np.maximum.at(passages["day"], passage[in_east], voted_days[in_east])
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
        later_maps = np.flatnonzero(coverage.days > last["last_day"])
        misses = np.count_nonzero(coverage.shows(later_maps, last["lat"], sun.earth_lon(last["day"])))
        long_gone = survey.now - last["last_day"] > extensions.LONGEST_ABSENCE_DAYS
        withered[own] = long_gone or misses >= _MISSES_THAT_END_AN_EXTENSION
    return withered
