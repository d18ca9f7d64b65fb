"""One scene, written as each source would write it. Coordinates follow the formats, not the readers."""

import io
import json
import struct
from contextlib import suppress
from dataclasses import replace

import astropy.units as u
import h5py
import numpy as np
import sunpy.map
import xarray as xr
from astropy.io import fits
from astropy.utils import iers
from PIL import Image
from sunpy.coordinates import HeliographicCarrington, sun

from keeptrack.holes.readers import open_series
from keeptrack.holes.readers.magnetograms import open_magnetograms

iers.conf.auto_download = False

TIME = "2011-02-15T06:30:00"
TAI = "2011.02.15_06:30:34_TAI"
LAT, LON = np.arange(-89.0, 90, 2), np.arange(1.0, 360, 2)
STATED = {"time": TIME, "lat_range": (-90, 90), "lon_range": (0, 360)}


def cap(lat, lon, centre_lat, centre_lon, radius):
    lat, centre_lat = np.radians(lat), np.radians(centre_lat)
    along = np.cos(lat) * np.cos(centre_lat) * np.cos(np.radians(lon - centre_lon))
    return np.sin(lat) * np.sin(centre_lat) + along > np.cos(np.radians(radius))


def scene(lat, lon):
    """Two holes that no flip or shift maps onto themselves. One lies across the seam."""
    if np.ndim(lat) == 1:
        lat = np.asarray(lat)[:, None]
    return cap(lat, lon, 25, 5, 16) | cap(lat, lon, -30, 45, 11)


def mismatch(found):
    """The share of the scene's holes that a map gets wrong."""
    truth = scene(found.lat.values, found.lon.values)
    return ((found.values > 0.5) != truth).sum() / truth.sum()


def cube(count=3, lat=LAT, lon=LON):
    """Masks an hour apart. Frame n has the scene 10 n degrees further west."""
    times = np.datetime64(TIME, "ns") + np.arange(count) * np.timedelta64(1, "h")
    masks = np.array([scene(lat, lon - 10 * frame) for frame in range(count)], np.uint8)
    return xr.DataArray(masks, {"time": times, "lat": lat, "lon": lon}, name="mask")


def sine_rows(count):
    return np.degrees(np.arcsin((np.arange(count) + 0.5) * 2 / count - 1))


def write_fits(path, values, header, compressed=False):
    header = fits.Header(without(header, "NAXIS1", "NAXIS2", "COMMENT", "HISTORY"))
    if compressed:
        fits.HDUList([fits.PrimaryHDU(), fits.CompImageHDU(values, header)]).writeto(path)
    else:
        fits.PrimaryHDU(values, header).writeto(path)
    return path


def readable(header):
    """The cards of a real header that can be written again."""
    for card in header.cards:
        with suppress(fits.VerifyError):
            value = card.value
            if card.keyword and isinstance(value, str | int | float) and str(value).isprintable():
                yield card.keyword, value


def carrington_header(**changes):
    axes = {"CTYPE1": "CRLN-CAR", "CTYPE2": "CRLT-CAR", "CUNIT1": "deg", "CUNIT2": "deg"}
    grid = {"CRPIX1": 90.5, "CRPIX2": 45.5, "CRVAL1": 180.0, "CRVAL2": 0.0, "CDELT1": 2.0, "CDELT2": 2.0}
    return {**axes, **grid, "DATE-OBS": TIME, "DATE": "2020-01-01T00:00:00", **changes}


def without(header, *keys):
    return {key: value for key, value in header.items() if key not in keys}


def carrington(path, compressed=False, **changes):
    return write_fits(path, scene(LAT, LON).astype(np.int16), carrington_header(**changes), compressed)


def sine_latitude(path):
    header = carrington_header(CTYPE1="CRLN-CEA", CTYPE2="CRLT-CEA", CRVAL1=0.0, CDELT2=np.degrees(2 / 90))
    return write_fits(path, scene(sine_rows(90), LON - 180).astype(np.uint8), header)


def stonyhurst(path):
    header = carrington_header(CTYPE1="HGLN-CAR", CTYPE2="HGLT-CAR", CRVAL1=0.0)
    return write_fits(path, scene(LAT, LON - 180 + sun.L0(TIME).deg).astype(np.uint8), header)


def gong_map(left=166):
    header = without(carrington_header(CTYPE1="CRLN-CEA", CTYPE2="CRLT-CEA"), "CUNIT1", "CUNIT2")
    header |= {"TELESCOP": "NSO-GONG", "CRVAL1": (left + 180) % 360, "CDELT2": 0.0222222, "BUNIT": "Gauss"}
    header |= {"DATE-OBS": TIME[:10], "TIME-OBS": TIME[11:16]}
    return 5 * scene(sine_rows(90), LON + left).astype(np.float32), header


