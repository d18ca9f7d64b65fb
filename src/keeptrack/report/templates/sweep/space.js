// The parts of figures in the space of the centroids. A track is known here by its place in `data.tracks`.
"use strict";

const MOST_NUMBERED = 60;
const ROOM_FOR_LABELS = 0.1;
const places = data.tracks.map((_, place) => place);
const colours = data.tracks.map((track) => data.colours[track]);
const numbers = data.tracks.map(String);

// Plotly takes its labels for HTML.
const asText = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const titled = (text, more = {}) => ({ title: { text: asText(text), standoff: 8 }, ...more });
const betaAxis = (more = {}) => titled("β", { exponentformat: "e", ...more });
const unlabelled = { hoverinfo: "skip", showlegend: false };

// A view is the list of two or three axes that a figure shows.
const chosenView = () => element("view")?.value.split(",").map(Number) ?? data.plane;
const flatView = () => (chosenView().length === 2 ? chosenView() : data.plane);

// A trace through points. A null among them lifts the pen.
function through(points, view, style) {
  const [x, y, z] = view.map((axis) => points.map((point) => point?.[axis] ?? null));
  return z ? { type: "scatter3d", x, y, z, ...style } : { type: "scatter", x, y, ...style };
}

// Axes for `through`. Fixed ranges stop the picture from jumping as β changes.
function axesOf(ranges, view) {
  const [xaxis, yaxis, zaxis] = view.map((axis) => titled(data.axes[axis], { range: [...ranges[axis]] }));
  const uirevision = String(view);
  if (!zaxis) return { xaxis, yaxis, uirevision };
  const distance = matchMedia("(max-width: 600px)").matches ? 1.35 : 1;
  const eye = { x: 1.05 * distance, y: -1.6 * distance, z: 0.65 * distance };
  const camera = { eye, center: { x: 0, y: 0, z: -0.2 } };
  return { scene: { xaxis, yaxis, zaxis, camera, aspectratio: { x: 1.15, y: 1.15, z: 0.9 } }, uirevision };
}

// The least ranges that hold these points, with room for labels.
function rangesOf(points) {
  return data.axes.map((_, axis) => {
    const along = points.map((point) => point[axis]).filter((x) => x !== null);
    const [low, high] = [along.reduce((a, b) => Math.min(a, b)), along.reduce((a, b) => Math.max(a, b))];
    const room = ROOM_FOR_LABELS * (high - low) || 1;
    return [low - room, high + room];
  });
}

function markers(points, view, style = {}) {
  const marker = { color: colours, size: view.length === 3 ? 5 : 10, line: { color: shade("ink"), width: 1 }, ...style.marker };
  const mode = places.length <= MOST_NUMBERED ? "markers+text" : "markers";
  const labels = { text: numbers, textposition: "top center", textfont: { size: view.length === 3 ? 15 : 12 }, hovertemplate: "%{text}<extra></extra>" };
  return through(points, view, { mode, showlegend: false, ...labels, ...style, marker });
}

// The tracks' lines, broken where clustering began afresh. Those of one colour share a trace, which is quicker.
function lines(pointAt, view, style) {
  const stops = data.parameters.flatMap((_, index) => (data.breaks.includes(index) ? [index, null] : [index]));
  return [...new Set(colours)].map((color) => {
    const visits = places.filter((place) => colours[place] === color).flatMap((place) => [...stops, null].map((index) => [index, place]));
    const points = visits.map(([index, place]) => (index === null ? null : pointAt(index, place)));
    const text = visits.map(([index, place]) => `${numbers[place]} at β = ${data.labels[index]}`);
    return through(points, view, { mode: "lines", text, showlegend: false, ...style, line: { ...style.line, color } });
  });
}

// Limits that hold for the whole sweep.
const centroidRanges = rangesOf([data.centroids, data.given, data.ordered].flat(2));
const sampleRanges = rangesOf([data.centroids, data.paths ?? []].flat(2));

function pathLine(points, view, color = shade("muted"), opacity = 0.45) {
  return through(points, view, { mode: "lines", line: { color, width: 1 }, opacity, ...unlabelled });
}

function heatMap(title, trace) {
  const colorbar = { title: { text: asText(title), side: "right" }, thickness: 12, outlinewidth: 0 };
  return { type: "heatmap", colorscale: "Cividis", hoverongaps: false, colorbar, ...trace };
}
