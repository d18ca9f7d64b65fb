"""Why a region has its ID."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.moments import as_time
from keeptrack.holes.catalogue.store import conclusions, corrections
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.catalogue.view import Catalogue
from keeptrack.holes.methods.contract import Numbers
from keeptrack.holes.methods.published.method import Published
from keeptrack.holes.records import Reason, Verdict

_REASONS = {
    Reason.NEW: "It got a new ID, because no candidate qualified.",
    Reason.OVERLAP: "ID {id} won, with the best overlap among the candidates that qualified.",
    Reason.PIECE: "It is a further piece of hole {id}, and shares that ID unless it stays apart.",
    Reason.NEAREST: "No candidate overlapped enough; ID {id} won the vote as the nearest hole still missing.",
    Reason.POLAR: "It runs out of view towards the pole, as hole {id} does, so it is taken to be part of it.",
    Reason.SPLIT: "It broke off the chosen candidate and has stayed apart, so it got a new ID.",
    Reason.BESIDE: "It appeared beside hole {id} as that lost as much area, so it counts as a piece of it.",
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

    def __str__(self) -> str:
        table = self.candidates.to_string(index=False, float_format="{:.3f}".format)
        return (
            f"Region {self.region}, ID {self.id}, at {self.time}: "
            f"latitude {self.lat:.1f}°, longitude {self.lon:.1f}°, {self.area_sr:.4f} sr\n"
            + (
                f"Candidates:\n{table}"
                if len(self.candidates)
                else "Candidates: none, so no vote and no overlap."
            )
            + f"\n{self.reason}"
        )


def explain(catalogue: Catalogue, id: int, time: Any) -> list[Explanation]:
    track = catalogue.track(id)
    nearest = 0 if time is None else np.abs(track["time"].to_numpy() - as_time(time)).argmin()
    frame = int(track["frame"].iloc[nearest])
    regions = catalogue.shapes(frame, frame + 1)
    own = regions.table[regions.table["id"] == id]
    with catalogue.reading() as database:
        if catalogue.method == "published":
            candidates = _published_candidates(database, frame)
        else:
            candidates = conclusions.candidates(database, frame)
    return [
        Explanation(
            int(region["region"]),
            id,
            track["time"].iloc[nearest],
            float(region["lat"]),
            float(region["lon"]),
            float(region["area_sr"]),
            _REASONS[Reason(region["reason"])].format(id=id),
            _table(candidates[candidates["region"] == region["region"]]),
        )
        for region in own
    ]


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
