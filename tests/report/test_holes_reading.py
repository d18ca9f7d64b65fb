"""The holes page in a reader's hands: reading holes out, zooming, events, Back and narrow windows."""

import re

import numpy as np
import pytest

import keeptrack as kt
from keeptrack.holes.sphere import sun
from keeptrack.report.holes.page import film
from tests.holes.scenes import cap, caps, restless, stack, times_at
from tests.report.browsing import (
    axis_range,
    colliding_tags,
    colour_at,
    drag,
    listed,
    on_chart,
    on_line,
    on_map,
    picked,
    pixel,
    settle,
)
from tests.report.hole_scenes import brightness, drifting, id_at, magnetic, parting_and_joining


@pytest.fixture(scope="module")
def catalogue():
    """A large hole that grows, a steady southern one, and a speck."""
    return magnetic(stack([caps((20, 100, 25 + day), (-40, 250, 9), (1, 201, 3)) for day in range(8)]))


def assert_reads(text, catalogue, id, frame):
    hole = catalogue.track(id).set_index("frame").loc[frame]
    found = re.search(r"area (\S+) sr.*latitude (\S+)°, longitude (\S+)°.*flux (\S+) ×", text, re.S).groups()
    area, lat, lon, flux = (float(number.replace("−", "-")) for number in found)
    assert (area, flux * 1e21) == pytest.approx((hole.area_sr, hole.net_flux_mx), rel=0.006)
    assert (lat, lon) == pytest.approx((hole.lat, hole.lon), abs=0.06)
    assert {1: "positive", -1: "negative"}[hole.polarity] in text


def test_pointing_at_a_hole_or_its_number_reads_it_out_for_the_map_on_show(show, catalogue):
    page, large, southern = show(catalogue), id_at(catalogue, 20, 100), id_at(catalogue, -40, 250)
    page.hover(f"#ids [data-id='{southern}']")
    assert_reads(page.inner_text("#tip"), catalogue, southern, 0)
    page.mouse.move(*on_map(page, 35, 105))
    assert_reads(page.inner_text("#tip"), catalogue, large, 0)
    page.locator("#time").fill("6")
    settle(page)
    assert_reads(page.inner_text("#tip"), catalogue, large, 6)
    page.mouse.move(*on_map(page, -70, 20))
    assert page.is_hidden("#tip")


def test_the_keyboard_alone_reads_out_and_picks(show, catalogue):
    page, large = show(catalogue), id_at(catalogue, 20, 100)
    for key in ("Tab", "Tab", "Tab", "ArrowRight", "ArrowRight", "Tab", "Tab"):
        page.keyboard.press(key)
    settle(page)
    assert_reads(page.inner_text("#tip"), catalogue, large, 2)
    page.keyboard.press("Enter")
    assert picked(page) == large
    assert_reads(page.inner_text("#reading"), catalogue, large, 2)

    page.focus("#present tr[tabindex='0']")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Space")
    assert picked(page) == listed(page, "present")[1] == id_at(catalogue, -40, 250)


def test_a_small_hole_is_picked_by_its_number_and_by_a_near_miss(show, catalogue):
    page, speck = show(catalogue), id_at(catalogue, 1, 201)
    page.click(f"#ids [data-id='{speck}']")
    assert picked(page) == speck
    page.mouse.click(*on_map(page, -70, 20))
    assert picked(page) is None
    page.mouse.click(*on_map(page, -4.5, 201))
    assert picked(page) == speck


def test_polarity_is_written_and_can_colour_the_map(show, catalogue):
    page = show(catalogue)
    assert page.inner_text(f"#ids [data-id='{id_at(catalogue, -40, 250)}']").endswith("−")
    page.check("#polarity")
    settle(page)
    (red, _, blue, _), (little_red, _, much_blue, _) = colour_at(page, 20, 100), colour_at(page, -40, 250)
    assert red > blue + 100
    assert much_blue > little_red + 100


