// Area, latitude and flux against time, and the time-latitude diagram.
"use strict";

const PIXELS_PER_NAME = 70;
const NAME_AT = [0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9, 0]; // Shares of a hole's points, in order of preference.
const LEAST_RANGE_DEG = 4;
const LEAST_DECADES = 1;
const RATIO_FOR_DECADE_TICKS = 30; // A narrower logarithmic axis has ticks at 2 and 5 too.

const pointsInRange = () => spells.flatMap(({ points }) => points).filter(({ time }) => isInRange(time));
const placed = (point, read, text) => ({ time: point.time, value: read(point), id: point.id, text });

// The picked hole's ID, and those of the most prominent holes, each at a point of its own line.
function names(read) {
  const known = pointsInRange().filter((point) => read(point) !== null);
  const holes = [...groupBy(known, (point) => point.id)].map(([id, points]) => ({
    id,
    sides: ON,
    shy: id !== state.picked, // It keeps clear of other holes' lines.
    prominence: points.reduce((sum, point) => sum + point.area_sr, 0),
    points: NAME_AT.map((share) => points[Math.floor(share * points.length)]).map((point) => placed(point, read)),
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

// Any step to or from a hole that is partly out of view is dotted.
function timePlot(read, unit, yaxis) {
  const paths = { whole: [], partial: [], loneWhole: [], lonePartial: [] };
  for (const spell of spells.filter(inRange)) {
    const points = spell.points.filter((point) => read(point) !== null);
    const caveat = (point) => (point.partial ? `, ${shareInView(point)} in view` : "");
    const text = (point) => () => [significant(read(point)) + unit + caveat(point), minute(point.time)];
    const path = points.map((point) => placed(point, read, text(point)));
    if (points.length === 1) paths[points[0].partial ? "lonePartial" : "loneWhole"].push(path);
    for (let index = 1, kind, before; index < points.length; index++, before = kind) {
      kind = points[index - 1].partial || points[index].partial ? "partial" : "whole";
      if (kind !== before) paths[kind].push([path[index - 1]]);
      paths[kind].at(-1).push(path[index]);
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
  return { traces, yaxis, names: names(read), targets: { lines: Object.values(paths).flat() }, height: 280 };
}

// A box that was dragged on the linear axis may reach below zero, and so begins at the least area instead.
function logarithmicAxis(box, [least, greatest]) {
  const [low, high] = box && box[1] > 0 ? box : [];
  const boxed = high && [low > 0 ? low : Math.min(least, high) / 2, high].map(Math.log10);
  return {
    type: "log",
    range: boxed ?? withHeadroom([least, greatest].map(Math.log10), LEAST_DECADES),
    dtick: boxed ? undefined : greatest > RATIO_FOR_DECADE_TICKS * least ? 1 : "D2",
    minorloglabels: "complete",
    exponentformat: "none",
  };
}

function areaPlot() {
  const read = (point) => point.area_sr;
  const [box, areas] = [boxOf("area"), extremes(read)];
  const linear = { type: "linear", range: box || [0, areas[1] * (1 + 2 * HEADROOM)] };
  return timePlot(read, " sr", { title: { text: "Area (sr)" }, ...(state.log ? logarithmicAxis(box, areas) : linear) });
}

function latitudeAxis(text, fitted) {
  const limits = fitted ? { range: fitted } : { range: [south, north], tickvals: ticks(south, north) };
  return { title: { text }, ticksuffix: "°", ...limits };
}

function latitudePlot() {
  const read = (point) => point.lat;
  const fitted = state.zoom && state.picked && withHeadroom(extremes(read), LEAST_RANGE_DEG);
  return timePlot(read, "°", latitudeAxis("Centroid latitude", boxOf("latitude") || fitted));
}

function fluxPlot() {
  const read = (point) => point.net_flux_mx && point.net_flux_mx / FLUX_UNIT;
  const [low, high] = extremes(read);
  const range = boxOf("flux") || withHeadroom([Math.min(low, 0), Math.max(high, 0)], Number.EPSILON);
  return timePlot(read, " × 10²¹ Mx", { title: { text: "Net flux (10²¹ Mx)" }, range });
}

function bands() {
  const outlines = spells.filter(inRange).map(({ id, start, end, points }) => {
    const text = (point) => () => [`${fixed(0)(point.lat_min)}° to ${fixed(0)(point.lat_max)}°`, minute(point.time)];
    const steps = [[start, points[0]], ...points.map((point) => [point.time, point]), [end, points.at(-1)]];
    const edge = (name) => steps.map(([time, point]) => ({ time, value: point[name], id, text: text(point) }));
    const northern = edge("lat_max");
    return [...northern, ...edge("lat_min").reverse(), northern[0]];
  });
  const style = (color, picked, pale) => ({
    fill: "toself",
    fillcolor: picked ? faded(colourOfHole(state.picked), 0.8) : pale,
    line: { color, width: picked ? 2 : 1 },
  });
  return {
    traces: byColour(outlines, style),
    yaxis: latitudeAxis("Latitude", boxOf("bands")),
    names: names((point) => (point.lat_min + point.lat_max) / 2),
    targets: { areas: outlines },
    height: 420,
  };
}

addChart("area", areaPlot);
addChart("latitude", latitudePlot);
addChart("flux", fluxPlot);
addChart("bands", bands);
