import json
import re

import numpy as np
import pytest

import keeptrack as kt
from benchmarks.report import specks
from keeptrack.report.holes import film as holes_film
from keeptrack.report.holes import lineage as holes_lineage
from keeptrack.report.holes import page as holes
from keeptrack.report.holes.colours import hole_colours
from keeptrack.report.holes.lineage import lineage_of
from keeptrack.report.holes.maps import UNOBSERVED, Window
from keeptrack.report.page import embedded_json
from tests.holes.scenes import LAT, LON, cap, caps, restless, stack, times_at
from tests.report.hole_scenes import brightness, drifting, passing_behind

GRIDS = {
    "even": (LAT, LON),
    "reversed": (LAT[::-1], LON[::-1] - 180),
    "sine": (np.degrees(np.arcsin(np.linspace(-1, 1, 80))), np.linspace(0, 360, 201)),
    "part across the seam": (np.arange(-10.0, 60), np.arange(-60.0, 50)),
    "fine": (np.linspace(-89.9, 89.9, 900), np.arange(1800) / 5),
}


@pytest.mark.parametrize("grid", GRIDS)
def test_a_hole_is_drawn_and_labelled_where_it_is_on_any_grid(grid):
    lats, lons = GRIDS[grid]
    hole = np.where(lats[:, None] > 50, np.nan, cap(20, 340, 12, lats, lons))
    window = Window(kt.track_holes(stack([hole], lats=lats, lons=lons)))
    picture, drawn = window.picture(0), (window.layout.lat, window.layout.lon)
    assert (picture[cap(20, 340, 10, *drawn)] == 1).all()
    assert (picture[~cap(20, 340, 14, *drawn)] <= 0).all()
    assert (picture[drawn[0] > 52] == UNOBSERVED).all()
    assert (picture[drawn[0] < 48] != UNOBSERVED).all()
    (label,) = window.labels(picture)
    assert label[:3] == pytest.approx((1, 340, 20), abs=2)
    assert window.coarser_than_grid == (grid == "fine")


def test_a_ring_is_labelled_on_itself_and_a_hole_across_the_seam_on_both_sides():
    window = Window(kt.track_holes(stack([(cap(0, 180, 30) & ~cap(0, 180, 20)) | cap(0, 0, 15)])))
    places = sorted((label.lon, label.lat) for label in window.labels(window.picture(0)))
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
    lineage = lineage_of(catalogue)
    (hidden,), (before, after) = lineage.hidden.itertuples(), lineage.spells.itertuples()
    assert (hidden.start, hidden.end) == (before.end + np.timedelta64(1, "D"), after.start)
    middle = times_at(14)
    assert lineage_of(catalogue.during(middle)).hidden.values.tolist() == [[1, middle, hidden.end]]
    assert lineage_of(catalogue.during(None, middle)).hidden.values.tolist() == [[1, hidden.start, middle]]


def test_holes_that_share_a_row_never_overlap():
    lineage = lineage_of(kt.track_holes(specks(30)))
    assert lineage.tracks["row"].nunique() < len(lineage.tracks)
    for _, row in lineage.tracks.sort_values("first_seen").groupby("row"):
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
    assert [map["index"] for map in data["maps"]] == [0, 10, 20, 29, 39]
    days = {(time - data["span"][0]) / 86_400e3 for time in data["points"]["time"]}
    assert {0, 20, 24, 39} < days < set(np.flatnonzero(seen))
    for note in ("5 of the 40 maps", f"{len(days)} of 28 sightings", "absences of up to 1 map."):
        assert note in page


def test_maps_keep_to_their_bytes_when_the_trial_maps_mislead(monkeypatch):
    monkeypatch.setattr(holes_film, "MAX_BYTES", 20_000)
    monkeypatch.setattr(holes_film, "_TRIAL_MAPS", 2)
    maps = restless(2, frames=20)
    maps[[0, -1]] = False
    film = holes_film.film_of(Window(kt.track_holes(maps)), None)
    assert 2 < len(film["maps"]) < 20
    assert len(embedded_json(film)) <= 20_000


def test_euv_of_other_dates_is_refused_and_nothing_is_written(tmp_path):
    later = brightness(drifting()).assign_coords(time=times_at(range(100, 106)))
    with pytest.raises(kt.InputError, match="none is within 24 hours"):
        holes.write_holes_report(kt.track_holes(drifting()), tmp_path / "page.html", euv=later)
    assert not list(tmp_path.iterdir())
