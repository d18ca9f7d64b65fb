// What the charts share: one time axis, the spells in which holes were seen, and their IDs.
// Holes of one colour share a trace, which keeps thousands of them quick.
"use strict";

const MARGIN = { l: 62, r: 12, t: 16, b: 40 };
const NOT_PICKED = 0.3;
const CLEARANCE = { across: 12, down: 5 }; // Pixels.
const PIXELS_PER_TICK = 100;
const PLAIN_CHART = {
  displayModeBar: false,
  doubleClick: false,
  showTips: false,
  showAxisDragHandles: false,
  responsive: false,
};
const HEADROOM = 0.08;
const spells = [...groupBy(rowsOf(data.points), (point) => point.spell).values()].map((points) => ({
  id: points[0].id,
  start: points[0].time - data.margin,
  end: points.at(-1).time + data.margin,
  points,
}));

// Plotly leaves off the end of a time where it is zero.
const timeOf = (text) => Date.parse(text.replace(" ", "T") + "0000-01-01T00:00Z".slice(Math.min(text.length, 16)));

function withHeadroom([low, high], leastRange) {
  const spare = Math.max(HEADROOM * (high - low), (leastRange - (high - low)) / 2);
  return [low - spare, high + spare];
}

// A trace through paths, with the pen lifted between them. A point has a `time`, a `value`, its hole's `id`,
// and perhaps `text`, which gives the tooltip's phrases.
function trace(paths, style) {
  const points = paths.flatMap((path) => [...path, null]);
  const column = (read) => points.map((point) => point && read(point));
  return {
    type: "scatter",
    mode: "lines",
    x: column((point) => stamp(point.time)),
    y: column((point) => point.value),
    customdata: column((point) => point.id),
    ...style,
  };
}

// Fading is in the colour, because a translucent trace of many paths slows every frame of the page.
const faded = (hex, strength) => `rgba(${rgb(hex)},${strength})`;

const pickedLast = (a, b) => (a.name === "picked") - (b.name === "picked");

// A trace for each colour, and the picked hole's on top.
// `style` takes the colour, whether it is picked, and a paler colour to fill with.
function byColour(paths, style) {
  const idOf = (path) => path[0].id;
  const groups = groupBy(paths, (path) => (idOf(path) === state.picked ? "picked" : colourOfHole(idOf(path))));
  const traces = [...groups].map(([name, group]) => {
    const picked = name === "picked";
    const colour = colourOfHole(idOf(group[0]));
    const strength = picked || state.picked === null ? 1 : NOT_PICKED;
    return trace(group, { name, ...style(faded(colour, strength), picked, faded(colour, 0.4 * strength)) });
  });
  return traces.sort(pickedLast);
}

// `build` gives the `traces`, the `yaxis` with its range, the `height`, the `targets` for the pointer, and `names`:
// wishes for tags. A chart with `times` of its own is not zoomed. One that the page has no data for is left out.
const charts = new Map();
const stale = new Set();
const addChart = (id, build) => element(id) && charts.set(id, build);
const tagsOf = (id) => element(id).parentElement.querySelector(".tags");

function connectChart(chart) {
  connectTargets(chart);
  chart.on("plotly_relayout", (dragged) => {
    const ends = (axis) => `${axis}.range[0]` in dragged && [0, 1].map((end) => dragged[`${axis}.range[${end}]`]);
    const [times, heights] = [ends("xaxis"), ends("yaxis")];
    if (!times && !heights) return;
    // Plotly gives a logarithmic axis's exponents. The box holds values, which mean the same on any axis.
    const valueAt = (height) => (chart.layout.yaxis.type === "log" ? 10 ** height : height);
    change({ zoom: times ? times.map(timeOf) : range(), box: heights ? [chart.id, ...heights.map(valueAt)] : null });
  });
  // Plotly swallows the browser's own double-click, and its substitute ignores the reader's speed.
  chart.parentElement.addEventListener("mousedown", (event) => event.detail === 2 && resetZoom(), { capture: true });
}

