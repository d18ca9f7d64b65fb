"""What the holes page says of the time after the last map: the passages, and the wind at Earth."""

from typing import NamedTuple

import pandas as pd

from keeptrack.holes.catalogue.outlook import USUAL_DAYS
from keeptrack.holes.catalogue.view import Catalogue
from keeptrack.holes.catalogue.wind import read_speeds, streams
from keeptrack.holes.catalogue.wind.measured import Measured

_MEASURED_BEFORE = pd.Timedelta(days=27)  # The last rotation, in which the same streams passed.
_AREAS = ["area_sr", "area_low_sr", "area_high_sr"]


class Wind(NamedTuple):
    forecast: pd.DataFrame
    measured: pd.DataFrame
    """time, speed_km_s. Speeds after the last map are drawn too, although the forecast does not use them."""
    streams: pd.DataFrame
    basis: str
    """What the forecast rests on, in a sentence."""


def wind_of(catalogue: Catalogue, measured: "Measured | None") -> Wind:
    speeds = read_speeds(pd.Series() if measured is None else measured)
    forecast = catalogue.wind_forecast(measured=None if measured is None else speeds)
    drawn = speeds.loc[forecast["time"].min() - _MEASURED_BEFORE : forecast["time"].max()]
    table = drawn.rename_axis("time").reset_index(name="speed_km_s")
    return Wind(forecast, table, streams(catalogue, forecast), forecast.attrs["basis"])


def passages_of(catalogue: Catalogue) -> pd.DataFrame:
    """The outlook, with the areas of what passes: an extension's own, and not those of its cap."""
    outlook = catalogue.outlook(days=USUAL_DAYS)
    outlook[_AREAS] = outlook[_AREAS].mul(outlook.pop("own_area_sr") / outlook["area_sr"], axis=0)
    # In whole percent here, because JavaScript would round some chances otherwise than the bulletin does.
    return outlook.assign(chance=(100 * outlook["chance"]).round())
