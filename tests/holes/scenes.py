"""Small maps with known answers."""

import numpy as np
import pandas as pd
import xarray as xr

from keeptrack.holes.sphere import sun

START = np.datetime64("2020-01-01", "ns")
LAT, LON = np.arange(-89.0, 90, 2), np.arange(1.0, 360, 2)
TABLES = ("regions", "history", "tracks", "links", "events")


def cap(lat, lon, radius, lats=LAT, lons=LON):
    """The pixels within `radius` degrees of a point."""
    a, b, apart = np.radians(lat), np.radians(lats)[:, None], np.radians(lons - lon)
    return np.sin(a) * np.sin(b) + np.cos(a) * np.cos(b) * np.cos(apart) > np.cos(np.radians(radius))


def caps(*holes):
    return np.any([np.zeros((len(LAT), len(LON)), bool), *(cap(*hole) for hole in holes)], axis=0)


def times_at(days):
    return START + np.rint(np.asarray(days) * 86_400).astype("timedelta64[s]")


def stack(frames, days=None, lats=LAT, lons=LON):
    """Daily maps, unless `days` says otherwise."""
    times = times_at(range(len(frames)) if days is None else days)
    return xr.DataArray(np.array(frames), {"time": times, "lat": lats, "lon": lons}, name="mask")


def from_earth(maps, view_deg=70):
    days = sun.to_days(maps.time.values)
    views = [
        cap(lat, lon, view_deg) for lat, lon in zip(sun.earth_lat(days), sun.earth_lon(days), strict=True)
    ]
    return maps.where(np.array(views))


def restless(seed, frames=12, lats=LAT, lons=LON):
    """Ragged holes that wander, flicker, touch and part, at uneven times."""
    random = np.random.default_rng(seed)
    holes = np.column_stack(
        [random.uniform(-90, 90, 12), random.uniform(0, 360, 12), random.uniform(3, 14, 12)]
    )
    maps = []
    for _ in range(frames):
        holes[:, :2] += random.normal(0, 3, (12, 2))
        shown = [cap(*hole, lats, lons) for hole in holes if random.random() > 0.15]
        speckle = random.random((len(lats), len(lons)))
        maps.append((np.any(shown, axis=0) & (speckle > 0.25)) | (speckle > 0.9995))
    return stack(
        maps,
        np.cumsum(random.choice([0.25, 0.5, 1, 2, 7], frames, p=[0.3, 0.3, 0.3, 0.05, 0.05])),
        lats,
        lons,
    )


def ids_by_frame(catalogue):
    regions = catalogue.regions
    return [sorted(regions.loc[regions["frame"] == frame, "id"]) for frame in range(len(catalogue))]


def events_of(catalogue, *kinds):
    """Events as (frame, kind, id, other_id), with 0 for no other ID."""
    events = catalogue.events.fillna({"other_id": 0})
    events = events[events["kind"].isin(kinds)] if kinds else events
    return list(events[["frame", "kind", "id", "other_id"]].itertuples(index=False, name=None))


def assert_same_tables(one, other, exact=True):
    for name in TABLES:
        pd.testing.assert_frame_equal(getattr(one, name), getattr(other, name), check_exact=exact, obj=name)


def write_each(maps, folder):
    """A netCDF file for each map."""
    folder.mkdir(exist_ok=True)
    paths = [folder / f"map{index:03}.nc" for index in range(len(maps))]
    for index, path in enumerate(paths):
        maps[index : index + 1].to_netcdf(path, engine="h5netcdf")
    return paths


def magnetograms(maps, seed=0):
    """A field for each map, of one sign in each hemisphere, with noise of its own."""
    noise = np.random.default_rng(seed).normal(0, 3, maps.shape)
    return maps.copy(data=4 * np.sign(maps.lat.values)[:, None] + noise).rename("br").assign_attrs(units="G")


def brightness(masks, seed=0):
    """Linear EUV in which the holes have a quarter of the quiet Sun's brightness."""
    noise = np.random.default_rng(seed).lognormal(0, 0.1, masks.shape)
    return masks.copy(data=np.where(masks, 50, 200) * noise).rename("euv").astype(np.float32)


def runs_of(mask):
    """The runs of a map's true pixels: row, first column, and the column after the last."""
    rows, columns = np.diff(mask.astype(int), prepend=0, append=0).nonzero()
    return np.column_stack([rows[::2], columns[::2], columns[1::2]]).astype(np.int16)
