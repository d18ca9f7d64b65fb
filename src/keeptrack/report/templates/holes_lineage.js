// The lineage chart.
"use strict";

const MAX_LABELS = 120;
const SYMBOLS = { birth: "circle", death: "x", split: "triangle-up", merge: "diamond" };
const hiddenSpells = rowsOf(data.hidden).map(({ id, start, end }) => ({ id, start: start - data.margin, end }));
const rowCount = Math.max(...data.tracks.row) + 1;
const rowHeight = Math.min(20, 900 / rowCount);
const rowOf = (id) => tracks.get(id).row;

// Only points can be clicked, so a level line gets one every few pixels.
function level({ id, start, end }, text) {
  const [from, to] = [Math.max(start, range[0]), Math.min(end, range[1])];
  const steps = Math.ceil((Math.min(80, 8000 / rowCount) * (to - from)) / (range[1] - range[0])) || 1;
  return Array.from({ length: steps + 1 }, (_, step) => [from + ((to - from) * step) / steps, rowOf(id), id, text]);
}

function describe({ kind, other_id: other, provisional }) {
  const text = { birth: "is born", death: "dies", split: `splits${other ? ` off ${other}` : ""}`, merge: `takes in ${other}` };
  return text[kind] + (provisional ? " (provisional)" : "");
}

function eventTraces(crowded) {
  const shown = events.filter(({ time }) => inRange({ start: time, end: time }));
  const concerns = (event) => [event.id, event.other_id].includes(state.picked);
  const groups = groupBy(shown, (event) => `${event.kind} ${event.provisional} ${concerns(event)}`);
  return [...groups.values()].flatMap((group) => {
    const [first] = group;
    const strong = concerns(first) || (state.picked === null && !crowded);
    const joins = group.filter((event) => event.other_id).map((event) => [
      [event.time, rowOf(event.id)],
      [event.other_time, rowOf(event.other_id)],
    ]);
    const marks = group.map((event) => [[event.time, rowOf(event.id), event.id, describe(event)]]);
    const color = faded(shade("ink"), strong ? 1 : 0.3);
    const symbol = SYMBOLS[first.kind] + (first.provisional ? "-open" : "");
    const marker = { symbol, size: first.other_id ? 10 : 8, color, line: { color: shade("card"), width: 1 } };
    const line = { color, width: 1 };
    const lines = trace(joins, { line, hoverinfo: "skip", hovertemplate: "" });
    return crowded && !strong ? [lines] : [lines, trace(marks, { mode: "markers", marker })];
  });
}

function lineage() {
  const lives = [...tracks.values()].map(({ id, first_seen, last_seen }) => ({ id, start: first_seen, end: last_seen })).filter(inRange);
  const crowded = lives.length > MAX_LABELS || rowHeight < 10;
  const hidden = hiddenSpells.filter(inRange).map((spell) => level(spell, "is out of view"));
  const named = lives.filter(({ id }) => data.sharesRows && (!crowded || id === state.picked));
  const starts = named.map(({ id, start }) => [[Math.max(start - data.margin, range[0] + (range[1] - range[0]) / 30), rowOf(id), id]]);
  const traces = [
    ...byColour(lives.map((life) => level(life)), (color) => ({ line: { color, width: 1 }, hoverinfo: "skip", hovertemplate: "" })),
    trace(hidden, { line: { color: shade("card"), width: 3 }, hoverinfo: "skip", hovertemplate: "" }),
    ...byColour(hidden, (color) => ({ line: { color, width: 2, dash: "2px,3px" } })),
    ...byColour(spells.filter(inRange).map((spell) => level(spell)), (color) => ({ line: { color, width: Math.max(1, rowHeight / 2) } })),
    ...eventTraces(crowded),
    trace(starts, { mode: "text", texttemplate: "%{customdata} ", textposition: "middle left", textfont: { size: 11 } }),
  ];
  const labelled = data.sharesRows ? [] : [...tracks.values()];
  const yaxis = {
    title: { text: data.sharesRows ? "Holes, sharing rows" : "ID" },
    range: [rowCount - 0.3, -0.7],
    tickvals: labelled.map((track) => track.row),
    ticktext: labelled.map(({ id }) => (id === state.picked ? `<b>▸ ${id}</b>` : String(id))),
    showgrid: false,
  };
  return { traces, yaxis, height: Math.max(120, rowCount * rowHeight + 60) };
}

addChart("lineage", lineage);
