// The other figures, and what redraws each.
"use strict";

const MOST_MARKED_VALUES = 30;
const DASHES = ["solid", "dash", "dot", "dashdot", "longdash", "longdashdot"];
const colourFor = (panel) => shade(panel.predicted ? "accent" : "muted");

function samples(index, view) {
  const style = element("samples")?.value;
  if (style === "line") return [pathLine(data.paths[index], view)];
  if (style !== "clusters") return [];
  const clusters = data.clusters[index];
  const marker = { color: clusters.map((track) => data.colours[track] ?? shade("muted")), size: view.length === 3 ? 1.8 : 4, opacity: 0.5 };
  return [through(data.paths[index], view, { mode: "markers", marker, ...unlabelled })];
}

function drawTracks() {
  const [index, view] = [chosen("value"), chosenView()];
  element("value-shown").textContent = data.labels[index];
  element("value").ariaValueText = data.labels[index];
  const tracks = lines((at, place) => data.centroids[at][place], view, { line: { width: view.length === 3 ? 8 : 3 }, hoverinfo: "skip" });
  const traces = [...samples(index, view), ...tracks, markers(data.centroids[index], view)];
  return plot("tracks", traces, { ...axesOf(sampleRanges, view), showlegend: false });
}

function drawStates() {
  const view = flatView();
  const states = { given: data.given, ordered: data.ordered, tracked: data.centroids };
  const present = Object.entries(states).filter(([id]) => element(id));
  const figures = present.map(([id, state]) => {
    const tracks = lines((at, place) => state[at][place], view, { line: { width: 1.5 }, hoverinfo: "skip" });
    return plot(id, [...tracks, markers(state[chosen("value")], view)], axesOf(centroidRanges, view));
  });
  return Promise.all(figures);
}

function drawCoordinates() {
  const first = element("coordinates") ? chosen("coordinates") : 0;
  const panels = [...document.querySelectorAll("#coordinate-panels .plot")];
  panels.forEach((panel, offset) => (panel.style.visibility = data.coordinates[first + offset] ? "" : "hidden"));
  return Promise.all(data.coordinates.slice(first, first + panels.length).map((one, offset) => drawCoordinate(panels[offset].id, one)));
}

function drawCoordinate(id, { name, values }) {
  const last = data.parameters.length - 1;
  const mode = last < MOST_MARKED_VALUES ? "lines+markers" : "lines";
  const style = { mode, line: { width: 1.5 }, marker: { size: 4 }, hovertemplate: "track %{text}: %{y}<extra></extra>" };
  const tracks = lines((at, place) => [data.parameters[at], values[at][place]], [0, 1], style);
  const ends = places.map((place) => [data.parameters[last], values[last][place]]);
  const written = markers(ends, [0, 1], {
    textposition: "middle right",
    textfont: { size: 10 },
    marker: { size: 4, line: { width: 0 } },
    cliponaxis: false,
    hovertemplate: "track %{text}: %{y}<extra></extra>",
  });
  const shapes = data.breaks.map((index) => ({
    type: "rect", x0: data.parameters[index], x1: data.parameters[Math.min(index + 1, last)], yref: "paper", y0: 0, y1: 1,
    fillcolor: shade("muted"), opacity: 0.15, line: { width: 0 },
  }));
  return plot(id, [...tracks, written], { xaxis: betaAxis(), yaxis: titled(name), shapes, uirevision: name, margin: { r: 20 } });
}

function drawPrediction() {
  if (!element("unseen")) return null;
  const { panels, dt, note } = data.predictions[chosen("unseen")];
  element("prediction-note").textContent = note;
  const view = flatView();
  const ranges = rangesOf(panels.flatMap((panel) => [...panel.centroids, ...(panel.path ?? [])]));
  const figures = panels.map((panel, index) => {
    element(`prediction-title-${index}`).textContent = panel.title;
    const path = panel.path ? [pathLine(panel.path, view, colourFor(panel), 0.7)] : [];
    return plot(`prediction-${index}`, [...path, markers(panel.centroids, view)], axesOf(ranges, view));
  });
  // A single coordinate is the last axis, after β.
  if (element("predicted-time")) figures.push(drawThroughTime(panels, dt, ranges, data.first_coordinate || view[0]), drawPredictedSpectra(panels));
  return Promise.all(figures);
}

// One row for each panel, on the same scales.
function drawThroughTime(panels, dt, ranges, axis) {
  const layout = { grid: { rows: panels.length, columns: 1, ygap: 0.3 }, xaxis: titled(data.time_name), annotations: [], uirevision: String([axis, dt]) };
  const traces = panels.map((panel, row) => {
    const number = row === 0 ? "" : row + 1;
    layout[`yaxis${number}`] = titled(data.axes[axis], { range: [...ranges[axis]] });
    layout.annotations.push({ text: panel.title, xref: "paper", x: 0, yref: `y${number} domain`, y: 1, yanchor: "bottom", showarrow: false });
    const line = { color: colourFor(panel), width: 1.2 };
    return { name: panel.title, mode: "lines", showlegend: false, x0: 0, dx: dt, y: panel.path?.map((point) => point[axis]), yaxis: `y${number}`, line };
  });
  return plot("predicted-time", traces, layout);
}

function drawErrors() {
  if (!data.validation) return null;
  const { values, errors, methods, measure, as_share } = data.validation;
  const traces = Object.entries(errors).map(([name, y], index) => {
    const line = { color: methods.includes(name) ? colourOf(index) : shade("muted"), dash: DASHES[index % DASHES.length] };
    return { name, x: values, y, mode: "lines+markers", line };
  });
  const yaxis = titled(measure, { rangemode: "tozero", tickformat: as_share ? ".3~%" : "" });
  return plot("errors", traces, { xaxis: betaAxis({ title: { text: "withheld β" } }), yaxis });
}

function drawCosts() {
  if (!data.flexible) return null;
  const { costs, proposed, links } = data.flexible;
  const values = data.parameters;
  const size = Math.max(4, Math.min(16, 300 / values.length));
  const marks = (name, pairs, marker) => ({ name, mode: "markers", x: pairs.map(([, x]) => x), y: pairs.map(([y]) => y), marker, hoverinfo: "skip" });
  const traces = [
    heatMap("least total distance", { x: values, y: values, z: costs, hovertemplate: "%{y:.12~g} to %{x:.12~g}: %{z:.4g}<extra></extra>" }),
    marks("proposed links", proposed, { symbol: "square-open", color: data.palette[4], size: size + 2 }),
    marks("final links", links, { color: data.palette[1], size: 0.6 * size }),
  ];
  return plot("costs", traces, { xaxis: betaAxis({ showgrid: false }), yaxis: betaAxis({ showgrid: false }) });
}

const dropPick = () => (pickedMatch = null);
restoreChoices();
keepToolbarsOutOfTabOrder();
moveByArrows(showButtons);
whenChanged("value", drawTracks, drawStates);
whenChanged("samples", drawTracks);
whenChanged("view", drawTracks, drawPrediction, drawPair, drawStates);
whenChanged("coordinates", drawCoordinates);
whenChanged("unseen", drawPrediction);
whenChanged("withheld", drawWithheld);
whenChanged("first", dropPick, drawPair);
whenChanged("second", dropPick, drawPair);
showButtons.forEach((button, index) => button.addEventListener("click", () => showMatch(index)));
start(() => Promise.all([drawTracks, drawCoordinates, drawPrediction, drawMotion, drawWithheld, drawErrors, drawPair, drawStates, drawCosts].map((draw) => draw())));
