"""Draws holes.png, rotations.png, disk.png and page.png: `python docs/report_figures.py`.

The last needs Playwright, and Chromium on the PATH.
"""

import shutil
import tempfile
from pathlib import Path

import astropy.units as u
import matplotlib.pyplot as plt
import numpy as np
import sunpy.map
from astropy.coordinates import SkyCoord
from playwright.sync_api import sync_playwright
from scipy.ndimage import gaussian_filter

import keeptrack as kt
from keeptrack.holes.simulate import simulate_sun
from keeptrack.report.holes import write_holes_report
from keeptrack.report.holes_plot import plot_latitudes, plot_lineage, plot_longitudes, plot_map, plot_on_map

DOCS = Path(__file__).parent
DAY = "2015-05-12"


def map_and_lineage(catalogue):
    figure, (left, right) = plt.subplots(1, 2, figsize=(12, 3.9), width_ratios=(3, 2), layout="constrained")
    plot_map(catalogue, time=DAY, ax=left)
    plot_lineage(catalogue, ax=right)
    figure.savefig(DOCS / "holes.png", dpi=115)


def rotations():
    """Two years from Earth. Each simulated hole gets the polarity of its hemisphere."""
    maps = simulate_sun(365, cadence_days=2, view_deg=85, grid=(180, 90)).maps
    lat = maps["lat"].broadcast_like(maps["truth"]).transpose(*maps["truth"].dims)
    sign = np.sign(np.bincount(maps["truth"].values.ravel(), lat.values.ravel()))
    catalogue = kt.track_holes(maps["mask"] * sign[maps["truth"].values], values="signed")
    figure, (left, right) = plt.subplots(1, 2, figsize=(12, 4.6), layout="constrained")
    plot_latitudes(catalogue, left)
    plot_longitudes(catalogue.during("2015-04-25", "2015-10-03"), right)
    figure.savefig(DOCS / "rotations.png", dpi=110)


def disk(catalogue):
    centre = SkyCoord(0 * u.deg, 0 * u.deg, frame="helioprojective", observer="earth", obstime=DAY)
    header = sunpy.map.make_fitswcs_header((512, 512), centre, scale=[4.4, 4.4] * u.arcsec / u.pix)
    blank = sunpy.map.Map(np.zeros((512, 512)), header)
    sky = sunpy.map.all_coordinates_from_map(blank)
    radii = (np.hypot(sky.Tx, sky.Ty) / blank.rsun_obs).to_value(u.one)
    corona = np.where(radii < 1, 1 + radii**6, 2 * np.exp((1 - radii) / 0.05))
    mottling = np.exp(2 * gaussian_filter(np.random.default_rng(0).normal(size=radii.shape), 3))
    dimming = 1 - 0.8 * gaussian_filter(1.0 * (catalogue.labels(like=blank).data > 0), 1.5)
    image = sunpy.map.Map(corona * mottling * dimming, header)
    image.plot_settings.update(cmap="sdoaia193", title="A simulated image")
    plot_on_map(catalogue, image).figure.savefig(DOCS / "disk.png", dpi=75)


def wind_on_the_page(catalogue):
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        write_holes_report(catalogue, path := Path(folder, "holes.html"))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1100, "height": 900})
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        page.locator("section:has(#wind)").screenshot(path=DOCS / "page.png")


if __name__ == "__main__":
    scene = simulate_sun(120, cadence_days=0.5, view_deg=80, lineage=0.7, grid=(720, 360), start="2015-05-01")
    two_months = kt.track_holes(scene.maps["mask"])
    map_and_lineage(two_months)
    disk(two_months)
    wind_on_the_page(two_months)
    rotations()
