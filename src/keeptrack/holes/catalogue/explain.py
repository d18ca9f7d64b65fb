"""Why a region has its ID."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.finding import nearest_sighting
from keeptrack.holes.catalogue.map_range import MapRange
from keeptrack.holes.catalogue.moments import Moment
from keeptrack.holes.catalogue.store import conclusions, corrections, queries
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.catalogue.tables.sightings import sightings_of, stored_regions
from keeptrack.holes.methods.contract import Numbers
from keeptrack.holes.methods.published.method import Published
from keeptrack.holes.records import Reason, State, Verdict
from keeptrack.holes.sphere.projection import cosine_between

_NEARBY_DEG = 15.0  # Between edges, if both holes were round.
_NEARBY_DAYS = 60

_REASONS = {
    Reason.NEW: "It got a new ID, because no candidate qualified.",
    Reason.OVERLAP: "ID {id} won, with the best overlap among the candidates that qualified.",
    Reason.PIECE: "It is a further piece of hole {id}, and shares that ID unless it stays apart.",
    Reason.NEAREST: "No candidate overlapped enough, and hole {id} was the nearest one still missing.",
    Reason.POLAR: "It runs out of view towards the pole, as hole {id} does, so it is taken to be part of it.",
    Reason.SPLIT: "It broke off another hole and has stayed apart, or lies far off, so it got a new ID.",
    Reason.BESIDE: "It appeared beside hole {id} as that lost as much area, so it counts as a piece of it.",
    Reason.TERRITORY: "It lies in the territory of hole {id}, which has had the most presence there.",
    Reason.BORDER: "It is connected to another hole. This is the part in the territory of hole {id}.",
    Reason.REJOINED: "Later maps show that it was apart from hole {id} only briefly.",
    Reason.SENIOR: "Holes merged here, and ID {id} won because it has lately been the largest of them.",
}
_VERDICTS = {
    Verdict.CHOSEN: "chosen",
    Verdict.BEATEN: "beaten by a better fit",
    Verdict.TOO_FEW_VOTES: "too few votes",
    Verdict.TOO_LITTLE_OVERLAP: "too little overlap",
    Verdict.OPPOSITE_POLARITY: "opposite polarity",
    Verdict.TAKEN: "fits another region better",
    Verdict.MISSING_TOO_LONG: "missing for too long",
    Verdict.LOW_PASS: "connected, but over too low a saddle or too far off",
    Verdict.APART: "has its own territory elsewhere",
    Verdict.BRIEF_CONTACT: "not yet in lasting contact",
    Verdict.JUNIOR: "the smaller of merging holes",
}


@dataclass(frozen=True)
class Explanation:
    region: int
    id: int
    time: pd.Timestamp
    lat: float
    lon: float
    area_sr: float
    reason: str
    candidates: pd.DataFrame
    """A row for each ID that was considered: id, vote, overlap, distance_deg where it counted, verdict."""
    nearby: pd.DataFrame
    """A row for each hole lately seen near it that was no candidate: id, last_seen, distance_deg, why."""

    def __str__(self) -> str:
        place = f"latitude {self.lat:.1f}°, longitude {self.lon:.1f}°, {self.area_sr:.4f} sr"
        lines = [f"Region {self.region}, ID {self.id}, at {self.time}: {place}"]
        if len(self.candidates):
            lines += ["Candidates:", self.candidates.to_string(index=False, float_format="{:.3f}".format)]
        else:
            lines.append("Candidates: none, so no vote and no overlap.")
        lines += [
            f"ID {id}, last seen {distance:.0f}° away at {last_seen:%Y-%m-%d %H:%M}, was no candidate: {why}."
            for id, last_seen, distance, why in self.nearby.itertuples(index=False)
        ]
        return "\n".join([*lines, self.reason])


def explain(maps: MapRange, id: int, time: Moment | None) -> list[Explanation]:
    """`Catalogue.explain` documents the parameters."""
    frame = nearest_sighting(maps, id, time)
    one_map = maps.part(range(frame, frame + 1))
    earlier = maps.part(range(frame)).last_days(_NEARBY_DAYS)
    with maps.reading() as database:
        if database.header.method == "published":
            candidates = _published_candidates(database, frame)
        else:
            candidates = conclusions.candidates(database, frame)
        regions = queries.regions(database, one_map.span)
    last_seen = sightings_of(stored_regions(earlier)).drop_duplicates("id", keep="last").sort_values("id")
    absent = _absences(last_seen, regions["id"], one_map, earlier)
    explanations = []
    for region in regions[regions["id"] == id]:
        own = candidates[candidates["region"] == region["region"]]
        explanation = Explanation(
            int(region["region"]),
            id,
            pd.Timestamp(one_map.times[0]),
            float(region["lat"]),
            float(region["lon"]),
            float(region["area_sr"]),
            _reason(maps, region),
            _table(own),
            _nearby(region, np.append(own["id"], id), absent),
        )
        explanations.append(explanation)
    return explanations


def _reason(maps: MapRange, region: np.void) -> str:
    with maps.reading() as database:
        own_id = queries.id_before_correction(database, int(region["region"]))
    sentence = _REASONS[Reason(region["reason"])].format(id=region["id"])
    if own_id is None:
        return sentence
    return f"{sentence} The method gave it the ID {own_id}, and a correction made that {region['id']}."


def _absences(last: pd.DataFrame, present: np.ndarray, one_map: MapRange, earlier: MapRange) -> pd.DataFrame:
    """Each hole's `last` sighting in the `earlier` maps, and why it would be no candidate in this one."""
    ids = last["id"].to_numpy()
    reasons = {
        "its track had ended": earlier.states(ids) == State.ENDED,
        "it had been missing for too long": one_map.states(ids) == State.ENDED,
        "it is another region of this map": np.isin(ids, present),
    }
    why = np.select(list(reasons.values()), list(reasons), "it lay too far from this region's pixels")
    return last.assign(last_seen=earlier.times[last["frame"] - earlier.span.start], why=why)