const boxOf = (id) => state.box?.[0] === id && state.box.slice(1);
const plotWidth = (id) => element(id).clientWidth - MARGIN.l - MARGIN.r;

// A test of whether a point of a hole is clear of the others' points, so that a tag there can mean only that hole.
function clearOf(points) {
  const cellOf = ({ x, y }, down = 0) => `${Math.round(x / CLEARANCE.across)} ${Math.round(y / CLEARANCE.down) + down}`;
  const cells = groupBy(points, (point) => cellOf(point));
  const near = (point) => [-1, 0, 1].flatMap((down) => cells.get(cellOf(point, down)) ?? []);
  return (id, point) => near(point).every((other) => other.id === id);
}

// Lay a chart's targets and tags out in pixels: across from the plot's left edge, and down from the chart's top.
function overlay(chart, { targets: { marks = [], lines = [], areas = [] }, names, yaxis, height, times = range() }) {
  const room = { width: plotWidth(chart.id), height: height - MARGIN.b };
  const [[first, last], [low, high]] = [times, yaxis.range];
  const scaled = yaxis.type === "log" ? Math.log10 : Number;
  const toPixels = (point) => ({
    ...point,
    x: (room.width * (point.time - first)) / (last - first),
    y: MARGIN.t + ((room.height - MARGIN.t) * (high - scaled(point.value))) / (high - low),
  });
  const placed = (paths) => paths.map((path) => path.map(toPixels));
  chart.targets = { marks: placed(marks), lines: placed(lines), areas: placed(areas) };
  chart.isInside = ({ x, y }) => x >= 0 && x <= room.width && y >= MARGIN.t && y <= room.height;
  chart.timeAt = (x) => first + ((last - first) * x) / room.width;

  const isClear = clearOf(chart.targets.lines.flat());
  const suits = ({ id, shy }, point) => chart.isInside(point) && (!shy || isClear(id, point));
  const wishes = names.map((name) => ({
    ...name,
    text: String(name.id),
    colour: colourOfHole(name.id),
    points: name.points.map(toPixels).filter((point) => suits(name, point)).map(({ x, y }) => [x, y]),
  }));
  tagsOf(chart.id).style.left = `${MARGIN.l}px`;
  drawTags(tagsOf(chart.id), placeTags(wishes, room));
}

async function drawChart(id) {
  const [chart, built] = [element(id), charts.get(id)()];
  const { traces, yaxis, height, times } = built;
  const fresh = !chart.data;
  chart.style.height = `${height}px`;
  const nticks = Math.ceil(chart.clientWidth / PIXELS_PER_TICK);
  const xaxis = { type: "date", range: (times ?? range()).map(stamp), fixedrange: Boolean(times), tickangle: 0, nticks };
  const layout = {
    width: chart.clientWidth,
    height,
    margin: MARGIN,
    showlegend: false,
    hovermode: false,
    uirevision: undefined,
    xaxis: { ...xaxis, automargin: false },
    yaxis: { ...yaxis, range: [...yaxis.range], automargin: false },
  };
  await plot(id, traces, layout, PLAIN_CHART);
  overlay(chart, built);
  if (fresh) connectChart(chart);
}

async function drawCharts() {
  // The charts in sight come first, and the page answers between any two.
  const offScreen = (id) => Math.abs(element(id).getBoundingClientRect().top - innerHeight / 3);
  for (const id of charts.keys()) stale.add(id);
  for (const id of [...stale].sort((a, b) => offScreen(a) - offScreen(b))) {
    await pause(0);
    if (stale.delete(id)) await drawChart(id); // Quick clicks share one redrawing.
  }
}

function markTime() {
  const share = (shownMap().time - range()[0]) / stretch();
  for (const line of document.querySelectorAll(".now")) {
    line.hidden = share < 0 || share > 1;
    line.style.left = `calc(${MARGIN.l}px + ${share} * (100% - ${MARGIN.l + MARGIN.r}px))`;
  }
}

listen(["picked", "zoom", "box", "log"], drawCharts);
listen(["place", "zoom"], markTime);
addEventListener("resize", () => busyWith(drawCharts));
