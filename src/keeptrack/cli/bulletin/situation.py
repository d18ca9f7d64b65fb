"""The tables from which a bulletin is written, and which `holes outlook` gives to programs."""

from typing import NamedTuple

import pandas as pd

from keeptrack.holes.catalogue import outlook, wind
from keeptrack.holes.catalogue.view import Catalogue
from keeptrack.holes.catalogue.wind.sources import TRAVEL_DAYS

_TRAVEL = pd.Timedelta(days=TRAVEL_DAYS)
_SAME_PASSAGE = pd.Timedelta(days=5)


class Situation(NamedTuple):
    known: Catalogue
    """The maps up to the time of issue."""
    hours: pd.DataFrame
    streams: pd.DataFrame
    """With the `crossing` and the `chance` of the passage that each comes from."""
    passages: pd.DataFrame
    """The outlook, with the passages whose streams are still on their way."""

    @property
    def now(self) -> pd.Timestamp:
        return self.hours["time"].iloc[0]


def situation(
    catalogue: Catalogue, speeds: pd.Series | None, at: str | None = None, days: float | None = None
) -> Situation:
    known = catalogue.known_at(at)
    passages = known.outlook(days=outlook.USUAL_DAYS if days is None else days, under_way=True)
    hours = catalogue.wind_forecast(at, speeds, days or wind.USUAL_DAYS)
    streams = wind.streams(known, hours)
    streams = pd.merge_asof(
        streams.assign(departure=(streams["peak"] - _TRAVEL).dt.as_unit("ns")),
        passages[["id", "crossing", "chance"]].astype({"id": int}).sort_values("crossing"),
        left_on="departure",
        right_on="crossing",
        by="id",
        direction="nearest",
        tolerance=_SAME_PASSAGE,
    )
    return Situation(known, hours, streams.drop(columns="departure"), passages)


def coming_passages(state: Situation) -> pd.DataFrame:
    """The rows of `Catalogue.outlook`, each beside its fastest stream if it has one."""
    passages = state.passages[state.passages["crossing"] > state.known.time_of(state.known.span[-1])]
    fastest = state.streams.sort_values("peak_km_s").drop_duplicates(["id", "crossing"], keep="last")
    columns = ["id", "crossing", "arrival", "peak", "peak_km_s", "peak_low_km_s", "peak_high_km_s"]
    return passages.merge(fastest[columns], how="left", on=["id", "crossing"])
