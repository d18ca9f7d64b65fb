// The stretch of time that all the charts show.
"use strict";

const ZOOM_STEP = 2;
const LEAST_STRETCH = 4 * data.margin;
const ROOM_FOR_IDS = 0.04 * (data.span[1] - data.span[0]);
const wholeRange = [data.span[0] - data.margin - ROOM_FOR_IDS, data.span[1] + 2 * data.margin + ROOM_FOR_IDS / 4];

const range = () => state.zoom ?? wholeRange;
const stretch = () => range()[1] - range()[0];
const inRange = ({ start, end }) => end >= range()[0] && start <= range()[1];
const isInRange = (time) => inRange({ start: time, end: time });

// A range of this length, as near to `middle` as the catalogue's own range allows.
function rangeAround(middle, length) {
  const [first, last] = wholeRange;
  const kept = Math.min(Math.max(length, LEAST_STRETCH), last - first);
  const start = Math.min(Math.max(middle - kept / 2, first), last - kept);
  return [Math.round(start), Math.round(start + kept)];
}

const resetZoom = () => change({ zoom: null, box: null });

function zoomBy(factor) {
  const length = stretch() / factor;
  if (length >= wholeRange[1] - wholeRange[0]) return resetZoom();
  const middle = isInRange(shownMap().time) ? shownMap().time : range()[0] + stretch() / 2;
  return change({ zoom: rangeAround(middle, length), box: null });
}

function zoomToPicked() {
  const { first_seen: first, last_seen: last } = tracks.get(state.picked);
  return change({ zoom: rangeAround((first + last) / 2, 1.5 * (last - first) + 3 * LEAST_STRETCH), box: null });
}

const ZOOM_ACTIONS = [
  ["zoomIn", ["+", "="], () => zoomBy(ZOOM_STEP), () => stretch() > LEAST_STRETCH],
  ["zoomOut", ["-", "−"], () => zoomBy(1 / ZOOM_STEP), () => state.zoom !== null],
  ["resetZoom", ["0"], resetZoom, () => state.zoom !== null],
  ["zoomToPicked", ["z", "Z"], zoomToPicked, () => tracks.has(state.picked)],
];

for (const [action, keys, run, isPossible] of ZOOM_ACTIONS) {
  offer(action, run, isPossible);
  document.addEventListener("keydown", (event) => {
    const isBrowsers = event.ctrlKey || event.metaKey || event.altKey;
    if (keys.includes(event.key) && !isBrowsers && isPossible()) run();
  });
}