def test_the_disk_shows_what_faces_earth_with_west_to_the_right(show):
    lon, lat = (angle(sun.to_days(times_at(0))) for angle in (sun.earth_lon, sun.earth_lat))
    catalogue = kt.track_holes(stack([caps((lat + 30, lon + 40, 10), (0, lon + 180, 20))]))
    page, near = show(catalogue), id_at(catalogue, lat + 30, lon + 40)
    assert page.locator("#disk-ids span").all_inner_texts() == [str(near)]
    quiet = pixel(page, "#disk", 0.55, 0.55)
    assert pixel(page, "#disk", 0.78, 0.26) != quiet == pixel(page, "#disk", 0.22, 0.28)
    size = page.locator("#disk").bounding_box()["width"]
    page.click("#disk", position={"x": 0.78 * size, "y": 0.26 * size}, force=True)
    assert picked(page) == near


def test_the_outlook_gives_times_of_day_and_picks_on_the_last_map(show, catalogue):
    page, outlook = show(catalogue), catalogue.outlook()
    rows = page.locator("#outlook tbody tr")
    assert listed(page, "outlook") == outlook["id"].tolist() != []
    for text, passage in zip(rows.all_inner_texts(), outlook.itertuples(), strict=True):
        times = passage.crossing, passage.east_limb, passage.leading_edge, passage.trailing_edge
        assert re.findall(r"\d{4}-\S+ \d\d:\d\d", text) == [f"{time:%Y-%m-%d %H:%M}" for time in times]
        assert f"{passage.chance:.0%}" in text
    rows.first.click()
    assert (picked(page), page.input_value("#time")) == (outlook["id"][0], "7")


@pytest.mark.parametrize("slow", [False, True], ids=["quick", "slow"])
def test_a_double_click_undoes_the_zoom_and_keeps_the_pick(show, catalogue, slow):
    page, large, speck = show(catalogue), id_at(catalogue, 20, 100), id_at(catalogue, 1, 201)
    whole = axis_range(page, "bands")
    page.click(f"#tracks tr[data-id='{speck}']")
    page.keyboard.press("+")
    settle(page)
    assert axis_range(page, "bands") != whole
    for place in (lambda: on_line(page, "lineage", large), lambda: on_map(page, -70, 20)):
        page.mouse.click(*place())
        if slow:
            assert picked(page) != speck
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        assert picked(page) == speck
    assert (axis_range(page, "bands"), page.input_value("#time")) == (whole, "0")


def test_a_dragged_box_zooms_all_times_and_its_own_values_until_a_button_or_key_undoes_it(show, catalogue):
    page = show(catalogue)
    whole = axis_range(page, "lineage"), axis_range(page, "latitude", "y")
    undo = [
        lambda: page.click("text=Reset zoom"),
        lambda: page.keyboard.press("0"),
        lambda: page.keyboard.press("Escape"),
    ]
    for way in undo:
        drag(page, "latitude", ("2020-01-02", 60), ("2020-01-05", -20))
        assert picked(page) is None
        start, end = axis_range(page, "lineage")
        assert "2020-01-01 20" < start < end < "2020-01-05 04"
        assert axis_range(page, "latitude", "y") == pytest.approx([-20, 60], abs=2)
        way()
        settle(page)
        assert (axis_range(page, "lineage"), axis_range(page, "latitude", "y")) == whole


def test_zooming_to_a_small_hole_fits_the_area_axis_to_it(show, catalogue):
    page, speck = show(catalogue), id_at(catalogue, 1, 201)
    area = catalogue.track(speck)["area_sr"].max()
    page.uncheck("#log")
    page.click(f"#tracks tr[data-id='{speck}']")
    settle(page)
    assert axis_range(page, "area", "y")[1] > 50 * area
    page.click("#zoom")
    settle(page)
    assert area < axis_range(page, "area", "y")[1] < 1.5 * area
    page.keyboard.press("Escape")  # The zoom came last, so it goes first.
    assert picked(page) == speck
    assert axis_range(page, "area", "y")[1] > 50 * area


def test_no_two_numbers_collide_at_any_width(show):
    page = show(magnetic(restless(3)))
    for width in (1280, 380):
        page.set_viewport_size({"width": width, "height": 900})
        settle(page)
        assert page.locator(".chart .tags span").count() > 5
        assert colliding_tags(page) == []


