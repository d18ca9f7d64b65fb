"""What reading costs, and what decoding only a part of each image changes. Times are CPU seconds."""

import struct
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
import xarray as xr
from astropy.io import fits
from PIL import Image
from scipy import ndimage

import keeptrack as kt
from benchmarks.samples import repeated, two_hourly_maps
from benchmarks.timing import report
from keeptrack.holes.readers import ReadSettings, loading, open_series

START = np.datetime64("2011-02-15T00:00:00")
SIZE, IMAGES = 4096, 6
OTHER_CARDS = 170  # An AIA header has about 190.
HOLES = (-0.3, 0.3, 0.22), (0.1, -0.95, 0.3), (0.5, -0.2, 0.08)  # West, north and radius, in solar radii.


def cpu_seconds(*jobs, repeats=3):
    """The least CPU time of each job. Jobs take turns."""
    best = [float("inf")] * len(jobs)
    for _ in range(repeats):
        for index, job in enumerate(jobs):
            start = time.process_time()
            job()
            best[index] = min(best[index], time.process_time() - start)
    return best


def disk(number):
    """Counts like AIA's, with a mottled quiet Sun, three ragged holes and photon noise; and a header."""
    random = np.random.default_rng(number)
    y, x = np.ogrid[-1.27 : 1.27 : SIZE // 4 * 1j, -1.27 : 1.27 : SIZE // 4 * 1j]
    mottle = ndimage.gaussian_filter(random.normal(size=(y.size, x.size)), 6)
    mottle /= mottle.std()
    beyond_edge = np.min([np.hypot(x - west, y - north) - size for west, north, size in HOLES], axis=0)
    darkening = 0.2 + 0.8 / (1 + np.exp(-(beyond_edge / 0.01 + 2 * mottle).clip(-20, 20)))
    radius = np.hypot(x, y)
    surface = 120 * (1 + radius**6) * darkening * np.exp(0.25 * mottle)
    level = np.where(radius < 1, surface, 300 * np.exp((1 - radius) / 0.07))
    counts = random.poisson(ndimage.zoom(level, 4, order=1)).astype(np.int16)
    header = {"TELESCOP": "SDO/AIA", "WAVELNTH": 193, "DATE-OBS": str(START + np.timedelta64(number, "h"))}
    for axis, kind in (("1", "HPLN-TAN"), ("2", "HPLT-TAN")):
        header |= {"CTYPE" + axis: kind, "CRPIX" + axis: (SIZE + 1) / 2, "CDELT" + axis: 2468 / SIZE}
    return counts, header | {f"OTHER{card}": 0.5 for card in range(OTHER_CARDS)}


def write_rice(path, counts, header):
    fits.HDUList([fits.PrimaryHDU(), fits.CompImageHDU(counts, fits.Header(header))]).writeto(path)
    return path


def write_jpeg2000(path, counts, header):
    """As Helioviewer does: logarithmic greys at half a bit for each pixel, with the header as XML."""
    greys = (45 * np.log(counts.clip(5) / 5)).astype(np.uint8)
    Image.fromarray(greys[::-1]).save(path, irreversible=True, quality_layers=[16])
    xml = "".join(f"<{key}>{value}</{key}>" for key, value in header.items()).encode()
    with path.open("ab") as file:
        file.write(struct.pack(">I4s", len(xml) + 8, b"xml ") + xml)
    return path


def read_with_pillow(path):
    with Image.open(path) as picture:
        picture.load()


def large_images(name, paths, library, read):
    def track():
        kt.track_holes(paths, detect=True, output=paths[0].with_suffix(".sqlite"), overwrite=True)

    track()
    theirs, ours = cpu_seconds(lambda: [read(path) for path in paths], track, repeats=2)
    report(f"{SIZE}² {name} images to a catalogue × reading them with {library}", ours / theirs, at_most=0.6)
    thinned = kt.detect_holes(paths) == 1
    with patch.object(loading, "ROWS_IN_A_CELL", SIZE):
        full = kt.detect_holes(paths) == 1
    overlaps = (thinned & full).sum(("lat", "lon")) / (thinned | full).sum(("lat", "lon"))
    report("  the least IoU with the masks from every pixel", float(overlaps.min()), at_least=0.98)


def folder_of_netcdf(folder):
    paths = [folder / f"{index}.nc" for index in range(300)]
    for path, one in zip(paths, repeated(two_hourly_maps()["mask"], len(paths)), strict=True):
        one.expand_dims("time").to_netcdf(path, engine="h5netcdf")
    ours, theirs = cpu_seconds(
        lambda: [batch.load().fill for batch in open_series(paths, ReadSettings()).batches()],
        lambda: [xr.load_dataarray(path, engine="h5netcdf").shape for path in paths],
        repeats=2,
    )
    report("loading 300 netCDF files × loading them with xarray", ours / theirs)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder, rice, jpeg = Path(name), [], []
        for number in range(IMAGES):
            counts, header = disk(number)
            rice.append(write_rice(folder / f"{number}.fits", counts, header))
            jpeg.append(write_jpeg2000(folder / f"{number}.jp2", counts, header))
        large_images("Rice", rice, "Astropy", lambda path: fits.getdata(path).shape)
        large_images("JPEG 2000", jpeg, "Pillow", read_with_pillow)
        folder_of_netcdf(folder)
