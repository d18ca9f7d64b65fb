"""The solar wind's speed at Earth, from the remembered Sun and the wind of the last rotation."""

from keeptrack.holes.catalogue.wind.hourly import USUAL_DAYS, forecast
from keeptrack.holes.catalogue.wind.measured import read_speeds
from keeptrack.holes.catalogue.wind.peaks import streams

__all__ = ["USUAL_DAYS", "forecast", "read_speeds", "streams"]
