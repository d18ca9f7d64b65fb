"""Maps as the tracker would get them."""

from typing import TYPE_CHECKING

from keeptrack.holes import readers
from keeptrack.holes.readers.inputs import Maps
from keeptrack.holes.settings import GivenSettings, Settings

if TYPE_CHECKING:
    import xarray as xr


def read_maps(
    paths: Maps,
    variable: str | None = None,
    values: str | int | None = None,
    *,
    settings: GivenSettings = None,
) -> "xr.DataArray":
    """Read maps as (time, lat, lon), all three ascending, with `lon` in 0…360 and NaN where unobserved.

    A long series is read only where it is indexed.

    Parameters
    ----------
    paths
        A file, folder, glob, CSV list, xarray object, SunPy map or sequence, or a list of these.
    variable
        The one to read, where a file holds several.
    values
        What the numbers mean: "mask", "labels", "signed", "class:N", "class:N,M", "brightness" or "field".
    settings
        A `Settings`, a mapping or a TOML file. If they ask for detection, `detect_holes` gets the maps.
    """
    loaded = Settings.load(settings, variable=variable, values=values)
    maps = readers.read_maps(paths, settings=loaded)
    if not loaded.detect:
        return maps
    from keeptrack.holes.run.detecting import detect_holes

    return detect_holes(maps, settings=loaded)
