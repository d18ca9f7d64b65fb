// What the views share: the tables, the map on show and the picked hole. Views listen for changes.
"use strict";

const rowsOf = (columns) =>
  columns.id.map((_, row) => Object.fromEntries(Object.keys(columns).map((name) => [name, columns[name][row]])));
const tracks = new Map(rowsOf(data.tracks).map((track) => [track.id, track]));
const events = rowsOf(data.events);
const state = { place: 0, picked: null };

const stamp = (time) => new Date(time).toISOString().slice(0, -1).replace("T", " ");
const minute = (time) => stamp(time).slice(0, 16);
const counted = (number) => number.toLocaleString("en");

// A hole that is too slight for the tables may still be on a map.
const colourOfHole = (id) =>
  colourOf(tracks.get(id)?.colour ?? data.maps.find((map) => id in map.colours).colours[id]);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function make(tag, properties = {}, style = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  Object.assign(made.style, style);
  return made;
}

const listeners = { theme: [], place: [], pick: [] };
const listen = (changes, listener) => changes.forEach((change) => listeners[change].push(listener));
const announce = (change) => Promise.all(listeners[change].map((listener) => listener()));

function goTo(place) {
  state.place = place;
  return announce("place");
}

// Pick a hole, or none with null. The map moves to the one nearest to `time` that shows the hole.
async function pick(id, time = data.maps[state.place].time) {
  delete document.body.dataset.ready;
  state.picked = id;
  const showing = data.maps.filter((map) => id in map.colours);
  const distance = (map) => Math.abs(map.time - time);
  const nearest = (showing.length ? showing : data.maps).reduce((a, b) => (distance(b) < distance(a) ? b : a));
  await Promise.all([goTo(data.maps.indexOf(nearest)), announce("pick")]);
  document.body.dataset.ready = "true";
}

const toggle = (id) => pick(id === state.picked ? null : id);
