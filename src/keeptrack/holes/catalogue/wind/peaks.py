"""The streams in an hourly forecast: when each arrives, how fast it gets, and which hole it comes from."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.map_range import MapRange
from keeptrack.holes.catalogue.remembered import MEMORY_DAYS
from keeptrack.holes.catalogue.store import queries
from keeptrack.holes.catalogue.wind.model import Model, fitted_model

_LEAST_PEAK_KM_S, _LEAST_RISE_KM_S = 430, 25
_SLOW_KM_S = 370


def streams(maps: MapRange, rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each stream of a forecast, in order of time. See `docs/wind.md`."""
    hours = rows.set_index("time")
    table = forecast_streams(hours, fitted_model())
    ids = [_main_hole(hours["id"], stream) for stream in table.to_dict("records")]
    table.insert(0, "id", np.array(ids, int))
    table["polarity"] = _polarities(maps.between(None, hours.index[0]), table["id"])
    return table.assign(under_way=table["arrival"] == hours.index[0])


def forecast_streams(hours: pd.DataFrame, model: Model) -> pd.DataFrame:
    """A forecast is blunted by its doubt about timing, so a stream's highest hour is forecast apart."""
    table = find_streams(hours["speed_km_s"]).join(hours[["speed_km_s", "low_km_s", "high_km_s"]], on="peak")
    width = width_after_peaks(hours, table)
    return table.assign(**{name: table["speed_km_s"] + widths * width for name, widths in model.peak.items()})


def width_after_peaks(hours: pd.DataFrame, table: pd.DataFrame) -> np.ndarray:
    """The interval's mean width over a day, since a stream that peaks now may yet rise."""
    width = hours["high_km_s"] - hours["low_km_s"]
    return np.array([width.loc[peak : peak + pd.Timedelta(days=1)].mean() for peak in table["peak"]])


def find_streams(
    speeds: pd.Series, least_peak_km_s: float = _LEAST_PEAK_KM_S, least_rise_km_s: float = _LEAST_RISE_KM_S
) -> pd.DataFrame:
    """The `arrival`, `peak` and `end` of each stream in hourly speeds: it begins and ends at half height."""
    # Slow wind at both ends makes a peak of a stream that is cut short.
    padded = np.pad(speeds.to_numpy(), 1, constant_values=_SLOW_KM_S)
    peaks = [peak for peak in _peaks(padded, least_rise_km_s) if padded[peak] >= least_peak_km_s]
    bounds = [0, *peaks, len(padded) - 1]
    hours = np.zeros((len(peaks), 3), int)
    for row, before, peak, after in zip(hours, bounds, peaks, bounds[2:], strict=False):
        rising, falling = padded[before : peak + 1], padded[peak : after + 1]
        row[:] = peak - _hours_above_half(rising[::-1]), peak, peak + _hours_above_half(falling)
    return pd.DataFrame(speeds.index.to_numpy()[hours - 1], columns=["arrival", "peak", "end"])


def _peaks(values: np.ndarray, least_rise: float) -> Iterator[int]:
    """By hysteresis. Importing SciPy's `find_peaks` would take longer than the rest of a daily run."""
    lowest, top = values[0], None
    for index, value in enumerate(values):
        if top is None:
            lowest = min(lowest, value)
            top = index if value >= lowest + least_rise else None
        elif value > values[top]:
            top = index
        elif value <= values[top] - least_rise:
            yield top
            lowest, top = value, None


def _hours_above_half(flank: np.ndarray) -> int:
    """How long the wind stays above halfway from the peak, where the flank starts, to its trough."""
    return int(np.argmax(flank < (flank[0] + max(flank.min(), _SLOW_KM_S)) / 2)) - 1


def _main_hole(ids: pd.Series, stream: dict) -> int:
    """That behind its peak, or else behind most of its hours."""
    during = ids.loc[stream["arrival"] : stream["end"]]
    return ids[stream["peak"]] or during[during > 0].mode().get(0, 0)


def _polarities(maps: MapRange, ids: pd.Series) -> np.ndarray:
    """That of most of each hole's area, over the maps that the forecast remembers."""
    recent = maps.last_days(MEMORY_DAYS)
    with recent.reading() as database:
        regions = queries.regions_of_frames(database, recent.sample())
    signed_area = pd.Series(regions["polarity"] * regions["area_sr"]).groupby(regions["id"]).sum()
    return np.sign(signed_area.reindex(ids, fill_value=0)).to_numpy(int)
