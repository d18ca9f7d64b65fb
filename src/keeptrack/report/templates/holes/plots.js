// Area, latitude and flux against time, and the time-latitude diagram.
"use strict";

const PIXELS_PER_NAME = 70;
const NAME_AT = [0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9, 0]; // Shares of a hole's points, in order of preference.
const HEADROOM = 0.08;
const LEAST_RANGE_DEG = 4;
const LEAST_DECADES = 1;
const RATIO_FOR_DECADE_TICKS = 30; // A narrower logarithmic axis has ticks at 2 and 5 too.

const pointsInRange = () => spells.flatMap(({ points }) => points).filter(({ time }) => isInRange(time));

// The picked hole's ID, and those of the most prominent holes, each at a point of its own line.
function names(read) {
  const known = pointsInRange().filter((point) => read(point) !== null);
  const holes = [...groupBy(known, (point) => point.id)].map(([id, points]) => ({
    id,
    sides: ON,
    prominence: points.reduce((sum, point) => sum + point.area_sr, 0),
    points: NAME_AT.map((share) => points[Math.floor(share * points.length)]).map((point) => [point.time, read(point)]),
  }));
  holes.sort((a, b) => b.prominence - a.prominence);
  const count = state.picked === null ? element("bands").clientWidth / PIXELS_PER_NAME : 0;
  return holes.filter(({ id }, rank) => rank < count || id === state.picked);
}

// The least and greatest value that an axis has to show: while zoomed, the picked hole's if it has any in range.
function extremes(read) {
  const known = pointsInRange().filter((point) => read(point) !== null);
  const picked = known.filter(({ id }) => state.zoom && id === state.picked);
  const values = (picked.length ? picked : known).map(read).sort((a, b) => a - b);
  return values.length ? [values[0], values.at(-1)] : [1, 1];
}

function withHeadroom([low, high], leastRange) {
  const spare = Math.max(HEADROOM * (high - low), (leastRange - (high - low)) / 2);
  return [low - spare, high + spare];
}

// Any step to or from a hole that is partly out of view is dotted.
function timePlot(read, unit, yaxis) {
  const paths = { whole: [], partial: [], loneWhole: [], lonePartial: [] };
  for (const spell of spells.filter(inRange)) {
    const points = spell.points.filter((point) => read(point) !== null);
    const placed = points.map((point) => {
      const caveat = point.partial ? `, ${shareInView(point)} in view` : "";
      return [point.time, read(point), point.id, significant(read(point)) + unit + caveat];
    });
    if (points.length === 1) paths[points[0].partial ? "lonePartial" : "loneWhole"].push(placed);
    for (let index = 1, kind, before; index < points.length; index++, before = kind) {
      kind = points[index - 1].partial || points[index].partial ? "partial" : "whole";
      if (kind !== before) paths[kind].push([placed[index - 1]]);
      paths[kind].at(-1).push(placed[index]);
    }
  }
  const dots = (symbol) => (color, picked) => ({ mode: "markers", marker: { color, symbol, size: picked ? 8 : 5 } });
  const traces = [
    ...byColour(paths.partial, (color, picked) => ({ line: { color, width: picked ? 2.5 : 1.5, dash: "2px,3px" } })),
    ...byColour(paths.whole, (color, picked) => ({ line: { color, width: picked ? 3.5 : 2 } })),
    ...byColour(paths.loneWhole, dots("circle")),
    ...byColour(paths.lonePartial, dots("circle-open")),
  ];
  traces.sort(pickedLast);
  return { traces, yaxis, names: names(read), lines: Object.values(paths).flat(2), height: 280 };
}

function areaPlot() {
  const read = (point) => point.area_sr;
  const [low, high] = extremes(read);
  const linear = { type: "linear", range: [0, high * (1 + 2 * HEADROOM)] };
  const logarithmic = {
    type: "log",
    range: withHeadroom([low, high].map(Math.log10), LEAST_DECADES),
    dtick: high > RATIO_FOR_DECADE_TICKS * low ? 1 : "D2",
    minorloglabels: "complete",
    exponentformat: "none",
  };
  return timePlot(read, " sr", { title: { text: "Area (sr)" }, ...(state.log ? logarithmic : linear) });
}

const allLatitudes = () => ({ range: [south, north], tickvals: ticks(south, north) });

function latitudePlot() {
  const read = (point) => point.lat;
  const fitted = state.zoom && state.picked ? { range: withHeadroom(extremes(read), LEAST_RANGE_DEG) } : allLatitudes();
  return timePlot(read, "°", { title: { text: "Centroid latitude" }, ticksuffix: "°", ...fitted });
}

function fluxPlot() {
  const read = (point) => point.net_flux_mx && point.net_flux_mx / FLUX_UNIT;
  const [low, high] = extremes(read);
  const range = withHeadroom([Math.min(low, 0), Math.max(high, 0)], Number.EPSILON);
  return timePlot(read, " × 10²¹ Mx", { title: { text: "Net flux (10²¹ Mx)" }, range });
}

function bands() {
  const outlines = spells.filter(inRange).map(({ id, start, end, points }) => {
    const steps = [{ ...points[0], time: start }, ...points, { ...points.at(-1), time: end }];
    const edge = (name) => steps.map((point) => [point.time, point[name], id]);
    return [...edge("lat_max"), ...edge("lat_min").reverse(), [start, points[0].lat_max, id]];
  });
  const style = (color, picked, pale) => ({
    fill: "toself",
    fillcolor: picked ? faded(colourOfHole(state.picked), 0.8) : pale,
    hoveron: "points",
    line: { color, width: picked ? 2 : 1 },
  });
  return {
    traces: byColour(outlines, style),
    yaxis: { title: { text: "Latitude" }, ticksuffix: "°", ...allLatitudes() },
    names: names((point) => (point.lat_min + point.lat_max) / 2),
    height: 420,
    reach: 80,
  };
}

addChart("area", areaPlot);
addChart("latitude", latitudePlot);
addChart("flux", fluxPlot);
addChart("bands", bands);
