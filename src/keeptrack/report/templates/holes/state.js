// What the views share: the tables, and the state that the reader changes. Views listen for changes.
"use strict";

function rowsOf(columns) {
  const names = Object.keys(columns);
  return columns[names[0]].map((_, row) => Object.fromEntries(names.map((name) => [name, columns[name][row]])));
}

const byId = (rows = []) => new Map(rows.map((row) => [row.id, row]));
const least = (items, score) => items.reduce((best, item) => (score(item) < score(best) ? item : best));

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function readMaps() {
  const [holes, labels] = [data.holes, data.labels].map((table) => groupBy(rowsOf(table), (row) => row.map));
  return rowsOf(data.maps).map((row, place) => ({
    ...row,
    place,
    holes: byId(holes.get(row.map)),
    labels: labels.get(row.map) ?? [],
  }));
}

const maps = readMaps();
const tracks = byId(rowsOf(data.tracks));
const events = rowsOf(data.events);
// A hole that is too slight for the tables may still be on a map, in the outlook or behind a stream.
const coloursIn = (table) => table.id.map((id, row) => [id, table.colour[row]]);
const colours = new Map([data.holes, data.tracks, data.outlook, data.streams].flatMap(coloursIn));
colours.delete(0); // A stream of no known hole.
const colourOfHole = (id) => (colours.has(id) ? colourOf(colours.get(id)) : shade("muted"));
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

const DEFAULTS = {
  place: 0, // On the slider.
  picked: null,
  event: null, // A place in `events`.
  zoom: null, // The first and last time in the charts.
  box: null, // The chart in which a box was dragged, and its least and greatest value.
  euv: true,
  polarity: false,
  log: true,
};
const state = { ...DEFAULTS };
const shownMap = () => maps[state.place];

const listeners = [];

// The listener is called at the start, with a new theme, and whenever one of these parts of the state changes.
const listen = (names, listener) => listeners.push({ names, listener });
const drawAll = () => Promise.all(listeners.map(({ listener }) => listener()));

function change(news) {
  const changed = Object.keys(news).filter((name) => news[name] !== state[name]);
  Object.assign(state, news);
  const concerned = listeners.filter(({ names }) => names.some((name) => changed.includes(name)));
  return busyWith(() => Promise.all(concerned.map(({ listener }) => listener())));
}

// Pick a hole, or none with null. The map moves to the one nearest to `time` that shows the hole.
function pick(id, time = shownMap().time) {
  const showing = maps.filter((map) => map.holes.has(id));
  const { place } = least(showing.length ? showing : maps, (map) => Math.abs(map.time - time));
  if (place !== state.place) play(false);
  return change({ picked: id, place, event: null });
}

// Buttons name what they do in `data-action`. An action is a function, and a test of whether it can be done now.
function offer(action, run, isPossible) {
  const buttons = document.querySelectorAll(`[data-action="${action}"]`);
  for (const button of buttons) button.addEventListener("click", () => isPossible() && run());
  // Not `disabled`, which would drop the keyboard's focus.
  listen(Object.keys(state), () => buttons.forEach((button) => (button.ariaDisabled = String(!isPossible()))));
}

for (const name of ["euv", "polarity", "log"].filter(element)) {
  element(name).addEventListener("change", (event) => change({ [name]: event.target.checked }));
  listen([name], () => (element(name).checked = state[name]));
}
