// What the charts share: one time axis, the spells in which holes were seen, their IDs, and the mouse.
// Holes of one colour share a trace, which keeps thousands of them quick.
"use strict";

const MARGIN = { l: 62, r: 12, t: 16, b: 40 };
const NOT_PICKED = 0.3;
const CLEARANCE = { across: 12, down: 5 }; // Pixels.
const PIXELS_PER_TICK = 100;
const PLAIN_CHART = { displayModeBar: false, doubleClick: false, showTips: false, showAxisDragHandles: false };
const NO_HOVER = { hoverinfo: "skip", hovertemplate: "" };
const spells = [...groupBy(rowsOf(data.points), (point) => point.spell).values()].map((points) => ({
  id: points[0].id,
  start: points[0].time - data.margin,
  end: points.at(-1).time + data.margin,
  points,
}));

// Plotly leaves off the end of a time where it is zero.
const timeOf = (text) => Date.parse(text.replace(" ", "T") + "0000-01-01T00:00Z".slice(Math.min(text.length, 16)));

// A trace through paths of [time, y, ID, text], with the pen lifted between them.
function trace(paths, style) {
  const points = paths.flatMap((path) => [...path, null]);
  const column = (read) => points.map((point) => point && read(point));
  return {
    type: "scatter",
    mode: "lines",
    x: column((point) => stamp(point[0])),
    y: column((point) => point[1]),
    customdata: column((point) => point[2]),
    hovertext: column((point) => point[3] ?? ""),
    hovertemplate: "<b>Hole %{customdata}</b> %{hovertext}<br>%{x|%Y-%m-%d %H:%M}<extra></extra>",
    ...style,
  };
}

// Fading is in the colour, because a translucent trace of many paths slows every frame of the page.
const faded = (hex, strength) => `rgba(${rgb(hex)},${strength})`;

const pickedLast = (a, b) => (a.name === "picked") - (b.name === "picked");

// A trace for each colour, and the picked hole's on top.
// `style` takes the colour, whether it is picked, and a paler colour to fill with.
function byColour(paths, style) {
  const idOf = (path) => path[0][2];
  const groups = groupBy(paths, (path) => (idOf(path) === state.picked ? "picked" : colourOfHole(idOf(path))));
  const traces = [...groups].map(([name, group]) => {
    const picked = name === "picked";
    const colour = colourOfHole(idOf(group[0]));
    const strength = picked || state.picked === null ? 1 : NOT_PICKED;
    return trace(group, { name, ...style(faded(colour, strength), picked, faded(colour, 0.4 * strength)) });
  });
  return traces.sort(pickedLast);
}

// `build` gives the `traces`, the `yaxis` with its range, the `height`, and `names`: wishes for tags, with their
// points as times and values. Tags keep clear of the points in `lines`. The page leaves out
// a chart that it has no data for.
const charts = new Map();
const stale = new Set();
const addChart = (id, build) => element(id) && charts.set(id, build);
const tagsOf = (id) => element(id).parentElement.querySelector(".tags");

function connectChart(chart) {
  chart.on("plotly_click", ({ points: [point] }) => {
    const event = point.data.meta?.events[point.pointNumber];
    if (event === undefined) return onSingleClick(() => pick(point.customdata, timeOf(point.x)));
    onSingleClick(() => showEvent(event));
  });
  chart.on("plotly_relayout", (dragged) => {
    const ends = (axis) => `${axis}.range[0]` in dragged && [0, 1].map((end) => dragged[`${axis}.range[${end}]`]);
    const [times, values] = [ends("xaxis"), ends("yaxis")];
    if (!times && !values) return;
    change({ zoom: times ? times.map(timeOf) : range(), box: values ? [chart.id, ...values] : null });
  });
  // Plotly swallows the browser's own double-click, and its substitute ignores the reader's speed.
  chart.parentElement.addEventListener("mousedown", (event) => event.detail === 2 && resetZoom(), { capture: true });
  tagsOf(chart.id).addEventListener("click", ({ target }) => onSingleClick(() => pick(Number(target.dataset.id))));
}

// A test of whether a point of a hole is clear of the others' points, so that a tag there can mean only that hole.
function clearOf(points) {
  const cellOf = ([x, y], down = 0) => `${Math.round(x / CLEARANCE.across)} ${Math.round(y / CLEARANCE.down) + down}`;
  const cells = groupBy(points, (point) => cellOf(point));
  const near = (point) => [-1, 0, 1].flatMap((down) => cells.get(cellOf(point, down)) ?? []);
  return (id, point) => near(point).every(([, , other]) => other === id);
}

function nameLines(id, { names, lines = [], yaxis, height }) {
  const room = { width: element(id).clientWidth - MARGIN.l - MARGIN.r, height: height - MARGIN.b };
  const [low, high] = yaxis.range;
  const scaled = yaxis.type === "log" ? Math.log10 : Number;
  const toPixels = ([time, value, hole]) => [
    (room.width * (time - range()[0])) / stretch(),
    MARGIN.t + ((room.height - MARGIN.t) * (high - scaled(value))) / (high - low),
    hole,
  ];
  const isClear = clearOf(lines.map(toPixels));
  const isInside = ([x, y]) => x >= 0 && x <= room.width && y >= MARGIN.t && y <= room.height;
  const suits = (hole, point) => isInside(point) && (hole === state.picked || isClear(hole, point));
  const wishes = names.map((name) => ({
    ...name,
    text: String(name.id),
    colour: colourOfHole(name.id),
    points: name.points.map(toPixels).filter((point) => suits(name.id, point)),
  }));
  tagsOf(id).style.left = `${MARGIN.l}px`;
  drawTags(tagsOf(id), placeTags(wishes, room));
}

async function drawChart(id) {
  const built = charts.get(id)();
  const { traces, yaxis, height, reach = 20 } = built;
  if (state.box?.[0] === id) Object.assign(yaxis, { range: state.box.slice(1), tickvals: undefined });
  const fresh = !element(id).data;
  element(id).style.height = `${height}px`;
  const nticks = Math.ceil(element(id).clientWidth / PIXELS_PER_TICK);
  const layout = {
    margin: MARGIN,
    showlegend: false,
    hovermode: "closest",
    hoverdistance: reach,
    uirevision: undefined,
    xaxis: { type: "date", range: range().map(stamp), tickangle: 0, nticks, automargin: false },
    yaxis: { ...yaxis, range: [...yaxis.range], automargin: false },
  };
  await plot(id, traces, layout, PLAIN_CHART);
  if (fresh) connectChart(element(id));
  nameLines(id, built);
}

async function drawCharts() {
  // The charts in sight come first, and the page answers between any two.
  const offScreen = (id) => Math.abs(element(id).getBoundingClientRect().top - innerHeight / 3);
  for (const id of charts.keys()) stale.add(id);
  for (const id of [...stale].sort((a, b) => offScreen(a) - offScreen(b))) {
    await new Promise((resume) => setTimeout(resume));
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
addEventListener("resize", drawCharts);
