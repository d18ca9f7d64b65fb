// Area, latitude and flux against time, and the time-latitude diagram.
"use strict";

const MAX_NAMES = 25;

// IDs, each at the middle of a spell. They are the picked hole's, or the largest holes' while there is room.
function names(read, textposition) {
  const named = spells.filter((spell) => inRange(spell) && [null, spell.id].includes(state.picked));
  const middles = named.flatMap(({ points }) => {
    const known = points.filter((point) => read(point) !== null && point.time >= range[0] && point.time <= range[1]);
    return known.length ? [known[known.length >> 1]] : [];
  });
  const values = middles.map(read);
  const room = { time: ((range[1] - range[0]) * 40) / element("bands").clientWidth, y: (Math.max(...values) - Math.min(...values)) / 10 };
  const placed = [];
  for (const point of middles.sort((a, b) => b.area_sr - a.area_sr)) {
    const clashes = ([time, y, id]) => id === point.id || (Math.abs(time - point.time) < room.time && Math.abs(y - read(point)) <= room.y);
    if (placed.length < MAX_NAMES && !placed.some(clashes)) placed.push([point.time, read(point), point.id]);
  }
  const textfont = { size: 12, weight: 600, shadow: `0 0 2px ${shade("card")}, 0 0 2px ${shade("card")}` };
  return trace(placed.map((point) => [point]), { mode: "text", texttemplate: "%{customdata}", textposition, textfont, cliponaxis: false });
}

// Any step to or from a hole that is partly out of view is dotted.
function timePlot(read, title, unit, yaxis = {}) {
  const paths = { whole: [], partial: [], lone: [] };
  for (const spell of spells.filter(inRange)) {
    const points = spell.points.filter((point) => read(point) !== null);
    const placed = points.map((point) => {
      const share = point.visible_fraction === null ? "partly" : `${Math.floor(100 * point.visible_fraction)}%`;
      return [point.time, read(point), point.id, `${Number(read(point).toPrecision(3))}${unit}${point.partial ? `, ${share} in view` : ""}`];
    });
    if (points.length === 1) paths.lone.push([[...placed[0], points[0].partial]]);
    for (let index = 1, kind, before; index < points.length; index++, before = kind) {
      kind = points[index - 1].partial || points[index].partial ? "partial" : "whole";
      if (kind !== before) paths[kind].push([placed[index - 1]]);
      paths[kind].at(-1).push(placed[index]);
    }
  }
  const dots = (partial, symbol) =>
    byColour(paths.lone.filter(([point]) => point[4] === partial), (color, picked) => ({ mode: "markers", marker: { color, symbol, size: picked ? 8 : 5 } }));
  const traces = [
    ...byColour(paths.partial, (color, picked) => ({ line: { color, width: picked ? 2.5 : 1.5, dash: "2px,3px" } })),
    ...byColour(paths.whole, (color, picked) => ({ line: { color, width: picked ? 3.5 : 2 } })),
    ...dots(false, "circle"),
    ...dots(true, "circle-open"),
    names(read, "top center"),
  ];
  return { traces, yaxis: { title: { text: title }, ...yaxis }, height: 250 };
}

const latitudeAxis = () => ({ range: [south, north], tickvals: ticks(south, north), ticksuffix: "°" });

function bands() {
  const outlines = spells.filter(inRange).map(({ id, start, end, points }) => {
    const steps = [{ ...points[0], time: start }, ...points, { ...points.at(-1), time: end }];
    const edge = (name) => steps.map((point) => [point.time, point[name], id]);
    return [...edge("lat_max"), ...edge("lat_min").reverse()];
  });
  const style = (color, picked, pale) => ({
    fill: "toself",
    fillcolor: picked ? `${colourOfHole(state.picked)}cc` : pale,
    hoveron: "points",
    line: { color, width: picked ? 2 : 1 },
  });
  const traces = [...byColour(outlines, style), names((point) => (point.lat_min + point.lat_max) / 2, "middle center")];
  return { traces, yaxis: { title: { text: "Latitude" }, ...latitudeAxis() }, height: 420, reach: 80 };
}

addChart("area", () => timePlot((point) => point.area_sr, "Area (sr)", " sr", { rangemode: "tozero" }));
addChart("latitude", () => timePlot((point) => point.lat, "Centroid latitude", "°", latitudeAxis()));
addChart("flux", () => timePlot((point) => point.net_flux_mx && point.net_flux_mx / 1e21, "Net flux (10²¹ Mx)", " × 10²¹ Mx"));
addChart("bands", bands);
