// The lineage chart.
"use strict";

// In a crowd, only the picked hole has its ID and markers.
const CROWD = { holes: 120, rowHeight: 10, pixelsPerName: 9 };
const ROW_HEIGHT = 20;
const MAX_HEIGHT = 900;
const POINTS = { acrossRow: 80, acrossAllRows: 8000 };
const LEAST_BAR_PIXELS = 2;
const MARKER_REACH = 9; // Pixels to each side.
const SYMBOLS = { birth: "circle", death: "x", split: "triangle-up", merge: "diamond" };

const hiddenSpells = rowsOf(data.hidden).map(({ id, start, end }) => ({ id, start: start - data.margin, end }));
const lives = [...tracks.values()].map(({ id, first_seen: start, last_seen: end }) => ({ id, start, end }));
const rowCount = Math.max(...data.tracks.row) + 1;
const rowHeight = Math.min(ROW_HEIGHT, MAX_HEIGHT / rowCount);
const rowOf = (id) => tracks.get(id).row;

// Only points can be clicked, so a level line gets one every few pixels.
function level({ id, start, end }, text) {
  const [from, to] = [Math.max(start, range()[0]), Math.min(end, range()[1])];
  const acrossRow = Math.min(POINTS.acrossRow, POINTS.acrossAllRows / rowCount);
  const steps = Math.ceil((acrossRow * (to - from)) / stretch()) || 1;
  return Array.from({ length: steps + 1 }, (_, step) => [from + ((to - from) * step) / steps, rowOf(id), id, text]);
}

// What the event's own hole does.
function deed({ kind, other_id: other, provisional }) {
  const split = other ? `sheds hole ${other}` : "splits";
  const deeds = { birth: "is born", death: "dies", split, merge: `takes in hole ${other}` };
  return deeds[kind] + (provisional ? " (provisional)" : "");
}

function eventTraces(crowded) {
  const concerns = (event) => state.picked !== null && [event.id, event.other_id].includes(state.picked);
  const shown = events.filter(({ time }) => isInRange(time));
  const groups = groupBy(shown, (event) => `${event.kind} ${event.provisional} ${concerns(event)}`);
  return [...groups.values()].flatMap((group) => {
    const [first] = group;
    const strong = concerns(first) || (state.picked === null && !crowded);
    const color = faded(shade("ink"), strong ? 1 : NOT_PICKED);
    const joins = group.filter((event) => event.other_id).map((event) => [
      [event.time, rowOf(event.id)],
      [event.other_time, rowOf(event.other_id)],
    ]);
    const lines = trace(joins, { line: { color, width: 1 }, ...NO_HOVER });
    if (crowded && !strong) return [lines];

    const symbol = SYMBOLS[first.kind] + (first.provisional ? "-open" : "");
    const marker = { symbol, size: first.other_id ? 11 : 9, color, line: { color: shade("card"), width: 1 } };
    const marks = group.map((event) => [event.time, rowOf(event.id), event.id, deed(event)]);
    const meta = { events: group.map((event) => events.indexOf(event)) };
    return [lines, trace([marks], { mode: "markers", marker, meta })];
  });
}

// The points of the bars would otherwise take the clicks that are meant for a marker upon them.
function sparingMarkers(bars, markers) {
  const drawn = markers.flatMap(({ meta }) => meta?.events ?? []).map((place) => events[place]);
  const marked = groupBy(drawn, (event) => rowOf(event.id));
  const reach = (MARKER_REACH * stretch()) / element("lineage").clientWidth;
  const isClear = ([time, row]) => !marked.get(row)?.some((event) => Math.abs(event.time - time) < reach);
  return bars.map((points) => points.filter(isClear));
}

function lineage() {
  const shown = lives.filter(inRange);
  const crowded = shown.length > CROWD.holes || rowHeight < CROWD.rowHeight;
  const briefest = (LEAST_BAR_PIXELS * stretch()) / element("lineage").clientWidth;
  const ends = ({ id, start, end }) => [start, Math.max(end, start + briefest)].map((time) => [time, rowOf(id), id]);
  const [seen, hidden] = [spells.filter(inRange), hiddenSpells.filter(inRange)];
  const markers = eventTraces(crowded);
  const bars = [...seen.map((spell) => level(spell)), ...hidden.map((spell) => level(spell, "is out of view"))];
  const traces = [
    ...byColour(shown.map(ends), (color) => ({ line: { color, width: 1 }, ...NO_HOVER })),
    trace(hidden.map(ends), { line: { color: shade("card"), width: 3 }, ...NO_HOVER }),
    ...byColour(hidden.map(ends), (color) => ({ line: { color, width: 2, dash: "2px,3px" }, ...NO_HOVER })),
    ...byColour(seen.map(ends), (color) => ({ line: { color, width: Math.max(1, rowHeight / 2) }, ...NO_HOVER })),
    trace(sparingMarkers(bars, markers), { line: { width: 0, color: shade("muted") } }),
    ...markers,
  ];

  const allNamed = !crowded && shown.length * CROWD.pixelsPerName < element("lineage").clientWidth;
  const named = shown.filter(({ id }) => data.sharesRows && (allNamed || id === state.picked));
  const names = pickedFirst(named).map(({ id, start }) => ({
    id,
    points: [[Math.max(start - data.margin, range()[0]), rowOf(id)]],
    sides: [[-1, 0]],
    radius: 2,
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
  return { traces, yaxis, names, height: Math.max(120, rowCount * rowHeight + MARGIN.t + MARGIN.b) };
}

addChart("lineage", lineage);
