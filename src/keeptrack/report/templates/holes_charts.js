// What the charts share: one time axis, the spells in which holes were seen, zoom and picking.
// Holes of one colour share a trace, which keeps thousands of them quick.
"use strict";

const MARGIN = { l: 68, r: 12, t: 16, b: 40 };
const padding = data.margin + 0.04 * (data.span[1] - data.span[0]);
const wholeRange = [data.span[0] - padding, data.span[1] + padding / 4 + data.margin];
const spells = [...groupBy(rowsOf(data.points), (point) => point.spell).values()].map((points) => ({
  id: points[0].id,
  start: points[0].time - data.margin,
  end: points.at(-1).time + data.margin,
  points,
}));
let range = wholeRange;

const inRange = (stretch) => stretch.end >= range[0] && stretch.start <= range[1];
const timeOf = (text) => Date.parse(`${text.replace(" ", "T")}${"0000-01-01T00:00Z".slice(Math.min(text.length, 16))}`);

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
const faded = (hex, strength) => `rgba(${rgba(hex, strength)})`;

// A trace for each colour, and the picked hole's on top.
// `style` takes the colour, whether it is picked, and a paler colour to fill with.
function byColour(paths, style) {
  const groups = groupBy(paths, ([[, , id]]) => (id === state.picked ? "picked" : colourOfHole(id)));
  const pickedLast = [...groups].sort(([a], [b]) => (a === "picked") - (b === "picked"));
  return pickedLast.map(([name, group]) => {
    const picked = name === "picked";
    const [colour, strength] = [colourOfHole(group[0][0][2]), picked || state.picked === null ? 1 : 0.35];
    return trace(group, { name, ...style(faded(colour, strength), picked, faded(colour, 0.4 * strength)) });
  });
}

// `build` gives the traces, y axis and height. The page leaves out a chart that it has no data for.
const charts = [];
const stale = new Set();
const addChart = (id, build) => element(id) && charts.push([id, build]);

function connect(chart) {
  chart.on("plotly_click", ({ points: [point] }) => pick(point.customdata, timeOf(point.x)));
  chart.on("plotly_relayout", (change) => {
    if (!("xaxis.range[0]" in change)) return;
    zoomTo([0, 1].map((end) => timeOf(change[`xaxis.range[${end}]`])));
  });
  chart.on("plotly_doubleclick", () => zoomTo(wholeRange));
}

function zoomTo(times) {
  range = times;
  drawCharts();
}

function zoomToPicked() {
  const { first_seen: first, last_seen: last } = tracks.get(state.picked);
  const around = (last - first) / 2 + 6 * data.margin;
  zoomTo([Math.max(first - around, wholeRange[0]), Math.min(last + around, wholeRange[1])]);
}

async function drawCharts() {
  // The charts in sight come first, and the page answers between any two.
  const offScreen = (id) => Math.abs(element(id).getBoundingClientRect().top - innerHeight / 3);
  for (const [id] of charts) stale.add(id);
  for (const [id, build] of [...charts].sort(([a], [b]) => offScreen(a) - offScreen(b))) {
    await new Promise((resume) => setTimeout(resume));
    if (!stale.delete(id)) continue; // Quick clicks share one redrawing.
    const { traces, yaxis, height, reach = 20 } = build();
    const fresh = !element(id).data;
    element(id).style.height = `${height}px`;
    const layout = {
      margin: MARGIN,
      showlegend: false,
      hovermode: "closest",
      hoverdistance: reach,
      uirevision: undefined,
      xaxis: { type: "date", range: range.map(stamp), automargin: false },
      yaxis: { ...yaxis, fixedrange: true, automargin: false },
    };
    await plot(id, traces, layout, { displayModeBar: false, doubleClick: false, showTips: false });
    if (fresh) connect(element(id));
  }
  markTime();
}

function markTime() {
  const share = (data.maps[state.place].time - range[0]) / (range[1] - range[0]);
  for (const line of document.querySelectorAll(".now")) {
    line.hidden = share < 0 || share > 1;
    line.style.left = `calc(${MARGIN.l}px + ${share} * (100% - ${MARGIN.l + MARGIN.r}px))`;
  }
}

element("zoom").addEventListener("click", zoomToPicked);
listen(["theme", "pick"], drawCharts);
listen(["place"], markTime);