def test_a_marker_pauses_play_and_shows_before_and_after(show):
    catalogue = parting_and_joining()
    (split,) = catalogue.events.query("kind == 'split'").itertuples()
    page = show(catalogue)
    marker = on_chart(page, "lineage", split.time, 1)
    page.evaluate("play(true) && null")
    page.mouse.click(*marker)
    page.wait_for_selector("#picked")  # The page also comes to rest between the maps of its play.
    assert picked(page) == split.other_id
    assert (page.inner_text("#play"), page.input_value("#time")) == ("Play", str(split.frame))
    assert page.inner_text("#change") == f"Hole 1 sheds hole 2, {split.time:%Y-%m-%d %H:%M}."
    assert page.locator("#before .tags span").all_inner_texts() == ["1"]
    assert sorted(page.locator("#after .tags span").all_inner_texts()) == ["1", "2"]
    page.click("#before")
    settle(page)
    assert page.input_value("#time") == str(split.frame - 1)

    page.focus("text=Later event")
    page.keyboard.press("Enter")
    settle(page)
    assert "takes in hole 2" in page.inner_text("#change")


def test_a_change_that_was_out_of_view_says_so(show):
    days = [caps()] * 2 + [np.where(cap(0, 180, 50), np.nan, 0)] + [caps((0, 180, 12))] * 2
    page = show(kt.track_holes(stack(days), "published"))
    page.click("text=Later event")
    settle(page)
    assert "is born" in page.inner_text("#change")
    assert "out of view at 2020-01-03 00:00. The change itself was not seen" in page.inner_text("#change")


def test_a_thinned_page_says_that_it_lacks_an_events_own_maps(show, monkeypatch):
    monkeypatch.setattr(film, "MAX_MAPS", 4)
    page = show(parting_and_joining())
    page.click("text=Later event")
    settle(page)
    assert "nearest maps" in page.inner_text("#change")


def test_after_back_the_controls_and_views_are_as_they_were_left(show, tmp_path):
    catalogue = magnetic(drifting())
    page = show(catalogue, euv=brightness(drifting()))
    page.locator("#time").fill("4")
    page.uncheck("#euv")
    page.check("#polarity")
    page.mouse.click(*on_map(page, 0, 200))
    page.keyboard.press("+")
    page.wait_for_function("location.hash.includes('zoom')")

    def look():
        settle(page)
        controls = page.input_value("#time"), page.is_checked("#euv"), page.is_checked("#polarity")
        texts = [page.inner_text(part) for part in ("#time-shown", "#about-map", "#reading")]
        return controls, texts, colour_at(page, 0, 200), colour_at(page, -70, 20), axis_range(page, "area")

    left = look()
    assert left[0] == ("4", False, True)
    page.goto("data:text/html,elsewhere")
    page.go_back()
    assert look() == left


def test_a_mistyped_address_gives_the_plain_page(show, catalogue):
    page = show(catalogue)
    page.evaluate("location.hash = 'place=99&picked=77&zoom=[1,2]&event=0&box=x&constructor=1'")
    page.reload()
    assert picked(page) is None
    assert "Map 1 of 8" in page.inner_text("#about-map")


def test_in_a_narrow_window_the_page_fits_and_the_id_column_stays(show, catalogue):
    page = show(catalogue, width=380)
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    for table in page.locator("table").all():
        first = table.locator("td").first
        before = first.bounding_box()["x"]
        assert table.evaluate(
            "(table) => (table.parentElement.scrollLeft = 999, table.parentElement.scrollLeft)"
        )
        assert first.bounding_box()["x"] == pytest.approx(before, abs=1)


def test_a_line_parts_holes_that_touch_even_when_they_share_a_polarity(show):
    apart = [caps((0, 100, 14), (0, 136, 12))] * 8
    page = show(magnetic(stack([*apart, caps((0, 100, 20), (0, 136, 18))])))
    page.check("#polarity")
    page.locator("#time").fill("8")
    settle(page)
    reds = page.evaluate("element('map').getContext('2d').getImageData(200, 170, 72, 1).data.join()").split(
        ","
    )
    assert [int(red) < 100 for red in reds[::4]].count(True) == 1
