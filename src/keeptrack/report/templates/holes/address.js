// The state lives in the page's address too, so that Back, a reload and a link all restore it. Then the page starts.
"use strict";

const SAVE_EVERY_MS = 400; // Browsers refuse to change the address much more often.
let resting = false;

const isIn = (list) => (value) => Number.isInteger(value) && value in list;
const isPair = (value) => Array.isArray(value) && value.length === 2 && value.every(Number.isFinite);
const isRange = (value) => isPair(value) && value[0] < value[1];
const areDates = (times) => times.every((time) => !Number.isNaN(new Date(time).getTime()));
const meetsMaps = ([start, end]) => start < data.span[1] + data.margin && end > data.span[0] - data.margin;
const isSwitch = (name) => (value) => typeof value === "boolean" && element(name) !== null;

// An address may be mistyped, or be that of an earlier page of the same name.
const SOUND = {
  place: isIn(maps),
  picked: (id) => colours.has(id),
  event: isIn(events),
  zoom: (times) => isRange(times) && areDates(times) && meetsMaps(times),
  box: (box) => Array.isArray(box) && isRange(box.slice(1)),
  euv: isSwitch("euv"),
  polarity: isSwitch("polarity"),
  log: isSwitch("log"),
};

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

function stateInAddress() {
  const given = [...new URLSearchParams(location.hash.slice(1))].map(([name, text]) => [name, parsed(text)]);
  const sound = given.filter(([name, value]) => Object.hasOwn(SOUND, name) && SOUND[name](value));
  const found = { ...DEFAULTS, ...Object.fromEntries(sound) };
  if (found.event !== null) found.picked = subjectOf(events[found.event]);
  return found;
}

function saveState() {
  if (resting) return;
  const changed = Object.entries(state).filter(([name, value]) => value !== DEFAULTS[name]);
  const address = new URL(location);
  address.hash = new URLSearchParams(changed.map(([name, value]) => [name, JSON.stringify(value)]));
  if (address.href === location.href) return;
  history.replaceState(null, "", address);
  resting = true;
  setTimeout(() => {
    resting = false;
    saveState();
  }, SAVE_EVERY_MS);
}

Object.assign(state, stateInAddress());
listen(Object.keys(state), saveState);
addEventListener("hashchange", () => change(stateInAddress()));
addEventListener("pagehide", () => play(false));
start(drawAll);
