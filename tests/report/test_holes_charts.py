"""The charts of the holes page under a real pointer."""

from itertools import combinations

import numpy as np
import pytest

import keeptrack as kt
from tests.holes.scenes import LAT, LON, caps, stack, times_at
from tests.report.browsing import axis_range, drag, listed, on_chart, picked, settle, tip_at, traces
from tests.report.hole_scenes import id_at, magnetic


@pytest.fixture(scope="module")
def catalogue():
    """A tall hole, a small one within its latitudes, and one just south of it. There are few maps."""
    return magnetic(stack([caps((20, 100, 30), (35, 200, 6), (-22, 300, 9))] * 3, days=[0, 6, 12]))


def click(page, chart, day, value):
    page.mouse.click(*on_chart(page, chart, times_at(day), value))
    return picked(page)


def test_a_click_in_a_band_picks_the_hole_under_the_pointer(show, catalogue):
    page = show(catalogue)
    tall, small, southern = (id_at(catalogue, *place) for place in ((20, 100), (35, 200), (-22, 300)))
    assert click(page, "bands", 3, -70) is None
    # Both lie far from any corner of their own band, and nearer to a corner of another.
    assert click(page, "bands", 2, 25) == tall
    assert click(page, "bands", 9, 35) == small
    assert click(page, "bands", 0, 44) == tall
    assert click(page, "bands", 4, -15) == southern
    assert tip_at(page, on_chart(page, "bands", times_at(9), -8)).startswith(f"Hole {tall}\n")


def test_a_click_on_a_line_between_its_points_picks_its_hole(show, catalogue):
    page, history = show(catalogue), catalogue.history.query("frame == 0").set_index("id")
    values = {"area": history["area_sr"], "latitude": history["lat"], "flux": history["net_flux_mx"] / 1e21}
    for chart, value in values.items():
        for id in (value.idxmin(), value.idxmax()):
            page.keyboard.press("Escape")
            assert click(page, chart, 9.7, value[id]) == id, chart
    assert page.input_value("#time") == "2"


def test_a_zoomed_area_chart_shows_the_same_data_on_either_axis(show, catalogue):
    page, area = show(catalogue), catalogue.history["area_sr"].max()
    page.uncheck("#log")
    drag(page, "area", (times_at(1), 1.1 * area), (times_at(11), 0.5 * area))
    page.check("#log")
    assert 10 ** np.array(axis_range(page, "area", "y")) == pytest.approx([0.5 * area, 1.1 * area], rel=0.03)
    drag(page, "area", (times_at(2), 1.05 * area), (times_at(10), 0.7 * area))
    page.uncheck("#log")
    assert axis_range(page, "area", "y") == pytest.approx([0.7 * area, 1.05 * area], rel=0.03)

    page.keyboard.press("0")
    drag(page, "area", (times_at(1), 0.5 * area), (times_at(11), -0.1 * area))
    page.check("#log")
    low, high = 10 ** np.array(axis_range(page, "area", "y"))
    assert 0 < low < catalogue.history["area_sr"].min() < high < area


def test_each_of_several_events_in_a_few_days_can_be_read_and_clicked(show):
    whole, parted = caps((0, 180, 32)), caps((0, 165, 13), (-8, 200, 8), (20, 188, 7))
    frames = [whole] * 3 + [parted] * 14 + [whole] * 16 + [whole | caps((-50, 20, 10))] * 3 + [whole] * 20
    # One map long before makes the days narrow.
    catalogue = kt.track_holes(stack(frames, days=[-3000, *range(len(frames) - 1)]))
    page = show(catalogue)
    (markers,) = traces(page, "lineage", "events")
    places = [
        on_chart(page, "lineage", *point)
        for point in zip(markers["x"], markers["y"], strict=True)
        if point[0]
    ]
    assert len(places) == len(catalogue.events) >= 4
    assert (
        min(np.abs(np.subtract(*pair)).max() for pair in combinations(places, 2)) > markers["marker"]["size"]
    )
    for place, event in zip(places, catalogue.events.itertuples(), strict=True):
        assert f"{event.time:%Y-%m-%d %H:%M}" in tip_at(page, place)
        page.mouse.click(*place)
        settle(page)
        assert page.evaluate("state.event") == event.Index


def test_an_extension_passes_with_its_own_area_and_no_chance_is_certain(show):
    trunk = (np.abs(LON - 180) < 10) & (LAT[:, None] > 0)
    # The published method gives all that is connected one ID.
    catalogue = kt.track_holes(stack([caps((90, 0, 35), (-20, 60, 25)) | trunk] * 60), "published")
    page, outlook, cap = show(catalogue), catalogue.outlook(), id_at(catalogue, 80, 0)
    assert cap in listed(page, "outlook")
    page.click(f"#outlook tr[data-id='{cap}']")
    headings = page.locator("#outlook th").all_inner_texts()
    cells = dict(
        zip(headings, page.locator("#outlook tr.picked").first.locator("td").all_inner_texts(), strict=True)
    )
    passage = outlook[outlook["id"] == cap].iloc[0]
    low, high = map(float, cells["80% interval"].split(" to "))
    assert low < float(cells["Area (sr)"]) == pytest.approx(passage["own_area_sr"], rel=0.01)
    assert passage["own_area_sr"] < high < passage["area_sr"]

    chances = page.locator(f"#outlook td:nth-child({headings.index('Chance') + 1})").all_inner_texts()
    assert chances == [f"{chance:.0%}" for chance in outlook["chance"]]
    assert max(chances) == "99%"
    assert "100%" not in page.inner_text("main")
