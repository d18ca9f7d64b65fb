"""What the daily `keeptrack holes track` says is new. It reads only recent maps, and imports no pandas."""

from collections.abc import Iterable, Sequence

import numpy as np

from keeptrack.holes.catalogue.arrays import signed_angle
from keeptrack.holes.catalogue.classes import HoleClass
from keeptrack.holes.catalogue.outlook import USUAL_DAYS, outlook
from keeptrack.holes.catalogue.rates import LOOK_BACK_DAYS
from keeptrack.holes.catalogue.store import queries
from keeptrack.holes.catalogue.stretch import Stretch
from keeptrack.holes.records import UNDECIDED, Kind
from keeptrack.holes.sphere import sun

_LISTED = 20
_SIGNS = {1: "+", -1: "-", 0: "?"}
_EVENTS = {
    Kind.BIRTH: "{id} was born",
    Kind.DEATH: "{id} died",
    Kind.SPLIT: "{other} split from {id}",
    Kind.MERGE: "{other} merged into {id}",
    Kind.HIDDEN: "{id} went out of sight",
    Kind.RETURN: "{id} came back into sight",
}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def headline(stretch: Stretch) -> str:
    """How many tracks and maps a whole catalogue has."""
    with stretch.reading() as database:
        tracks, maps = counted(queries.count_ids(database), "track"), counted(len(stretch.span), "map")
    first, last = (_shown(stretch.time_of(stretch.span[end])) for end in (0, -1))
    return f"{tracks} in {maps} from {first} to {last}, by the {database.header.method} method."


def news(stretch: Stretch, new_maps: int) -> str:
    """The holes of the last map, the events that the last `new_maps` brought, and the coming crossings."""
    recent = stretch.last_days(LOOK_BACK_DAYS)
    coming = describe_outlook(outlook(recent, USUAL_DAYS), recent.times[-1], USUAL_DAYS, _LISTED)
    return "\n\n".join([_last_holes(recent), _new_events(recent, stretch.span.stop - new_maps), coming])


def describe_outlook(rows: np.ndarray, now: np.datetime64, days: float, limit: int | None = None) -> str:
    """OUTLOOK records as text. Beyond `limit`, the least likely are left out."""
    period = f"the central meridian in the {days:g} days from {_shown(now)} UTC"
    if len(rows) == 0:
        return f"No known hole crosses {period}."
    listed = rows[np.sort(np.argsort(-rows["chance"], kind="stable")[:limit])]
    header = ("id", "east limb", "leading edge", "crossing", "trailing edge", "chance", "area_sr (80%)")
    lines = (
        (
            str(row["id"]),
            _shown(row["east_limb"], year=False),
            _shown(row["leading_edge"], year=False),
            _shown(row["crossing"]),
            _shown(row["trailing_edge"], year=False),
            f"{np.clip(row['chance'], 0.01, 0.99):.0%}",
            f"{row['area_sr']:.3f} ({row['area_low_sr']:.3f}-{row['area_high_sr']:.3f})",
            f"{row['lat']:+.0f}",
            _SIGNS[row["polarity"]],
        )
        for row in listed
    )
    table = _aligned((*header, "lat", "polarity"), lines)
    return f"Coming crossings of {period}:\n{table}{_rest(len(rows) - len(listed), 'less likely')}"


def _last_holes(recent: Stretch) -> str:
    last = recent.part(recent.span[-1:])
    heading = f"{counted(len(last.sightings), 'hole')} in the map of {_shown(last.times[0])}"
    if len(last.sightings) == 0:
        return f"{heading}."
    listed = last.sightings[np.argsort(-last.sightings["area_sr"], kind="stable")[:_LISTED]]
    from_meridian = signed_angle(listed["lon"] - sun.earth_lon(last.days))
    lines = (
        (
            str(hole["id"]),
            HoleClass(hole["hole_class"]).name.lower(),
            f"{hole['lat']:+.0f}",
            f"{hole['lon']:.0f}",
            f"{'W' if west >= 0 else 'E'}{abs(west):02.0f}",
            f"{'>' if hole['cut'] else ''}{hole['area_sr']:.4f}",
            _SIGNS[hole["polarity"]],
        )
        for hole, west in zip(listed, from_meridian, strict=True)
    )
    table = _aligned(("id", "class", "lat", "lon", "from meridian", "area_sr", "polarity"), lines)
    return f"{heading}:\n{table}{_rest(len(last.sightings) - len(listed), 'smaller')}"


def _new_events(recent: Stretch, first_new: int) -> str:
    """Those that began in the new maps, or that those have settled."""
    events = recent.events
    events = events[(events["frame"] >= first_new) | (events["decided"] >= first_new)]
    if len(events) == 0:
        return "No new events."
    lines = ["New events:"]
    for event in events[-_LISTED:]:
        what = _EVENTS[Kind(event["kind"])].format(id=event["id"], other=event["other_id"] or "a piece")
        doubt = " (provisional)" if event["decided"] == UNDECIDED else ""
        lines.append(f"  {_shown(recent.times[event['frame'] - recent.span.start])}  {what}{doubt}")
    return "\n".join(lines) + _rest(len(events) - _LISTED, "earlier")


def _aligned(header: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    cells = [header, *lines]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.rjust, line, widths)) for line in cells)


def _rest(count: int, adjective: str) -> str:
    return f"\n…and {count:,} {adjective}." if count > 0 else ""


def _shown(time: np.datetime64, year: bool = True) -> str:
    text = str(np.datetime_as_string(time, unit="m")).replace("T", " ")
    return text if year else text.partition("-")[2]
