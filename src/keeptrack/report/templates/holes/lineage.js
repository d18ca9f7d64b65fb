// The lineage chart.
"use strict";

// In a crowd, only the picked hole has its ID and markers.
const CROWD = { holes: 120, rowHeight: 12, pixelsPerName: 9 };
const ROW_HEIGHT = 20;
const MAX_HEIGHT = 900;
const LEAST_BAR_PIXELS = 2;
const MARKER = { size: 10, room: 12 }; // Pixels.
const SYMBOLS = { birth: "circle", death: "x", split: "triangle-up", merge: "diamond" };

const hiddenSpells = rowsOf(data.hidden).map(({ id, start, end }) => ({ id, start: start - data.margin, end }));
const lives = [...tracks.values()].map(({ id, first_seen: start, last_seen: end }) => ({ id, start, end }));
const rowCount = Math.max(...data.tracks.row) + 1;
const rowHeight = Math.min(ROW_HEIGHT, MAX_HEIGHT / rowCount);
const rowOf = (id) => tracks.get(id).row;

// The hole that appears or vanishes.
const subjectOf = (event) => event.other_id ?? event.id;

// What the event's own hole does.
function deed({ kind, other_id: other, provisional }) {
  const split = other ? `sheds hole ${other}` : "splits";
  const deeds = { birth: "is born", death: "dies", split, merge: `takes in hole ${other}` };
  return deeds[kind] + (provisional ? " (provisional)" : "");
}

// Each marker lies on the row of the hole that appears or vanishes, so a busy parent's do not pile up.
// One that would still cover another moves along its row to the nearest free place.
function markersOf(shown) {
  const step = (MARKER.room * stretch()) / plotWidth("lineage");
  const rowsCovered = MARKER.room / rowHeight - 0.1;
  const markers = [];
  for (const event of shown) {
    const [wanted, value] = [event.other_time ?? event.time, rowOf(subjectOf(event))];
    const near = markers.filter((other) => Math.abs(other.value - value) < rowsCovered);
    const isFree = (time) => near.every((other) => Math.abs(other.time - time) > 0.99 * step);
    const isWhole = (time) => isInRange(time - step / 2) && isInRange(time + step / 2);
    const beside = near.flatMap((other) => [other.time + step, other.time - step]).filter(isWhole);
    const free = [wanted, ...beside].filter(isFree);
    const time = free.length ? least(free, (one) => Math.abs(one - wanted)) : wanted;
    const text = () => [deed(event), minute(event.time)];
    markers.push({ time, value, id: event.id, event: events.indexOf(event), text });
  }
  return markers;
}

function eventTraces(shown, markers, isStrong) {
  const ink = (event) => faded(shade("ink"), isStrong(event) ? 1 : NOT_PICKED);
  const joins = groupBy(shown.filter((event) => event.other_id), ink);
  const join = (event) => [
    { time: event.time, value: rowOf(event.id) },
    { time: event.other_time, value: rowOf(event.other_id) },
  ];
  const mode = shown.length > CROWD.holes ? "lines" : "lines+markers"; // A dot shows on which row a join ends.
  const joinStyle = (color) => ({ mode, line: { color, width: 1 }, marker: { color, size: 4 } });
  const marked = markers.map(({ event }) => events[event]);
  const marker = {
    symbol: marked.map(({ kind, provisional }) => SYMBOLS[kind] + (provisional ? "-open" : "")),
    color: marked.map(ink),
    size: MARKER.size,
    line: { color: shade("card"), width: 1 },
  };
  return [
    ...[...joins].map(([color, group]) => trace(group.map(join), joinStyle(color))),
    trace([markers], { name: "events", mode: "markers", marker }),
  ];
}

function lineage() {
  const shown = lives.filter(inRange);
  const crowded = shown.length > CROWD.holes || rowHeight < CROWD.rowHeight;
  const concerns = (event) => state.picked !== null && [event.id, event.other_id].includes(state.picked);
  const isStrong = (event) => concerns(event) || (state.picked === null && !crowded);
  const eventsShown = events.filter((event) => isInRange(event.time) || isInRange(event.other_time ?? event.time));
  const markers = markersOf(crowded ? eventsShown.filter(concerns) : eventsShown);

  const briefest = (LEAST_BAR_PIXELS * stretch()) / plotWidth("lineage");
  const bar = (phrase) => ({ id, start, end }) =>
    [start, Math.max(end, start + briefest)].map((time) => ({ time, value: rowOf(id), id, text: () => [phrase] }));
  const missing = shown.map(bar("not found, or no map"));
  const hidden = hiddenSpells.filter(inRange).map(bar("out of view"));
  const seen = spells.filter(inRange).map(bar("seen"));
  const traces = [
    ...byColour(missing, (color) => ({ line: { color, width: 1 } })),
    trace(hidden, { line: { color: shade("card"), width: 3 } }),
    ...byColour(hidden, (color) => ({ line: { color, width: 2, dash: "2px,3px" } })),
    ...byColour(seen, (color) => ({ line: { color, width: Math.max(1, rowHeight / 2) } })),
    ...eventTraces(eventsShown, markers, isStrong),
  ];

  const allNamed = !crowded && shown.length * CROWD.pixelsPerName < element("lineage").clientWidth;
  const named = shown.filter(({ id }) => data.sharesRows && (allNamed || id === state.picked));
  const names = pickedFirst(named).map(({ id, start }) => ({
    id,
    points: [{ time: Math.max(start - data.margin, range()[0]), value: rowOf(id) }],
    sides: [[-1, 0]],
    radius: MARKER.size / 2,
  }));
  const ticked = data.sharesRows ? [] : [...tracks.values()];
  const yaxis = {
    title: { text: data.sharesRows ? "Holes, sharing rows" : "ID" },
    range: [rowCount - 0.3, -0.7],
    fixedrange: true,
    tickvals: ticked.map((track) => track.row),
    ticktext: ticked.map(({ id }) => (id === state.picked ? `<b>▸ ${id}</b>` : String(id))),
    showgrid: false,
  };
  const targets = { marks: markers.map((marker) => [marker]), lines: [...missing, ...hidden, ...seen] };
  return { traces, yaxis, names, targets, height: Math.max(120, rowCount * rowHeight + MARGIN.t + MARGIN.b) };
}

addChart("lineage", lineage);
