"use strict";

const values = data.parameters;
const tracks = data.centroids[0].map((_, track) => track);
const solid = data.axes.length === 3;
const numbered = tracks.length <= 60 ? "markers+text" : "markers";
const format = (number) => String(Number(number.toPrecision(6)));
const titled = (text, more = {}) => ({ title: { text, standoff: 8 }, ...more });
const chosen = (id) => Number(element(id).value);
let pickedTrack = null;

// A trace through points. A null among them lifts the pen.
function through(points, style, inDepth = solid) {
  const along = (axis) => points.map((point) => (point ? point[axis] : null));
  if (inDepth) return { type: "scatter3d", x: along(0), y: along(1), z: along(2), ...style };
  return { type: "scatter", x: along(data.plane[0]), y: along(data.plane[1]), ...style };
}

// Axes for `through`. Fixed ranges stop the picture from jumping as β changes.
function space(ranges, inDepth = solid) {
  const axes = data.axes.map((name, axis) => titled(name, { range: [...ranges[axis]] }));
  if (!inDepth) return { xaxis: axes[data.plane[0]], yaxis: axes[data.plane[1]] };
  const camera = { eye: { x: 1.05, y: -1.6, z: 0.65 }, center: { x: 0, y: 0, z: -0.2 } };
  const aspectratio = { x: 1.15, y: 1.15, z: 0.9 };
  return { scene: { xaxis: axes[0], yaxis: axes[1], zaxis: axes[2], aspectratio, camera } };
}

function markers(points, style = {}, inDepth = solid) {
  const marker = { color: tracks.map(colourOf), size: inDepth ? 5 : 9, ...style.marker };
  const labels = { text: tracks.map(String), textposition: "top center", hovertemplate: "%{text}<extra></extra>" };
  return through(points, { mode: numbered, showlegend: false, ...labels, ...style, marker }, inDepth);
}

// One line for each label, broken where clustering began afresh.
function lines(state, width, inDepth = solid) {
  return tracks.map((track) => {
    const points = state.flatMap((set, index) => (data.breaks.includes(index) ? [set[track], null] : [set[track]]));
    const line = { color: colourOf(track), width };
    return through(points, { mode: "lines", line, hoverinfo: "skip", showlegend: false }, inDepth);
  });
}

function drawTracks() {
  const index = chosen("value");
  element("value-shown").textContent = format(values[index]);
  const faint = { mode: "lines", line: { color: shade("muted"), width: 1 }, opacity: 0.45, hoverinfo: "skip" };
  const path = data.paths ? [through(data.paths[index], faint)] : [];
  const traces = [...path, ...lines(data.centroids, solid ? 5 : 2), markers(data.centroids[index])];
  return plot("tracks", traces, { ...space(data.path_ranges), showlegend: false });
}

function drawStates() {
  const states = { given: data.given, ordered: data.ordered, tracked: data.centroids };
  const figures = Object.entries(states).map(([id, state]) => {
    const traces = [...lines(state, 1.5, false), markers(state[chosen("value")], {}, false)];
    return plot(id, traces, space(data.ranges, false));
  });
  return Promise.all(figures);
}

// Distances between tracks, in the sweep's metric if the page holds them and else as drawn.
function distances(first, second) {
  const stored = data.distances[`${Math.min(first, second)},${Math.max(first, second)}`];
  if (stored) return { name: data.metric, at: (i, j) => (first <= second ? stored[i][j] : stored[j][i]) };
  const from = (index, track) => data.centroids[index][track].slice(data.first_coordinate);
  const at = (i, j) => Math.hypot(...from(first, i).map((x, axis) => x - from(second, j)[axis]));
  return { name: data.drawn_metric, at };
}

function heatMap(title, trace) {
  const colorbar = { title: { text: title, side: "right" }, thickness: 12, outlinewidth: 0 };
  return { type: "heatmap", colorscale: "Cividis", hoverongaps: false, colorbar, ...trace };
}

