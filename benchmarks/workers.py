"""Reading, projecting and detecting 4096² full-disk images through the command, on one worker and on two."""

import tempfile
from pathlib import Path

import numpy as np
from astropy.io import fits

from benchmarks.timing import best_seconds, report, run_command

IMAGES = 120
SIZE = 4096


def write_images(folder):
    """Tile-compressed like AIA's, an hour apart: a noisy disk with two dark patches."""
    y, x = np.ogrid[-1.28 : 1.28 : SIZE * 1j, -1.28 : 1.28 : SIZE * 1j]
    dark = (np.hypot(x - 0.2, y - 0.3) < 0.15) | (np.hypot(x + 0.3, y + 0.2) < 0.1)
    level = np.where(np.hypot(x, y) > 1, 20, np.where(dark, 30, 300))
    image = (level * np.random.default_rng(0).lognormal(0, 0.2, level.shape)).astype(np.int16)
    header = {"TELESCOP": "SDO/AIA", "INSTRUME": "AIA_2", "WAVELNTH": 193, "DATE-OBS": "2015-01-01T00:00:00"}
    for axis, kind in ((1, "HPLN-TAN"), (2, "HPLT-TAN")):
        keys = {"CTYPE": kind, "CUNIT": "arcsec", "CRPIX": (SIZE + 1) / 2, "CRVAL": 0.0, "CDELT": 0.61}
        header |= {f"{key}{axis}": value for key, value in keys.items()}
    first = folder / "first.fits"
    fits.HDUList([fits.PrimaryHDU(), fits.CompImageHDU(image, fits.Header(header))]).writeto(first)
    content, start = first.read_bytes(), np.datetime64(header["DATE-OBS"])
    for hour in range(1, IMAGES):
        time = str(start + np.timedelta64(hour, "h"))
        (folder / f"{hour}.fits").write_bytes(content.replace(str(start).encode(), time.encode(), 1))


def main():
    with tempfile.TemporaryDirectory() as name:
        write_images(Path(name))
        line = (
            "holes",
            "track",
            name,
            "--detect",
            "-o",
            Path(name, ".run.sqlite"),
            "--overwrite",
            "--workers",
        )
        one, two = best_seconds(lambda: run_command(*line, 1), lambda: run_command(*line, 2), repeats=2)
    report(
        f"{IMAGES} images ({one / IMAGES:.2f} s each): speed of two workers × one", one / two, at_least=1.6
    )
