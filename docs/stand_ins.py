"""Write simulated AIA images and GONG maps into `simulated-aia/` and `simulated-gong/`.

`python stand_ins.py DAYS` writes that many days, and leaves the files that are there already.
"""

import sys
from pathlib import Path

import numpy as np
from astropy.io import fits
from scipy import ndimage

from keeptrack.holes.simulate import simulate_sun
from keeptrack.holes.sphere import sun

MOST_DAYS, PIXELS, RADIUS_PIXELS = 60, 384, 160
DISTANCE_M = 1.5e11
QUIET_DN, HOLE_SHARE, HOLE_GAUSS = 200, 0.25, 4


def axes(kinds, unit, centre_pixel, centre, step):
    cards = {"CTYPE": kinds, "CUNIT": (unit, unit), "CRPIX": centre_pixel, "CRVAL": centre, "CDELT": step}
    return {f"{key}{axis + 1}": pair[axis] for key, pair in cards.items() for axis in (0, 1)}


def image(truth, time, random):
    """The Sun from Earth, brighter towards the limb."""
    days = sun.to_days(time)
    tilt = np.radians(sun.earth_lat(days))
    north, west = (np.indices((PIXELS, PIXELS)) - (PIXELS - 1) / 2) / RADIUS_PIXELS
    mu = np.sqrt(np.clip(1 - north**2 - west**2, 0, None))
    lat = np.degrees(np.arcsin(np.clip(north * np.cos(tilt) + mu * np.sin(tilt), -1, 1)))
    lon = sun.earth_lon(days) + np.degrees(np.arctan2(west, mu * np.cos(tilt) - north * np.sin(tilt)))
    is_hole = truth[np.minimum(lat + 90, 179).astype(int), lon.astype(int) % 360] > 0
    grain = np.exp(ndimage.gaussian_filter(random.normal(0, 0.7, mu.shape), 1.5))
    disk = QUIET_DN * (2 - mu) * ndimage.gaussian_filter(np.where(is_hole, HOLE_SHARE, 1), 1.5) * grain

    arcsec = np.degrees(sun.RADIUS_KM * 1e3 / DISTANCE_M) * 3600 / RADIUS_PIXELS
    header = axes(("HPLN-TAN", "HPLT-TAN"), "arcsec", [(PIXELS + 1) / 2] * 2, (0.0, 0.0), [arcsec] * 2)
    header |= {"TELESCOP": "SDO/AIA", "INSTRUME": "AIA_2", "WAVELNTH": 193, "WAVEUNIT": "angstrom"}
    header |= {"DATE-OBS": str(time), "DSUN_OBS": DISTANCE_M, "HGLN_OBS": 0.0, "HGLT_OBS": np.degrees(tilt)}
    return np.where(mu > 0, disk, QUIET_DN / 10).astype(np.int16), header


def magnetogram(truth, time, random):
    """Even in sine latitude, as GONG's are. Holes of odd ID are positive."""
    rows = (np.degrees(np.arcsin(np.linspace(-179, 179, 180) / 180)) + 90).astype(int)
    polarity = np.sign(truth[rows]) * (2 * (truth[rows] % 2) - 1)
    header = axes(("CRLN-CEA", "CRLT-CEA"), "", (180.5, 90.5), (180.0, 0.0), (1.0, 2 / 180))
    date, clock = str(time).split("T")
    header |= {"TELESCOP": "NSO-GONG", "BUNIT": "Gauss", "DATE-OBS": date, "TIME-OBS": clock[:5]}
    return (HOLE_GAUSS * polarity + random.normal(0, 2, polarity.shape)).astype(np.float32), header


def main(days):
    truths = simulate_sun(MOST_DAYS, seed=3, dropout=0, start="2018-10-01").maps["truth"]
    for folder, draw in (("simulated-aia", image), ("simulated-gong", magnetogram)):
        Path(folder).mkdir(exist_ok=True)
        for day, truth in enumerate(truths[:days]):
            time = truth.time.values.astype("datetime64[s]")
            path = Path(folder, f"{time.astype('datetime64[D]')}.fits")
            if not path.exists():
                values, header = draw(truth.values, time, np.random.default_rng(day))
                fits.writeto(path, values, fits.Header(header))


if __name__ == "__main__":
    main(int(sys.argv[1]))
