"""A reader's hands and eyes on the holes page."""

from itertools import combinations

CHARTS = ("lineage", "area", "latitude", "flux", "bands")


def settle(page):
    """Wait until a click can no longer become a double-click, and all is drawn."""
    page.evaluate("new Promise((resume) => setTimeout(resume, DOUBLE_CLICK_MS + 20))")
    page.wait_for_selector("body[data-ready]")


def colour_at(page, lat, lon):
    return pixel(page, "#map", lon / 360, (90 - lat) / 180)


def pixel(page, canvas, across, down):
    script = "(c, [x, y]) => [...c.getContext('2d').getImageData(x * c.width, y * c.height, 1, 1).data]"
    return page.locator(canvas).evaluate(script, [across, down])


def on_map(page, lat, lon):
    page.locator("#map").scroll_into_view_if_needed()
    box = page.locator("#map").bounding_box()
    return box["x"] + box["width"] * lon / 360, box["y"] + box["height"] * (90 - lat) / 180


def on_chart(page, chart, time, value):
    script = """(chart, [x, y]) => {
        chart.scrollIntoView({block: "start"});
        const {xaxis, yaxis} = chart._fullLayout, box = chart.getBoundingClientRect();
        return [box.x + xaxis._offset + xaxis.d2p(x), box.y + yaxis._offset + yaxis.d2p(y)];
    }"""
    return page.locator(f"#{chart}").evaluate(script, [time, value])


def on_line(page, chart, id):
    """Where the chart draws a point of a hole's longest line."""
    lines = [trace for trace in traces(page, chart) if trace.get("hoverinfo") != "skip"]
    owned = (
        [point[:2] for point in zip(t["x"], t["y"], t["customdata"], strict=True) if point[2] == id]
        for t in lines
    )
    points = max(owned, key=len)
    return on_chart(page, chart, *points[len(points) // 2])


def traces(page, chart):
    return page.evaluate(f"element('{chart}').data")


def axis_range(page, chart, axis="x"):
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
