"""A reader's hands and eyes on the holes page."""

from itertools import combinations

import pandas as pd

CHARTS = ("lineage", "area", "latitude", "flux", "bands")


def settle(page):
    """Wait until the page has acted on every click, and all is drawn."""
    page.evaluate("new Promise(requestAnimationFrame)")  # A new size is announced just before a frame.
    page.wait_for_selector("body[data-ready]")


def colour_at(page, lat, lon):
    return pixel(page, "#map", lon / 360, (90 - lat) / 180)


def pixel(page, canvas, across, down):
    script = "(c, [x, y]) => [...c.getContext('2d').getImageData(x * c.width, y * c.height, 1, 1).data]"
    return page.locator(canvas).evaluate(script, [across, down])


def on_map(page, lat, lon):
    settle(page)
    page.locator("#map").scroll_into_view_if_needed()
    box = page.locator("#map").bounding_box()
    return box["x"] + box["width"] * lon / 360, box["y"] + box["height"] * (90 - lat) / 180


def on_chart(page, chart, time, value):
    """Where Plotly draws a point, once the chart has stopped changing."""
    settle(page)
    script = """(chart, [x, y]) => {
        chart.scrollIntoView({block: "start"});
        const {xaxis, yaxis} = chart._fullLayout, box = chart.getBoundingClientRect();
        return [box.x + xaxis._offset + xaxis.d2p(x), box.y + yaxis._offset + yaxis.d2p(y)];
    }"""
    return page.locator(f"#{chart}").evaluate(script, [str(time), value])


def on_line(page, chart, id):
    """The middle of a hole's longest line, which must be about straight, or of its band."""
    owned = (
        [point[:2] for point in zip(t["x"], t["y"], t["customdata"], strict=True) if point[2] == id]
        for t in traces(page, chart)
    )
    times, values = zip(*max(owned, key=len), strict=True)
    return on_chart(page, chart, pd.to_datetime(times).mean(), sum(values) / len(values))


def drag(page, chart, start, end):
    """From one (time, value) to another."""
    here, there = on_chart(page, chart, *start), on_chart(page, chart, *end)
    page.mouse.move(*here)
    page.mouse.down()
    page.mouse.move(*there, steps=3)
    page.mouse.up()
    settle(page)


def tip_at(page, place):
    page.mouse.move(*place)
    return page.inner_text("#tip") if page.is_visible("#tip") else None


def traces(page, chart, name=None):
    settle(page)
    return [trace for trace in page.evaluate(f"element('{chart}').data") if name in (None, trace.get("name"))]


def axis_range(page, chart, axis="x"):
    settle(page)
    return page.evaluate(f"element('{chart}').layout.{axis}axis.range")


def listed(page, table="tracks"):
    return [int(text) for text in page.locator(f"#{table} tbody td:first-child").all_inner_texts()]


def picked(page):
    settle(page)
    return page.evaluate("state.picked")


def colliding_tags(page):
    script = "(tags) => tags.map((tag) => ({text: tag.textContent, ...tag.getBoundingClientRect().toJSON()}))"
    boxes = page.locator(".tags > :visible").evaluate_all(script)
    return [
        (a["text"], b["text"])
        for a, b in combinations(boxes, 2)
        if min(a["right"], b["right"]) - max(a["left"], b["left"]) > 0.5
        and min(a["bottom"], b["bottom"]) - max(a["top"], b["top"]) > 0.5
    ]
