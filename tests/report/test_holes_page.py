import numpy as np
import pytest

import keeptrack as kt
from benchmarks.report import specks
from keeptrack.report.holes.layout import lineage as holes_lineage
from tests.holes.scenes import caps, stack
from tests.report.browsing import (
    CHARTS,
    axis_range,
    colour_at,
    listed,
    on_chart,
    on_line,
    on_map,
    picked,
    settle,
    tip_at,
    traces,
)
from tests.report.hole_scenes import (
    brightness,
    drifting,
    id_at,
    magnetic,
    parting_and_joining,
    passing_behind,
)


@pytest.fixture(scope="module")
def catalogue():
    return magnetic(drifting())


def assert_picked_everywhere(page, id):
    assert picked(page) == id
    assert page.get_attribute("#tracks tr.picked", "data-id") == str(id)
    assert page.inner_text("#ids .picked")[:-1] == str(id)
    assert page.inner_text("#reading").startswith(f"Hole {id} ")
    for chart in CHARTS:
        assert {one for trace in traces(page, chart, "picked") for one in trace["customdata"]} == {id, None}


def test_the_slider_changes_the_map(show, catalogue):
    page = show(catalogue)
    quiet = colour_at(page, -70, 20)
    assert colour_at(page, 0, 200) == quiet != colour_at(page, 10, 100)
    page.locator("input[type=range]").fill("4")
    settle(page)
    assert "Map 5 of 6" in page.inner_text("#about-map")
    assert page.inner_text("#time-shown") == "2020-01-05 00:00 UTC"
    assert colour_at(page, 0, 200) != quiet
    assert sorted(text[0] for text in page.locator("#ids button").all_inner_texts()) == ["1", "2", "3", "4"]


def test_play_runs_to_the_last_map_and_stops(show, catalogue):
    page = show(catalogue)
    page.click("#play")
    page.wait_for_selector("#about-map:has-text('Map 6 of 6')")
    page.wait_for_selector("#play:text-is('Play')")
    assert page.input_value("#time") == "5"


def test_picking_in_any_view_picks_in_all(show, catalogue):
    page = show(catalogue)
    large, southern, late = (id_at(catalogue, *place) for place in ((10, 110), (-40, 250), (0, 200)))
    page.mouse.click(*on_map(page, -40, 250))
    assert_picked_everywhere(page, southern)
    for chart, id in zip(CHARTS, [late, large, southern, large, southern], strict=True):
        page.mouse.click(*on_line(page, chart, id))
        assert_picked_everywhere(page, id)

    page.locator("#time").fill("0")
    page.click(f"#tracks tr[data-id='{late}']")
    assert_picked_everywhere(page, late)
    assert page.input_value("#time") == "3"  # The first map that shows it.
    page.keyboard.press("Escape")
    settle(page)
    assert page.is_hidden("#picked")
    assert page.locator(".picked").count() == 0


def test_the_table_sorts_both_ways(show, catalogue):
    page = show(catalogue)
    by_area = catalogue.tracks.sort_values("max_area_sr")["id"].tolist()
    for expected in (by_area, by_area[::-1]):
        page.click("th:has-text('Max area')")
        assert listed(page) == expected


def test_a_long_table_comes_in_pages(show):
    crowd = kt.track_holes(specks(40))
    page = show(crowd)
    assert len(listed(page)) == 200 < len(crowd.tracks)
    page.click("#more button")
    assert listed(page) == crowd.tracks["id"].head(400).tolist()


def test_a_hole_that_the_limb_cuts_is_dotted_and_never_shrinks_on_a_solid_line(show):
    page = show(passing_behind())
    lines = [trace for trace in traces(page, "area") if trace["mode"] == "lines"]
    dotted, solid = (
        np.array([y for t in lines if ("dash" in t["line"]) == dashed for y in t["y"] if y])
        for dashed in (True, False)
    )
    assert dotted.min() < 0.5 * solid.min()
    assert solid.min() > 0.99 * solid.max()
    assert "out of view" in tip_at(page, on_chart(page, "lineage", "2020-01-15", 0))
    assert colour_at(page, 0, 250) != colour_at(page, 40, 70)


def test_the_picked_hole_is_told_with_its_name_and_relatives(show):
    catalogue = parting_and_joining()
    page = show(catalogue)
    page.click("#tracks tr[data-id='2']")
    assert "Split from 1. Merged into 1." in page.inner_text("#picked")
    assert catalogue.tracks.set_index("id").at[2, "name"] in page.inner_text("#picked")


def test_the_charts_zoom_to_the_picked_hole(show):
    crowd = kt.track_holes(specks(40))
    track, page = crowd.tracks.iloc[120], show(crowd)
    page.click(f"#tracks tr[data-id='{track.id}']")
    page.click("#zoom")
    start, end = np.array(axis_range(page, "area"), "M8[ms]")
    assert start < track.first_seen <= track.last_seen < end < start + np.timedelta64(365, "D")


def test_a_hole_beyond_the_tables_can_be_picked_on_the_map(show, catalogue, monkeypatch):
    monkeypatch.setattr(holes_lineage, "MAX_TRACKS", 1)
    page = show(catalogue)
    page.mouse.click(*on_map(page, -40, 250))
    assert "too slight" in page.inner_text("#picked")
    assert "1 largest and longest-lived of the 4" in page.inner_text("#thinning")


def test_euv_lies_beneath_and_can_be_switched_off(show, catalogue):
    page = show(catalogue, euv=brightness(drifting()[:2]))
    assert colour_at(page, -70, 20)[0] < 100 < colour_at(page, -70, 340)[0]
    assert "3 of the 6 maps" in page.inner_text(".note")
    page.uncheck("#euv")
    settle(page)
    assert "EUV" not in page.inner_text("#about-map")
    assert colour_at(page, -70, 20) == colour_at(page, -70, 340)


def test_the_map_follows_the_theme(show, catalogue):
    page = show(catalogue, "dark")
    assert max(colour_at(page, -70, 20)[:3]) < 50
    page.click("#theme")
    settle(page)
    assert min(colour_at(page, -70, 20)[:3]) > 200


def test_names_full_of_html_stay_text_and_folders_stay_private(show, tmp_path):
    name, title = "<img src=x onerror=alert(1)>&amp;{{7}}.nc", "</title></script><b>bold</b>"
    (folder := tmp_path / "private and confidential").mkdir()
    drifting().astype("i1").to_netcdf(folder / name)
    page = show(kt.track_holes(folder / name), title=title)
    assert page.inner_text("h1") == title
    assert page.inner_text(".facts div:last-child dd") == name
    assert page.locator("main img, h1 b").count() == 0
    assert "confidential" not in page.content()
    assert tmp_path.name not in page.content()


@pytest.mark.parametrize("method", ["persistent", "published"])
@pytest.mark.parametrize(
    ("maps", "holes"),
    [
        (stack([caps()] * 2), 0),
        (drifting()[:1], 3),
        (drifting().sel(lat=slice(-20, 40), lon=slice(60, 150)), 1),
    ],
    ids=["no holes", "one map", "part of the sphere"],
)
def test_slight_catalogues_make_sound_pages(show, maps, holes, method):
    page = show(kt.track_holes(maps, method))
    assert page.locator("#ids button").count() == len(listed(page)) == holes
    assert page.locator("#flux, #thinning").count() == 0