def jsoc_map(telescope="SDO/HMI", left=160.0):
    header = without(carrington_header(CTYPE1="CRLN-CEA", CTYPE2="CRLT-CEA"), "DATE-OBS")
    time = 2107 * 360 - (left + 180)
    header |= {"TELESCOP": telescope, "T_OBS": TAI, "BUNIT": "Mx/cm^2", "CONTENT": "Update Synoptic MAP (Mr)"}
    header |= {"CRVAL1": time, "CARRTIME": time, "CDELT1": -2.0, "CDELT2": 0.022222, "CRDER1": "nan"}
    header |= {"CUNIT1": "Degree", "CUNIT2": "Sine Latitude", "QUALITY": 0}
    return 5 * scene(sine_rows(90), LON + left).astype(np.float32), header


def adapt_map(left=0.0):
    header = without(carrington_header(CTYPE1="Long", CTYPE2="Lat"), "DATE-OBS")
    header |= {"MODEL": "ADAPT", "MAPTIME": TIME, "LNGTYPE": int(left != 0), "LATTYPE": 0, "CRLNGEDG": left}
    return np.float32([2, 4, 9])[:, None, None] * scene(LAT, LON + left), header


def wsa(path, left=173.0):
    planes = np.ones((7, 90, 180), np.float32)
    planes[4], planes[6] = -7, 3 * scene(LAT, LON + left)
    header = {"CARRLONG": left, "GRID": 2.0, "OBSTIME": "2011:02:15_06h:30m:00s", "MODEL": "ADAPT"}
    return write_fits(path, planes, header)


def disk_header(size=192, **changes):
    axes = {"CTYPE1": "HPLN-TAN", "CTYPE2": "HPLT-TAN", "CUNIT1": "arcsec", "CUNIT2": "arcsec"}
    centre, step = (size + 1) / 2, 2400 / size
    grid = {"CRPIX1": centre, "CRPIX2": centre, "CRVAL1": 0.0, "CRVAL2": 0.0, "CDELT1": step, "CDELT2": step}
    observer = {"HGLN_OBS": 0.0, "HGLT_OBS": -6.8, "DSUN_OBS": 1.477e11, "RSUN_REF": 695_700_000.0}
    return {"NAXIS1": size, "NAXIS2": size, **axes, **grid, **observer, "DATE-OBS": TIME, **changes}


def surface_under(header):
    """By SunPy: each pixel's latitude, Carrington longitude and μ, all NaN off the disk."""
    plain = without(header, "TELESCOP", "INSTRUME", "DETECTOR")
    image = sunpy.map.GenericMap(np.zeros((header["NAXIS2"], header["NAXIS1"])), plain)
    sky = sunpy.map.all_coordinates_from_map(image)
    frame = HeliographicCarrington(observer=image.observer_coordinate, obstime=image.date)
    surface = sky.transform_to(frame)
    radius = (np.hypot(sky.Tx, sky.Ty) / image.rsun_obs).to_value(u.one)
    return surface.lat.deg, surface.lon.deg, np.sqrt(np.where(radius < 1, 1 - radius**2, np.nan))


def disk_mask(header):
    return scene(*surface_under(header)[:2])


def disk_brightness(header, quiet=200.0, limb=lambda mu: 1 + 1.5 * (1 - mu), holes=scene, noise=0.05):
    lat, lon, mu = surface_under(header)
    grain = np.random.default_rng(0).lognormal(0, noise, mu.shape)
    return np.nan_to_num(quiet * limb(mu) * np.where(holes(lat, lon), 0.25, 1) * grain, nan=quiet / 2)


def euv_image(path, compressed=False, **changes):
    header = disk_header(**changes)
    return write_fits(path, disk_brightness(header).astype(np.int16), header, compressed)


def aia(path, **changes):
    return euv_image(path, True, **{"TELESCOP": "SDO/AIA", "WAVELNTH": 193, "QUALITY": 0, **changes})


def euvi(path, **changes):
    rolled = {"PC1_1": 0.8, "PC1_2": -0.6, "PC2_1": 0.6, "PC2_2": 0.8, "CRVAL2": 150.0, "DSUN_OBS": 1.43e11}
    named = {"DETECTOR": "EUVI", "OBSRVTRY": "STEREO_A", "HGLN_OBS": 12.0, "WAVELNTH": 195}
    return euv_image(path, **{**rolled, **named, **changes})


def suvi(path, **changes):
    return euv_image(
        path,
        **{
            "INSTRUME": "GOES-R Series Solar Ultraviolet Imager",
            "DEGRADED": True,
            "WAVELNTH": 195,
            "WAVEUNIT": "angstrom",
            **changes,
        },
    )


def suvi_thematic(path):
    header = disk_header(TITLE="SUVI Level 2 Thematic Map")
    lat, lon, mu = surface_under(header)
    return write_fits(path, np.select([np.isnan(mu), scene(lat, lon)], [1, 6], 7).astype(np.uint8), header)


