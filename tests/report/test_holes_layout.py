import json
import re

import numpy as np
import pytest
import xarray as xr

import keeptrack as kt
from benchmarks.report import specks
from keeptrack.holes.sphere.regrid import nearest
from keeptrack.report.holes import page as holes
from keeptrack.report.holes.layout import lineage as holes_lineage
from keeptrack.report.holes.layout.colours import hole_colours
from keeptrack.report.holes.layout.labels import labels_of
from keeptrack.report.holes.layout.lineage import lineage_of
from keeptrack.report.holes.layout.strips import UNOBSERVED, Strips
from keeptrack.report.holes.layout.window import Window
from keeptrack.report.holes.page import film as holes_film
from keeptrack.report.holes_gif import write_gif
from keeptrack.report.page import embedded_json
from tests.holes.scenes import LAT, LON, cap, caps, restless, stack, times_at
from tests.report.hole_scenes import brightness, drifting, passing_behind

FIRST = np.array([0])
GRIDS = {
    "even": (LAT, LON),
    "reversed": (LAT[::-1], LON[::-1] - 180),
    "sine": (np.degrees(np.arcsin(np.linspace(-1, 1, 80))), np.linspace(0, 360, 201)),
    "part across the seam": (np.arange(-10.0, 60), np.arange(-60.0, 50)),
    "fine": (np.linspace(-89.9, 89.9, 900), np.arange(1800) / 5),
}


def label_places(window):
    labels = labels_of(window.strips(FIRST))
    return sorted(zip(window.layout.lon[labels["column"]], window.layout.lat[labels["row"]], strict=True))


@pytest.mark.parametrize("grid", [name for name in GRIDS if name != "fine"])
def test_strips_paint_what_plain_sampling_of_the_labels_gives(grid):
    maps = restless(1, 5, *GRIDS[grid])
    catalogue = kt.track_holes(maps.where(abs(maps["lon"] % 360 - 20) > 10))
    window, some = Window(catalogue.during(catalogue.times[1])), np.array([0, 1, 3])
    ids = catalogue.labels().where(catalogue.observed(), UNOBSERVED).values[1 + some].astype(float)
    strips = window.strips(some)
    pictures = strips.painted()
    np.testing.assert_array_equal(pictures, nearest(ids, catalogue.layout, window.layout))
    labels = labels_of(strips)
    assert (pictures[labels["picture"], labels["row"], labels["column"]] == labels["id"]).all()


def test_contacts_are_the_holes_that_share_a_side():
    random = np.random.default_rng(0)
    picture = np.pad(random.integers(1, 200, (12, 9)) * (random.random((12, 9)) < 0.6), 1).repeat(3, axis=1)
    picture[::2] = np.roll(picture[::2], 1, axis=1)
    sides = [(picture[1:], picture[:-1]), (picture[:, 1:], picture[:, :-1])]
    pairs = [frozenset(pair) for one, other in sides for pair in zip(one.flat, other.flat, strict=True)]
    expected = {pair for pair in pairs if len(pair) == 2 and 0 not in pair}
    assert set(map(frozenset, Strips.of_picture(picture).contacts())) == expected


@pytest.mark.parametrize("grid", GRIDS)
def test_a_hole_is_drawn_and_labelled_where_it_is_on_any_grid(grid):
    lats, lons = GRIDS[grid]
    hole = np.where(lats[:, None] > 50, np.nan, cap(20, 340, 12, lats, lons))
    window = Window(kt.track_holes(stack([hole], lats=lats, lons=lons)))
    picture, drawn = window.strips(FIRST).painted()[0], (window.layout.lat, window.layout.lon)
    assert (picture[cap(20, 340, 10, *drawn)] == 1).all()
    assert (picture[~cap(20, 340, 14, *drawn)] <= 0).all()
    assert (picture[drawn[0] > 52] == UNOBSERVED).all()
    assert (picture[drawn[0] < 48] != UNOBSERVED).all()
    assert label_places(window) == [pytest.approx((340, 20), abs=2.5)]
    assert window.coarser_than_grid == (grid == "fine")


def test_a_ring_is_labelled_on_itself_and_a_hole_across_the_seam_on_both_sides():
    window = Window(kt.track_holes(stack([(cap(0, 180, 30) & ~cap(0, 180, 20)) | cap(0, 0, 15)])))
    places = label_places(window)
    assert [round(lon / 180) for lon, _ in places] == [0, 1, 2]
    assert 20 < np.hypot(places[1][0] - 180, places[1][1]) < 31


