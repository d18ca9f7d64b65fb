"""Files as other programs write them."""

import numpy as np
import pytest
import sunpy.map
from astropy.io import fits
from sunpy.coordinates import sun

import keeptrack as kt
from tests.holes.readers import builders as b

NOWHERE = b.without(b.disk_header(), "HGLN_OBS", "HGLT_OBS", "DSUN_OBS")
AREAS_SR = [2 * np.pi * (1 - np.cos(np.radians(radius))) for radius in (16, 11)]


def areas_sr(catalogue):
    return sorted(catalogue.regions.area_sr, reverse=True)


def thematic(path, hole=6, names=None, quiet=7):
    """As NOAA's annotation tool writes it: with neither the instrument nor its longitude."""
    lat, lon, mu = b.surface_under(b.disk_header())
    classes = np.select([np.isnan(mu), b.scene(lat, lon), b.cap(lat, lon, -10, 0, 8)], [1, hole, 4], quiet)
    earth = {"SOLAR_B0": sun.B0(b.TIME).deg, "DSUN_OBS": sun.earth_distance(b.TIME).to_value("m")}
    b.write_fits(path, classes.astype("u1"), NOWHERE | earth | {"YAW_FLIP": 0})
    names = names or {1: "outer_space", 4: "filament", hole: "coronal_hole", 7: "quiet_sun"}
    numbers = fits.Column("Thematic Map Value", "B", array=list(names))
    table = fits.BinTableHDU.from_columns(
        [numbers, fits.Column("Feature Name", "22A", array=[*names.values()])]
    )
    fits.append(path, table.data, table.header)
    return path


@pytest.mark.parametrize(("hole", "quiet"), [(6, 7), (2, 7), (6, 0)])
def test_a_thematic_maps_own_table_names_its_class_of_holes(tmp_path, hole, quiet):
    catalogue = kt.track_holes(thematic(tmp_path / "annotated.fits", hole, quiet=quiet))
    assert areas_sr(catalogue) == pytest.approx(AREAS_SR, rel=0.03)
    assert (catalogue.observed().mean() > 0.3) == bool(quiet)


def test_a_thematic_map_without_its_table_has_suvis_class(tmp_path):
    given = sunpy.map.Map(*fits.getdata(thematic(tmp_path / "annotated.fits"), header=True))
    assert areas_sr(kt.track_holes(given)) == pytest.approx(AREAS_SR, rel=0.03)


def test_a_table_without_holes_leaves_the_choice_to_the_user(tmp_path):
    path = thematic(tmp_path / "annotated.fits", names={4: "filament", 6: "dark"})
    with pytest.raises(kt.InputError, match=r"4 filament, 6 dark\. Choose with --values class:N"):
        kt.track_holes(path)
    assert len(kt.track_holes(path, values="class:6").tracks) == 2


@pytest.mark.parametrize("settings", [{}, {"values": "mask"}])
def test_a_mask_that_was_made_of_a_thematic_map_is_a_mask(tmp_path, settings):
    path = b.write_fits(tmp_path / "thmap.fits", b.disk_mask(b.disk_header()).astype("u1"), b.disk_header())
    catalogue = kt.track_holes(path, **settings)
    assert len(catalogue.tracks) == 2
    assert catalogue.observed().mean() > 0.3


@pytest.mark.parametrize("origin", ["SDO/JSOC-SDP", "NOAA GOES-16", "Big Bear Solar Observatory", "SOHO"])
def test_an_observatory_may_be_named_in_origin_alone(tmp_path, origin):
    mask = b.disk_mask(b.disk_header()).astype("f4")
    found = kt.read_maps(b.write_fits(tmp_path / "a.fits", mask, NOWHERE | {"ORIGIN": origin}))
    assert b.mismatch(found[0]) < 0.07


def test_a_stated_place_wins_over_the_origin(tmp_path):
    header = b.disk_header(ORIGIN="SDO/JSOC-SDP", HGLN_OBS=30.0)
    found = kt.read_maps(b.write_fits(tmp_path / "a.fits", b.disk_mask(header).astype("f4"), header))
    assert b.mismatch(found[0]) < 0.07


@pytest.mark.parametrize(
    "stated",
    [
        {"ORIGIN": "STEREO Science Center"},
        {"ORIGIN": "Our institute"},
        {"SOLAR_B0": 3.0, "DSUN_OBS": 1.477e11},
    ],
)
def test_an_unknown_place_is_still_refused(tmp_path, stated):
    with pytest.raises(kt.InputError, match="where it was taken from"):
        kt.read_maps(b.write_fits(tmp_path / "a.fits", np.zeros((192, 192)), NOWHERE | stated))


@pytest.mark.parametrize("values", ["class:3,6", "Class 6, 3", "class:3,class:6"])
def test_holes_may_have_several_classes(tmp_path, values):
    lat = b.LAT[:, None]
    classes = np.select([b.cap(lat, b.LON, 25, 5, 16), b.cap(lat, b.LON, -30, 45, 11), lat > 0], [3, 6, 4], 7)
    path = b.write_fits(
        tmp_path / "a.fits", classes.astype("u1"), {"CTYPE1": "Longitude", "DATE_OBS": b.TIME}
    )
    with pytest.raises(kt.InputError, match="--lat-range and --lon-range"):
        kt.track_holes(path, values=values)
    catalogue = kt.track_holes(path, values=values, lat_range="-90,90", lon_range="0,360")
    assert areas_sr(catalogue) == pytest.approx(AREAS_SR, rel=0.03)