def _nearby(region: np.void, considered: np.ndarray, absent: pd.DataFrame) -> pd.DataFrame:
    """The holes that were last seen near a region, and were not considered for it."""
    cosine = cosine_between(region["lat"], region["lon"], absent["lat"].to_numpy(), absent["lon"].to_numpy())
    distance = np.degrees(np.arccos(cosine.clip(-1, 1)))
    radii = np.degrees(np.sqrt(absent["area_sr"] / np.pi) + np.sqrt(region["area_sr"] / np.pi))
    is_near = (distance <= radii + _NEARBY_DEG) & ~absent["id"].isin(considered)
    near = absent.assign(distance_deg=distance).loc[is_near, ["id", "last_seen", "distance_deg", "why"]]
    return near.sort_values("distance_deg", ignore_index=True)


def _published_candidates(database: Database, frame: int) -> np.ndarray:
    """A run stops summing a score once the winner is certain, so sum again."""
    header = database.header
    method = Published(header.layout.grid, header.settings, Numbers(corrections.highest_number(database)))
    if frame:
        window = np.timedelta64(round(method.lookback_days * 86_400), "s")
        start = database.frame_at(int((database.times_ns(frame - 1, frame).view("M8[ns]") - window).item()))
        method.remember(database.regions(start, frame, corrected=False))
    candidates = method.candidates(database.regions(frame, frame + 1, corrected=False))
    return conclusions.with_corrected_ids(database, candidates, frame)


def _table(candidates: np.ndarray) -> pd.DataFrame:
    table = pd.DataFrame(candidates).sort_values(
        ["verdict", "overlap", "vote"], ascending=[True, False, False]
    )
    table["verdict"] = table["verdict"].map(_VERDICTS)
    measured = ["distance_deg"] if table["distance_deg"].notna().any() else []
    return table[["id", "vote", "overlap", *measured, "verdict"]].reset_index(drop=True)