def test_neighbours_differ_in_colour():
    # Rows of six would put equal colours above each other if colours went by ID.
    places = [(lat, lon) for lat in (-20, 0, 20) for lon in range(100, 220, 20)]
    catalogue = kt.track_holes(stack([caps(*[(*place, 4) for place in places])]))
    regions = catalogue.regions
    colours, at = regions["id"].map(hole_colours(catalogue)).to_numpy(), regions[["lat", "lon"]].to_numpy()
    apart = np.linalg.norm(at - at[:, None], axis=2)
    assert len(regions) == 18
    assert not (colours == colours[:, None])[(apart > 0) & (apart < 25)].any()


def test_hidden_spells_lie_between_the_seen_ones_in_any_time_range():
    catalogue = passing_behind()
    chart = lineage_of(catalogue)
    (hidden,), (before, after) = chart.hidden.itertuples(), chart.spells.itertuples()
    assert (hidden.start, hidden.end) == (before.end + np.timedelta64(1, "D"), after.start)
    middle = times_at(14)
    assert lineage_of(catalogue.during(middle)).hidden.values.tolist() == [[1, middle, hidden.end]]
    assert lineage_of(catalogue.during(None, middle)).hidden.values.tolist() == [[1, hidden.start, middle]]


def test_a_hole_is_not_drawn_as_seen_through_an_outage():
    days = [0, 1, 2, 4, 5, 20, 21]
    spells = lineage_of(kt.track_holes(stack([caps((0, 100, 20))] * len(days), days))).spells
    np.testing.assert_array_equal(spells[["start", "end"]], times_at([[0, 5], [20, 21]]))


def test_holes_that_share_a_row_never_overlap():
    chart = lineage_of(kt.track_holes(specks(30)))
    assert chart.tracks["row"].nunique() < len(chart.tracks)
    for _, row in chart.tracks.sort_values("first_seen").groupby("row"):
        assert (row["first_seen"].values[1:] > row["last_seen"].values[:-1]).all()


def test_a_thinned_page_keeps_the_ends_and_says_what_it_left_out(tmp_path, monkeypatch):
    monkeypatch.setattr(holes_film, "MAX_MAPS", 5)
    monkeypatch.setattr(holes, "MAX_POINTS", 10)
    monkeypatch.setattr(holes_lineage, "MAX_SPELLS", 2)
    seen = [day % 4 != 1 and day not in (22, 23) for day in range(40)]
    catalogue = kt.track_holes(stack([caps(*[(0, 100, 10)] * there) for there in seen]))
    holes.write_holes_report(catalogue, tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    data = json.loads(re.search('<script id="data".*?>(.*?)</script>', page)[1])
    assert data["maps"]["map"] == [0, 10, 20, 29, 39]
    days = {(time - data["span"][0]) / 86_400e3 for time in data["points"]["time"]}
    assert {0, 20, 24, 39} < days < set(np.flatnonzero(seen))
    for note in ("5 of the 40 maps", f"{len(days)} of 28 sightings", "absences of one map."):
        assert note in page


def test_maps_keep_to_their_bytes_when_the_trial_maps_mislead(monkeypatch):
    monkeypatch.setattr(holes_film, "MAX_BYTES", 20_000)
    monkeypatch.setattr(holes_film, "_TRIAL_MAPS", 2)
    maps = restless(2, frames=20)
    maps[[0, -1]] = False
    film = holes_film.film_of(Window(kt.track_holes(maps)), None)
    assert 2 < len(film.maps) < 20
    assert len(embedded_json(film.data())) <= 20_000


def test_euv_of_other_dates_is_refused_and_nothing_is_written(tmp_path):
    later = brightness(drifting()).assign_coords(time=times_at(range(100, 106)))
    with pytest.raises(kt.InputError, match="none is within 24 hours"):
        holes.write_holes_report(kt.track_holes(drifting()), tmp_path / "page.html", euv=later)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("write", [holes.write_holes_report, write_gif])
@pytest.mark.parametrize("given_as", ["file", "folder", "pattern", "list", "iterator", "array"])
def test_no_writer_replaces_the_catalogue_or_an_euv_file(tmp_path, write, given_as):
    catalogue = kt.track_holes(drifting(), output=tmp_path / "run.sqlite")
    (folder := tmp_path / "euv").mkdir()
    brightness(drifting()).to_netcdf(image := folder / "euv.nc")
    (listing := tmp_path / "list.csv").write_text("file\neuv/euv.nc\n")
    (link := tmp_path / "link.html").symlink_to(image)
    ways = {"file": [image], "folder": folder, "pattern": f"{folder}/*.nc", "list": listing}
    ways["array"] = xr.load_dataarray(image)
    before = image.read_bytes(), catalogue.path.read_bytes()
    for output in (catalogue.path, image, link):
        ways["iterator"] = folder.glob("*.nc")
        with pytest.raises(kt.InputError, match="is an input too"):
            write(catalogue, output, euv=ways[given_as], overwrite=True)
    assert (image.read_bytes(), catalogue.path.read_bytes()) == before