function drawPair() {
  const [first, second] = [chosen("first"), chosen("second")];
  const [from, to] = [data.centroids[first], data.centroids[second]];
  const [fromName, toName] = [first, second].map((index) => `β = ${format(values[index])}`);
  const joins = (some, line) =>
    through(some.flatMap((track) => [from[track], to[track], null]), { mode: "lines", line, hoverinfo: "skip", showlegend: false });
  const scene = [
    joins(tracks, { color: shade("muted"), width: 3 }),
    joins(tracks.filter((track) => track === pickedTrack), { color: shade("ink"), width: 9 }),
    markers(from, { name: fromName, showlegend: true }),
    markers(to, { name: toName, showlegend: true, mode: "markers", marker: { symbol: "diamond-open" } }),
  ];

  const byLabel = (index) => [...tracks].sort((a, b) => data.labels[index][a] - data.labels[index][b]);
  const [rows, columns] = [byLabel(first), byLabel(second)];
  const names = (index, order) => order.map((track) => String(data.labels[index][track]));
  const { name, at } = distances(first, second);
  const grid = heatMap(`distance (${name})`, {
    x: names(second, columns),
    y: names(first, rows),
    z: rows.map((i) => columns.map((j) => at(i, j))),
    hovertemplate: "%{y} to %{x}: %{z:.4g}<extra></extra>",
  });
  const size = Math.max(3, Math.min(14, 220 / tracks.length));
  const rings = {
    mode: "markers",
    x: names(second, tracks),
    y: names(first, tracks),
    text: tracks,
    marker: { symbol: tracks.map((track) => (track === pickedTrack ? "circle" : "circle-open")), color: "white", size },
    hovertemplate: "track %{text}<extra></extra>",
  };
  const axis = (at) => titled(`input label at ${at}`, { type: "category", showgrid: false, range: [-0.5, tracks.length - 0.5] });
  return Promise.all([
    plot("pair", scene, space(data.ranges)),
    plot("assignment", [grid, rings], { xaxis: axis(toName), yaxis: axis(fromName), showlegend: false }),
  ]);
}

function drawErrors() {
  const dashes = ["solid", "dash", "dot", "dashdot"];
  const traces = Object.entries(data.errors).map(([name, y], index) => {
    const line = { color: colourOf(index), dash: dashes[index] };
    return { name, x: values, y, mode: values.length > 30 ? "lines" : "lines+markers", line };
  });
  return plot("errors", traces, { xaxis: titled("β"), yaxis: titled("leave-one-out error", { rangemode: "tozero" }) });
}

function drawCosts() {
  if (!data.flexible) return null;
  const { costs, proposed, links } = data.flexible;
  const size = Math.max(4, Math.min(16, 300 / values.length));
  const marks = (name, pairs, marker) => ({ name, mode: "markers", x: pairs.map(([, x]) => x), y: pairs.map(([y]) => y), marker });
  const traces = [
    heatMap("least total distance", { x: values, y: values, z: costs, hovertemplate: "%{y} to %{x}: %{z:.4g}<extra></extra>" }),
    marks("proposed links", proposed, { symbol: "square-open", color: data.palette[4], size: size + 2 }),
    marks("final links", links, { color: data.palette[1], size: 0.6 * size }),
  ];
  const axis = () => titled("β", { showgrid: false });
  return plot("costs", traces, { xaxis: axis(), yaxis: axis() });
}

function showMatch({ track, start, end }) {
  const nearest = (value) => values.reduce((best, v, i) => (Math.abs(v - value) < Math.abs(values[best] - value) ? i : best), 0);
  [element("first").value, element("second").value] = [nearest(Number(start)), nearest(Number(end))];
  pickedTrack = Number(track);
  drawPair();
  element("pair-section").scrollIntoView();
}

const middle = Math.floor((values.length - 1) / 2);
Object.assign(element("value"), { max: values.length - 1, value: middle });
element("value").addEventListener("input", () => Promise.all([drawTracks(), drawStates()]));
for (const [id, index] of [["first", middle], ["second", Math.min(middle + 1, values.length - 1)]]) {
  element(id).append(...values.map((value, place) => new Option(format(value), place, false, place === index)));
  element(id).addEventListener("change", drawPair);
}
for (const button of document.querySelectorAll("#doubtful button")) {
  button.addEventListener("click", () => showMatch(button.dataset));
}
start(() => Promise.all([drawTracks(), drawPair(), drawStates(), drawErrors(), drawCosts()]));