def test_a_jpx_movie_is_refused_by_name(tmp_path):
    frame = b.helioviewer(tmp_path / "frame.jp2").read_bytes()
    (tmp_path / "frame.jp2").unlink()
    (tmp_path / "movie.jpx").write_bytes(frame + frame[frame.index(b"jp2c") - 4 :])
    for given in (tmp_path / "movie.jpx", tmp_path):
        with pytest.raises(kt.InputError, match="JPX movie"):
            kt.read_maps(given)


@pytest.mark.parametrize("build", [b.gong_map, b.jsoc_map, b.adapt_map])
def test_open_field_under_a_magnetograms_header_keeps_its_signs(tmp_path, build):
    field, header = build()
    signs = np.sign(field) * np.sign(np.arange(90) - 44.5)[:, None]
    regions = kt.track_holes(b.write_fits(tmp_path / "open.fits", signs, header)).regions
    assert regions.sort_values("lat").polarity.tolist() == [-1, 1]
    with pytest.raises(kt.InputError, match="--values signed"):
        kt.track_holes(b.write_fits(tmp_path / "field.fits", 3.5 * signs, header))


def test_hipfts_list_finds_its_maps_in_their_folder(tmp_path):
    (tmp_path / "output_maps").mkdir()
    lines = ["IDX TIME FILENAME UTC(sec) UTC"]
    for hour, gauss in enumerate([5, 6]):
        b.hipft(tmp_path / "output_maps" / f"brmap_{hour}.h5", np.full((1, 91, 181), gauss, "f4"))
        lines.append(f"{hour} {hour}.0E+00 brmap_{hour}.h5 1297751400.000 2011-02-15T0{6 + hour}:30:00.000")
    (tmp_path / "list_utc.out").write_text("\n".join(lines))
    assert kt.read_maps(tmp_path / "list_utc.out").mean(("lat", "lon")).values.tolist() == [5, 6]
    (tmp_path / "list.out").write_text("\n".join(line.rsplit(maxsplit=2)[0] for line in lines))
    with pytest.raises(kt.InputError, match="list in UTC"):
        kt.read_maps(tmp_path / "list.out")


def pycatch(folder, name, hole, part=np.s_[0:, 0:], **changes):
    header = b.disk_header(TELESCOP="SDO/AIA", PYCATCH="0.2.1", **changes)
    levels = 5 * b.cap(*b.surface_under(header)[:2], *hole).astype("f4")
    header |= {"CRPIX1": 96.5 - part[1].start, "CRPIX2": 96.5 - part[0].start}
    return b.write_fits(folder / f"{name}.fits", levels[part], header)


@pytest.mark.parametrize("part", [np.s_[0:, 0:], np.s_[40:90, 95:150]], ids=["whole", "cut out"])
def test_pycatchs_holes_of_one_time_make_one_map_at_once_or_one_by_one(tmp_path, part):
    paths = [pycatch(tmp_path, 0, (25, 5, 16)), pycatch(tmp_path, 1, (-30, 45, 11), part)]
    together = kt.track_holes(paths)
    assert areas_sr(together) == pytest.approx(AREAS_SR, rel=0.03)
    for path in paths:
        one_by_one = kt.track_holes(path, output=tmp_path / "run.sqlite")
    assert (len(one_by_one), areas_sr(one_by_one)) == (1, areas_sr(together))


def test_pycatchs_holes_of_two_times_make_two_maps(tmp_path):
    pycatch(tmp_path, 0, (25, 5, 16))
    pycatch(tmp_path, 1, (25, 5, 15), **{"DATE-OBS": "2011-02-15T06:35:00"})
    assert len(kt.read_maps(tmp_path)) == 2


def test_a_name_may_hold_a_newline(tmp_path):
    for name, one in zip(("a.nc", "b\nc.nc"), b.cube(2), strict=True):
        b.netcdf(tmp_path / name, one)
    assert len(kt.read_maps(tmp_path)) == len(kt.read_maps(tmp_path / "*.nc")) == 2


@pytest.mark.parametrize(
    "write", [b.wsa, lambda path: b.write_fits(path, np.sign(b.gong_map()[0]), b.gong_map()[1])]
)
def test_labels_of_a_map_that_starts_anywhere_run_from_0_to_360(tmp_path, write):
    labels = kt.track_holes(write(tmp_path / "map.fits")).labels().isel(time=-1)
    assert (np.diff(labels.lon) > 0).all()
    assert b.mismatch(labels) == 0


def mdi():
    values, header = b.jsoc_map("SOHO/MDI", left=0)
    return values, header | {"CDELT2": 2.5 / 90, "CUNIT1": "deg", "CUNIT2": "deg"}


@pytest.mark.filterwarnings("ignore::sunpy.util.exceptions.SunpyWarning")
@pytest.mark.parametrize(
    "build",
    [
        lambda: (
            b.disk_mask(b.disk_header(CROTA2=180.0)),
            b.eit_header(180.0) | {"CUNIT1": "arcsec", "CUNIT2": "arcsec"},
        ),
        lambda: (b.adapt_map(199.0)[0][0], b.adapt_map(199.0)[1]),
        lambda: (b.gong_map()[0], b.gong_map()[1] | {"CUNIT1": "deg", "CUNIT2": "deg"}),
        mdi,
    ],
    ids=["EIT rolled", "ADAPT", "GONG", "MDI"],
)
def test_labels_lie_on_the_holes_under_a_header_that_needs_repair(build):
    values, header = build()
    catalogue = kt.track_holes(b.cube(1, np.arange(-89.75, 90, 0.5), np.arange(0.25, 360, 0.5)))
    labels = catalogue.labels(like=sunpy.map.Map(values.astype("f4"), header))
    assert ((labels.data > 0) != (values > 0)).sum() < 0.06 * (values > 0).sum()
