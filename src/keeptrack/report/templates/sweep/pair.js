// Two values and their matches. Both figures number the centroids by track.
"use strict";

// Distances between tracks, in the sweep's metric if the page holds them and else as drawn.
function distances(first, second) {
  const stored = data.distances[`${Math.min(first, second)},${Math.max(first, second)}`];
  if (stored) return { name: data.metric, at: (i, j) => (first <= second ? stored[i][j] : stored[j][i]) };
  const from = (index, place) => data.centroids[index][place].slice(data.first_coordinate);
  const at = (i, j) => Math.hypot(...from(first, i).map((x, axis) => x - from(second, j)[axis]));
  return { name: data.drawn_metric, at };
}

function drawPair() {
  const [first, second] = [chosen("first"), chosen("second")];
  const picked = data.tracks.indexOf(Number(showButtons[pickedMatch]?.dataset.track));
  showButtons.forEach((button, index) => button.closest("tr").classList.toggle("picked", index === pickedMatch));
  element("picked").textContent = picked < 0 ? "" : `Track ${numbers[picked]} is marked.`;
  listMargins(first, second, picked);
  return Promise.all([drawJoins(first, second, picked), drawAssignment(first, second, picked)]);
}

// The chains of links that lead from one value to the other.
function chainsBetween(first, second) {
  const inwardFrom = (index) => (index === null ? [] : [index, ...inwardFrom(data.chains[index].towards)]);
  const [one, other] = [inwardFrom(first), inwardFrom(second)];
  return [...one, ...other].filter((index) => one.includes(index) !== other.includes(index)).map((index) => data.chains[index]);
}

function listMargins(first, second, picked) {
  const chains = chainsBetween(first, second);
  const links = chains.reduce((sum, chain) => sum + chain.links, 0);
  const indirect = `These two are matched by way of ${links} links, so each track shows its least margin among them.`;
  element("chain").textContent = links === 0 ? "Choose two different values." : links > 1 ? indirect : "";
  const size = (margin) => (margin === "∞" ? Infinity : Number(margin));
  const items = (links ? places : []).map((place) => {
    const least = chains.map((chain) => chain.margins[place]).reduce((a, b) => (size(b) < size(a) ? b : a));
    const doubtful = chains.some((chain) => chain.doubtful[place]);
    const item = document.createElement("li");
    item.textContent = `Track ${numbers[place]}: ${least}${doubtful ? " (doubtful)" : ""}`;
    item.style.borderLeftColor = colours[place];
    item.classList.toggle("picked", place === picked);
    return item;
  });
  element("margins").replaceChildren(...items);
}

function drawJoins(first, second, picked) {
  const view = chosenView();
  const [from, to] = [data.centroids[first], data.centroids[second]];
  const joins = (some, style) => through(some.flatMap((place) => [from[place], to[place], null]), view, { ...unlabelled, ...style });
  const ring = { symbol: "circle-open", color: shade("ink"), size: view.length === 3 ? 12 : 22, line: { width: 2 } };
  const traces = [
    joins(places, { mode: "lines", line: { color: shade("muted"), width: 2 } }),
    joins(picked < 0 ? [] : [picked], { mode: "lines+markers", line: { color: shade("ink"), width: 5 }, marker: ring }),
    markers(from, view, { name: `β = ${data.labels[first]}`, showlegend: true }),
    markers(to, view, { name: `β = ${data.labels[second]}`, showlegend: true, mode: "markers", marker: { symbol: "diamond-open", line: { width: 2 } } }),
  ];
  return plot("pair", traces, axesOf(rangesOf([...from, ...to]), view));
}

function drawAssignment(first, second, picked) {
  const { name, at } = distances(first, second);
  const z = places.map((i) => places.map((j) => at(i, j)));
  const grid = heatMap(`distance (${name})`, {
    x: numbers,
    y: numbers,
    z,
    zmax: z.flat().reduce((a, b) => Math.max(a, b)) || 1,
    zmin: 0,
    hovertemplate: "track %{y} to track %{x}: %{z:.4g}<extra></extra>",
  });
  const symbol = places.map((place) => (place === picked ? "circle" : "circle-open"));
  const rings = {
    mode: "markers",
    x: numbers,
    y: numbers,
    text: places.map((place) => `${data.input_labels[first][place]} and ${data.input_labels[second][place]}`),
    customdata: places.map((place) => at(place, place)),
    marker: { symbol, color: "white", size: Math.max(3, Math.min(14, 220 / places.length)) },
    hovertemplate: "track %{x}: %{customdata:.4g}<br>labelled %{text} in the input<extra></extra>",
  };
  const axis = (index) => titled(`track at β = ${data.labels[index]}`, { type: "category", showgrid: false, range: [-0.5, places.length - 0.5] });
  return plot("assignment", [grid, rings], { xaxis: axis(second), yaxis: axis(first), showlegend: false });
}

function showMatch(index) {
  const { start, end } = showButtons[index].dataset;
  [element("first").value, element("second").value] = [start, end];
  pickedMatch = index;
  rememberChoices();
  drawPair();
  element("pair-section").scrollIntoView();
}
