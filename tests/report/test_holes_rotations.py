"""The two figures of many rotations."""

import numpy as np
import pytest
from matplotlib import dates
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import keeptrack as kt
from keeptrack.holes.regions.looks import look_weight
from keeptrack.holes.sphere import sun
from keeptrack.report.holes.figures.rotations import GRID, synoptic_maps
from keeptrack.report.holes_plot import plot_latitudes, plot_longitudes
from tests.holes.scenes import LAT, LON, START, cap, caps, from_earth, stack
from tests.report.hole_scenes import id_at, magnetic

FIRST = 2226
UNSEEN = "#dcd7c9"


def days_at(rotations):
    """From the scenes' start to so many rotations after that of `FIRST`."""
    return sun.days_of_rotation(FIRST + np.asarray(rotations, float)) - sun.to_days(START)


def synoptic(frames, rotations=None):
    return stack(frames, days_at(0.5 + np.array(rotations or range(len(frames)))))


def drawn(plot, catalogue, **options):
    ax = plot(catalogue, Figure().add_subplot(), **options)
    ax.figure.draw_without_rendering()
    return ax


def colour_at(ax, x, y):
    (image,) = ax.images
    left, right, bottom, top = image.get_extent()
    pixels = image.get_array()[:: 1 if image.origin == "lower" else -1]
    return pixels[
        int(len(pixels) * (y - bottom) / (top - bottom)), int(pixels.shape[1] * (x - left) / (right - left))
    ]


def hue(colour):
    red, _, blue = colour
    if to_hex(colour) in ("#ffffff", UNSEEN):
        return to_hex(colour)
    return "grey" if red == pytest.approx(blue) else "red" if red > blue else "blue"


def test_latitudes_show_each_polarity_where_and_when_it_was_and_gaps_as_gaps():
    frames = [caps((40, 100, 15)), caps((40, 100, 15), (-50, 200, 15)), caps((-50, 200, 15))]
    ax = drawn(plot_latitudes, magnetic(synoptic(frames, [0, 1, 3])))
    times = dates.date2num(sun.from_days(sun.days_of_rotation(FIRST + 0.5 + np.arange(4))))
    assert [hue(colour_at(ax, time, 40)) for time in times] == ["red", "red", UNSEEN, "#ffffff"]
    assert [hue(colour_at(ax, time, -50)) for time in times] == ["#ffffff", "blue", UNSEEN, "blue"]


@pytest.mark.parametrize("count", [4, 40], ids=["as maps", "as means"])
def test_longitudes_show_a_drift_down_the_stack(count):
    catalogue = kt.track_holes(synoptic([caps((20, 60 + 6 * turn, 8), (70, 20, 8)) for turn in range(count)]))
    ax = drawn(plot_longitudes, catalogue)
    assert ax.get_ylim() == (FIRST + count - 0.5, FIRST - 0.5)
    last, moved = FIRST + count - 1, 60 + 6 * (count - 1)
    hues = [hue(colour_at(ax, lon, rotation - 0.25)) for rotation in (FIRST, last) for lon in (60, moved, 20)]
    assert hues == ["grey", "#ffffff", "#ffffff", "#ffffff", "grey", "#ffffff"]
    if count == 4:
        assert hue(colour_at(ax, 60, FIRST + 0.25)) == "#ffffff"
        assert [text.get_text() for text in ax.texts] == [str(id_at(catalogue, 20, moved))] * 4
        x, y = ax.texts[0].xy
        assert 68 < x < 85
        assert y == pytest.approx(FIRST - 0.25, abs=0.05, rel=0)


def test_holes_that_hide_towards_the_limb_keep_their_area():
    days, hole = days_at(np.arange(0.01, 1, 1 / 27)), caps((10, 180, 25))
    random, frames = np.random.default_rng(0), []
    for day in days + sun.to_days(START):
        earth = np.array([[sun.earth_lat(day), sun.earth_lon(day)]])
        frames.append(hole & (random.random(hole.shape) < look_weight(earth, LAT[:, None], LON)))
    maps = from_earth(stack(frames, days), 80)
    (share,) = synoptic_maps(kt.track_holes(maps)).shares.sum(axis=1)
    assert share[hole].mean() > 0.92 > 0.8 > maps.mean("time").values[hole].mean()


def test_a_rotation_that_was_half_seen_gives_no_share_of_longitudes():
    days = days_at(np.append(np.arange(0.01, 1, 1 / 9), 1.5))
    ax = drawn(plot_latitudes, kt.track_holes(from_earth(stack([caps((0, 180, 20))] * len(days), days))))
    times = dates.date2num(sun.from_days(sun.days_of_rotation(FIRST + np.array([0.5, 1.5]))))
    assert [hue(colour_at(ax, time, 0)) for time in times] == ["grey", UNSEEN]


def test_a_glimpse_at_the_limb_is_not_drawn_as_quiet_sun():
    maps = from_earth(stack([caps()], days_at([0.5])), 84)
    (share,) = synoptic_maps(kt.track_holes(maps)).shares.sum(axis=1)
    equator = np.isfinite(share[len(GRID.lat) // 2])
    assert equator[cap(0, 180, 60)[45]].all()
    assert not equator[~cap(0, 180, 78)[45]].any()


@pytest.mark.parametrize("plot", [plot_latitudes, plot_longitudes])
@pytest.mark.parametrize(
    "maps", [stack([caps()]), stack([caps((0, 100, 15))] * 2).sel(lat=slice(-20, 40), lon=slice(60, 150))]
)
def test_slight_catalogues_can_be_drawn(plot, maps):
    ax = drawn(plot, kt.track_holes(maps))
    assert (ax.images[0].get_array().min() < 0.7) == maps.any()


@pytest.mark.parametrize("lat_range", [(40, -40), (0, 0.5), (-100, 0)])
def test_a_range_without_latitudes_is_refused(lat_range):
    with pytest.raises(kt.InputError, match="lat_range"):
        drawn(plot_longitudes, kt.track_holes(stack([caps()])), lat_range=lat_range)
