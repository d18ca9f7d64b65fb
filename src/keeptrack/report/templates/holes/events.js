// An event: the maps before and after it, and whether the change was seen.
"use strict";

const CLOSE_UP = { size: 200, leastReach: 0.3, surroundings: 1.4 };
const MAPS_SEARCHED = 12;
const MOSTLY = 0.5;

const appears = (event) => ["birth", "split"].includes(event.kind);

// The last map with the old state of things and the first with the new. Either may be missing.
function mapsAround(event) {
  const subject = subjectOf(event);
  const earlier = maps.filter(({ time }) => time < event.time);
  const later = maps.slice(earlier.length);
  const showing = (id) => (map) => map.holes.has(id);
  if (appears(event)) {
    const after = later.find(showing(subject)) ?? later[0];
    const parent = event.kind === "split" && earlier.findLast(showing(event.id));
    return { before: parent || earlier.at(-1), after };
  }
  const heir = event.kind === "merge" && later.find((map) => map.holes.has(event.id) && !map.holes.has(subject));
  return { before: earlier.findLast(showing(subject)) ?? earlier.at(-1), after: heir || later[0] };
}

function showEvent(place) {
  const event = events[place];
  const { before, after } = mapsAround(event);
  play(false);
  return change({ event: place, picked: subjectOf(event), place: (after ?? before).place });
}

// The pixels of the hole that appears or vanishes, on whichever side of the event shows it.
async function footprint(event, sides) {
  const map = sides[appears(event) ? "after" : "before"];
  const pixels = [];
  if (map) (await idsOf(map)).forEach((id, at) => id === subjectOf(event) && pixels.push(at));
  return pixels;
}

// The maps from one side to the other on which most of these pixels were not observed.
async function blindMaps(pixels, { before, after }) {
  const between = maps.slice(before?.place ?? after.place, (after ?? before).place + 1);
  const stride = Math.ceil(between.length / MAPS_SEARCHED);
  const blind = [];
  for (const map of between.filter((one, step) => step % stride === 0 || one === after)) {
    const ids = await idsOf(map);
    if (pixels.filter((at) => ids[at] === UNOBSERVED).length > MOSTLY * pixels.length) blind.push(map);
  }
  return blind;
}

function account(event, { before, after }, pixels, blind) {
  const sentences = [`Hole ${event.id} ${deed(event)}, ${minute(event.time)}.`];
  const lacksMaps = after && before && after.map - before.map > after.place - before.place;
  if (blind.length) {
    const when = blind.length > 1 ? `from ${minute(blind[0].time)} to` : "at";
    sentences.push(`The place was out of view ${when} ${minute(blind.at(-1).time)}.`);
    if (!lacksMaps) sentences.push("The change itself was not seen.");
  }
  if (!before) sentences.push("This page holds no earlier map.");
  if (!pixels.length) sentences.push(`Hole ${subjectOf(event)} shows on neither of the maps next to it.`);
  if (lacksMaps) sentences.push("The page is thinned; these are its nearest maps.");
  return sentences.join(" ");
}

// From above the hole that appears or vanishes, and wide enough for its pixels and the middle of its relative.
function closeUpOf(event, pixels, sides) {
  const sightings = (id) => Object.values(sides).map((map) => map?.holes.get(id)).filter(Boolean);
  const { lat, lon } = sightings(subjectOf(event))[0] ?? tracks.get(subjectOf(event));
  const places = pixels.map((at) => [latOf(Math.floor(at / mapWidth)), lonOf(at % mapWidth)]);
  places.push(...sightings(event.id).map((hole) => [hole.lat, hole.lon]));
  const viewpoint = { lat, lon, size: 2, reach: 1 };
  const lowest = places.reduce((low, place) => Math.min(low, project(viewpoint, ...place).height), 1);
  const reach = CLOSE_UP.surroundings * Math.sqrt(1 - Math.max(lowest, 0) ** 2);
  return { ...viewpoint, size: CLOSE_UP.size, reach: Math.min(1, Math.max(CLOSE_UP.leastReach, reach)) };
}

async function drawEvent() {
  const event = events[state.event];
  element("change").hidden = element("before-and-after").hidden = !event;
  if (!event) return;
  const sides = mapsAround(event);
  const pixels = await footprint(event, sides);
  const blind = await blindMaps(pixels, sides);
  const pictures = await Promise.all(Object.values(sides).map((map) => map && pictureOf(map)));
  if (event !== events[state.event]) return; // The reader has moved on.

  element("change").textContent = account(event, sides, pixels, blind);
  const viewpoint = closeUpOf(event, pixels, sides);
  Object.entries(sides).forEach(([side, map], index) => {
    const button = element(side);
    button.hidden = !map;
    if (!map) return;
    button.querySelector("small").textContent = `${side === "before" ? "Before" : "After"}\n${minute(map.time)}`;
    drawGlobe(button.querySelector("canvas"), map, pictures[index], viewpoint);
  });
}

// From the event on show, or else from the map's time.
function neighbouringEvent(step) {
  if (state.event !== null) return events[state.event + step] ? state.event + step : -1;
  const now = shownMap().time;
  return step > 0 ? events.findIndex(({ time }) => time >= now) : events.findLastIndex(({ time }) => time <= now);
}

for (const [action, step] of [["earlierEvent", -1], ["laterEvent", 1]]) {
  offer(action, () => showEvent(neighbouringEvent(step)), () => neighbouringEvent(step) >= 0);
}
for (const side of ["before", "after"]) {
  const mapOfSide = () => state.event !== null && mapsAround(events[state.event])[side];
  element(side).addEventListener("click", () => {
    change({ place: mapOfSide().place });
    element("sun").scrollIntoView({ block: "center" });
  });
  listen(["event", "place"], () => (element(side).ariaPressed = String(mapOfSide() === shownMap())));
}
listen(["event", "euv", "polarity"], drawEvent);
