"""Holes on SunPy maps, checked against SunPy's own way from pixels to the Sun."""

import numpy as np
import pytest
import sunpy.map
from astropy import units as u
from astropy.coordinates import SkyCoord
from matplotlib import pyplot as plt
from matplotlib.figure import Figure
from sunpy.coordinates import HeliographicCarrington, get_earth

import keeptrack as kt
from keeptrack.holes.sphere.projection import cosine_between
from keeptrack.report.holes_plot import plot_on_map
from tests.holes.readers import builders
from tests.holes.scenes import caps, stack
from tests.report.hole_scenes import id_at

TIME = "2020-01-01T03:00:00"
HOLES = {"seam": (10, 0, 12), "far": (-20, 180, 12), "limb": (0, 90, 15), "cap": (90, 0, 20)}


@pytest.fixture(scope="module")
def catalogue():
    return kt.track_holes(stack([caps(*HOLES.values())] * 2))


def disk(lon, lat, time=TIME, roll=0):
    observer = SkyCoord(
        lon * u.deg, lat * u.deg, 1 * u.au, frame="heliographic_carrington", obstime=time, observer="self"
    )
    centre = SkyCoord(0 * u.deg, 0 * u.deg, frame="helioprojective", obstime=time, observer=observer)
    scale = [11, 11] * u.arcsec / u.pix
    header = sunpy.map.make_fitswcs_header((200, 200), centre, scale=scale, rotation_angle=roll * u.deg)
    return sunpy.map.Map(np.zeros((200, 200)), header)


def flat(centre, projection):
    where = {"frame": "carrington", "projection_code": projection, "map_center_longitude": centre * u.deg}
    header = sunpy.map.make_heliographic_header(TIME, get_earth(TIME), (90, 180), **where)
    return sunpy.map.Map(np.zeros((90, 180)), header)


def drawn(catalogue, image, **options):
    return plot_on_map(catalogue, image, ax=Figure().add_subplot(projection=image), **options)


def degrees_from(hole, image, pixels):
    frame = HeliographicCarrington(observer=image.observer_coordinate, obstime=image.date)
    points = image.wcs.pixel_to_world(*np.transpose(pixels)).transform_to(frame)
    return np.degrees(np.arccos(cosine_between(*hole[:2], points.lat.deg, points.lon.deg)))


@pytest.mark.parametrize(
    ("image", "shown"),
    [
        (lambda: disk(0, 5), "seam limb cap"),
        (lambda: disk(200, -40, roll=30), "far"),
        (lambda: disk(0, 5).submap([70, 70] * u.pix, top_right=[130, 140] * u.pix), "seam"),
        (lambda: flat(180, "CAR"), "seam far limb cap"),
        (lambda: flat(0, "CEA"), "seam far limb cap"),
    ],
    ids=["disk", "rolled and from behind", "cut-out", "Carrington", "sine latitude"],
)
def test_outlines_and_ids_lie_on_the_holes_that_the_observer_sees(catalogue, image, shown):
    image = image()
    ax = drawn(catalogue, image)
    ax.figure.draw_without_rendering()
    holes = {str(id_at(catalogue, *HOLES[name][:2])): HOLES[name] for name in shown.split()}
    assert {line.get_label() for line in ax.lines} == set(holes) == {t.get_text() for t in ax.texts[:-1]}
    for line in ax.lines:
        hole, points = holes[line.get_label()], line.get_xydata()
        assert np.nanmax(np.abs(np.diff(points[:, 0]))) < 10  # No line runs back across the map.
        distances = degrees_from(hole, image, points[np.isfinite(points[:, 0])])
        assert np.nanmax(np.abs(distances - hole[2])) < 2
    for text in ax.texts[:-1]:
        assert degrees_from(holes[text.get_text()], image, text.xy) < holes[text.get_text()][2]
    assert len(ax.images) == 1
    assert ax.get_xlim() == (-0.5, image.data.shape[1] - 0.5)


def rolled_eit(folder):
    image = sunpy.map.Map(builders.eit(folder / "eit.fits", roll=180.0))
    return image, builders.disk_mask(builders.disk_header(CROTA2=-180.0)) > 0


def mdi_chart(_):
    values, header = builders.jsoc_map("SOHO/MDI")
    return sunpy.map.Map(values, header | {"INSTRUME": "MDI", "CONTENT": "Synoptic Chart"}), values > 0


def adapt_chart(_):
    values, header = builders.adapt_map(199.0)
    return sunpy.map.Map(values[0], header), values[0] > 0


@pytest.mark.filterwarnings("ignore::sunpy.util.exceptions.SunpyWarning")  # Of these very headers.
@pytest.mark.parametrize("own_axes", [False, True])
@pytest.mark.parametrize("build", [rolled_eit, mdi_chart, adapt_chart])
def test_holes_lie_on_their_pixels_under_a_header_that_the_readers_repair(tmp_path, build, own_axes):
    image, holes = build(tmp_path)
    maps = stack([builders.scene(builders.LAT, builders.LON)])
    catalogue = kt.track_holes(maps.assign_coords(time=[np.datetime64(builders.TIME, "ns")]))
    ax = drawn(catalogue, image) if own_axes else plot_on_map(catalogue, image)
    plt.close(ax.figure)
    np.testing.assert_array_equal(ax.images[0].get_array(), image.data)
    x, y = np.concatenate([line.get_xydata() for line in ax.lines]).T
    rows, columns = np.nonzero(holes)
    distances = np.hypot(x[:, None] - columns, y[:, None] - rows)[np.isfinite(x)]
    assert len(ax.lines) == 2
    assert distances.min(axis=1).max() < 2.5


def test_an_image_of_another_date_needs_a_time(catalogue):
    later = disk(0, 0, "2020-03-01")
    with pytest.raises(kt.InputError, match="no map near 2020-03-01"):
        drawn(catalogue, later)
    assert drawn(catalogue, later, time="2020-01-02").texts[-1].get_text() == "Holes of 2020-01-02 00:00 UTC"


def test_a_map_with_no_hole_in_sight_and_a_file_name():
    behind = kt.track_holes(stack([caps(HOLES["far"])]))
    assert len(drawn(behind, disk(0, 0)).lines) == 0
    with pytest.raises(kt.InputError, match=r"sunpy\.map\.Map"):
        plot_on_map(behind, "image.fits")