def spoca(path):
    header = disk_header(EXTNAME="CoronalHoleMap")
    bare = without(header, "CTYPE1", "CTYPE2", "CUNIT1", "CUNIT2", "CRVAL1", "CRVAL2", "DATE-OBS")
    bare |= {"DATE_OBS": TIME, "DSUN_OBS": "1.477e+11", "CD1_1": 12.5, "CD2_2": 12.5}
    return write_fits(path, 4711 * disk_mask(header).astype(np.int32), bare, compressed=True)


def eit_header(roll):
    """At level 0."""
    header = without(disk_header(), "HGLN_OBS", "HGLT_OBS", "CUNIT1", "CUNIT2")
    named = {"TELESCOP": "SOHO", "INSTRUME": "EIT", "WAVELNTH": 195, "BUNIT": "counts / pixel"}
    return header | named | {"CTYPE1": "Solar-X", "CTYPE2": "Solar-Y", "SC_ROLL": roll}


def eit(path, roll=0.0, offset=0):
    counts = disk_brightness(disk_header(CROTA2=-roll), quiet=60.0)
    counts[:20, :20] = counts[-20:, -20:] = 1  # The far corona is dark.
    return write_fits(path, (counts + offset).astype("f4"), eit_header(roll))


def stretched(header):
    return (40 * np.log(disk_brightness(header) / 20)).astype(np.uint8)


def helioviewer(path, shrink=1, **changes):
    header = disk_header(TELESCOP="SDO", INSTRUME="AIA_2", WAVELNTH=193, QUALITY=1 << 30) | changes
    picture = stretched(header)[::-shrink, ::shrink]
    stream = io.BytesIO()
    Image.fromarray(picture).save(stream, "JPEG2000")
    cards = "".join(f"<{key}>{value}</{key}>" for key, value in header.items())
    xml = f"<meta><fits>{cards}<comment>A&A</comment></fits></meta>".encode()
    start, codestream = stream.getvalue(), stream.getvalue().index(b"jp2c") - 4
    path.write_bytes(
        start[:codestream] + struct.pack(">I4s", len(xml) + 8, b"xml ") + xml + start[codestream:]
    )
    return path


def chmap(path, date_mean=1_297_751_400_000, unseen=slice(0)):
    sines, lon = np.linspace(-1, 1, 90), np.linspace(0, 2 * np.pi, 181)
    holes = scene(np.degrees(np.arcsin(sines)), np.degrees(lon))
    euv, probability = np.where(holes, 20, 100).astype("f4"), (0.9 * holes).astype("f2")
    euv[unseen] = probability[unseen] = -9999
    with h5py.File(path, "w") as file:
        file.update(Data=euv, chd=probability, dim1=lon.astype("f4"), dim2=sines.astype("f4"))
        file.attrs["no_data_val"] = -9999.0
        file.attrs["map_info"] = json.dumps({"columns": ["id", "date_mean"], "data": [[7, date_mean]]})
    return path


def psi(path, staggered=False):
    """Open field on nodes, or on cell centres with ghost cells and the axes the other way round."""
    colat, lon = (np.arange(-1, end + 2, 2) if staggered else np.arange(0, end + 1, 2) for end in (180, 360))
    holes = scene(90 - colat, lon).astype("f4")
    scales = [np.radians(angles).astype("f4") for angles in ((colat, lon) if staggered else (lon, colat))]
    with h5py.File(path, "w") as file:
        file.update(Data=holes.T if staggered else holes, dim1=scales[0], dim2=scales[1])
    return path


def hipft(path, members, third=None):
    colat, lon = np.linspace(0, np.pi, 91), np.linspace(0, 2 * np.pi, 181)
    with h5py.File(path, "w") as file:
        file.update(Data=members, dim1=lon, dim2=colat, dim3=third or np.arange(len(members)) + 1.0)
    return path


def ensemble(path):
    return hipft(path, np.array([scene(90 - np.arange(0, 181, 2), np.arange(0, 361, 2))] * 3, "f4"))


def netcdf(path, maps=None, engine="h5netcdf", **encoding):
    maps = cube(1) if maps is None else maps
    maps.to_netcdf(path, engine=engine, encoding={maps.name: encoding} if encoding else None)
    return path


def png(path, mode="L"):
    Image.fromarray(255 * scene(LAT[::-1], LON).astype(np.uint8)).convert(mode).save(path)
    return path


def numpy_file(path):
    (np.savez_compressed if path.suffix == ".npz" else np.save)(path, scene(LAT, LON))
    return path


def with_magnetograms(maps, settings, br):
    """A series as the tracker gets it."""
    series = open_series(maps, settings)
    if br is None:
        return series
    return replace(series, magnetograms=open_magnetograms(br, settings))
