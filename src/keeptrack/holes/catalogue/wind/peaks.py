"""The streams in an hourly forecast: when each arrives, how fast it gets, and which hole it comes from."""

import numpy as np
import pandas as pd
from scipy.signal import find_peaks

from keeptrack.holes.catalogue.map_range import MapRange
from keeptrack.holes.catalogue.remembered import MEMORY_DAYS
from keeptrack.holes.catalogue.store import queries

LEAST_PEAK_KM_S, LEAST_RISE_KM_S = 430, 25
_SLOW_KM_S = 370
_COLUMNS = ["id", "arrival", "peak", "end", "speed_km_s", "low_km_s", "high_km_s"]


def streams(maps: MapRange, rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each stream of a forecast, in order of time. See `docs/wind.md`."""
    table = find_streams(rows)
    return table.assign(polarity=_polarities(maps.between(None, rows["time"].iloc[0]), table["id"]))


def find_streams(rows: pd.DataFrame) -> pd.DataFrame:
    # Slow wind at both ends makes a peak of a stream that is cut short.
    speed = np.pad(rows["speed_km_s"].to_numpy(), 1, constant_values=_SLOW_KM_S)
    peaks, _ = find_peaks(speed, height=LEAST_PEAK_KM_S, prominence=LEAST_RISE_KM_S)
    bounds = [0, *peaks, len(speed) - 1]
    found = []
    for before, peak, after in zip(bounds, peaks, bounds[2:], strict=False):
        first = peak - _hours_above_half(speed[before : peak + 1][::-1])
        last = peak + _hours_above_half(speed[peak : after + 1])
        hours, top = rows.iloc[first - 1 : last], rows.iloc[peak - 1]
        times = {"arrival": hours["time"].iloc[0], "peak": top["time"], "end": hours["time"].iloc[-1]}
        named = hours.loc[hours["id"] > 0, "id"]
        found.append({**top, **times, "id": top["id"] or named.mode().get(0, 0)})
    table = pd.DataFrame(found, columns=_COLUMNS)
    types = dict(zip(_COLUMNS, [int, *["M8[ns]"] * 3, *[float] * 3], strict=True))
    return table.astype(types).assign(under_way=lambda table: table["arrival"] == rows["time"].iloc[0])


def _hours_above_half(flank: np.ndarray) -> int:
    """How long the wind stays above halfway from the peak, where the flank starts, to its trough."""
    return int(np.argmax(flank < (flank[0] + max(flank.min(), _SLOW_KM_S)) / 2)) - 1


def _polarities(maps: MapRange, ids: pd.Series) -> np.ndarray:
    """That of most of each hole's area, over the maps that the forecast remembers."""
    recent = maps.last_days(MEMORY_DAYS)
    with recent.reading() as database:
        regions = queries.regions_of_frames(database, recent.sample())
    signed_area = pd.Series(regions["polarity"] * regions["area_sr"]).groupby(regions["id"]).sum()
    return np.sign(signed_area.reindex(ids, fill_value=0)).to_numpy(int)
