// What lies under the pointer in a chart. Plotly knows only its nearest point, which may be another hole's.
// A chart's `targets` are `marks`, `lines` and `areas`: each a list of paths, in pixels, of { x, y, id, time, text }.
"use strict";

const REACH = { mark: 7, line: 10, area: 5 }; // Pixels.
const LEAST_DRAG = 8; // Pixels. Plotly zooms from here on.

const stepsOf = (path) => path.map((point, index) => [path[Math.max(index - 1, 0)], point]);

function distanceTo(path, x, y) {
  let nearest = Infinity;
  for (const [from, to] of stepsOf(path)) {
    const [across, down] = [to.x - from.x, to.y - from.y];
    const along = ((x - from.x) * across + (y - from.y) * down) / (across ** 2 + down ** 2) || 0;
    const share = Math.min(Math.max(along, 0), 1);
    nearest = Math.min(nearest, Math.hypot(from.x + share * across - x, from.y + share * down - y));
  }
  return nearest;
}

// The height of a closed path at the point's x, or Infinity if the point is outside it.
function heightAround(path, x, y) {
  const crossing = stepsOf(path).filter(([from, to]) => from.x <= x !== to.x <= x);
  const edges = crossing.map(([from, to]) => from.y + ((to.y - from.y) * (x - from.x)) / (to.x - from.x));
  const [top, bottom] = [Math.min(...edges), Math.max(...edges)];
  return top <= y && y <= bottom ? bottom - top : Infinity;
}

// Of paths with equal scores the last wins, since it is drawn on top.
function bestPath(paths, score, limit) {
  let best = null;
  for (const path of paths) {
    const own = score(path);
    if (own <= limit) [best, limit] = [path, own];
  }
  return best;
}

// Where areas overlap the narrowest is meant, because a wider one can be reached beside it.
function targetAt({ marks, lines, areas }, x, y) {
  const distance = (path) => distanceTo(path, x, y);
  const path =
    bestPath(marks, distance, REACH.mark) ??
    bestPath(lines, distance, REACH.line) ??
    bestPath(areas, (area) => heightAround(area, x, y), Number.MAX_VALUE) ??
    bestPath(areas, distance, REACH.area);
  return path && least(path, (point) => Math.abs(point.x - x));
}

// The hole or event at this point of the screen, with the time that is meant.
function aimedAt(chart, clientX, clientY) {
  const tag = tagAt(clientX, clientY);
  if (tag) return { id: tag };
  const box = chart.getBoundingClientRect();
  const [x, y] = [clientX - box.left - MARGIN.l, clientY - box.top];
  const target = chart.isInside({ x, y }) && targetAt(chart.targets, x, y);
  return target ? { ...target, time: chart.timeAt(x) } : null;
}

function connectTargets(chart) {
  const frame = chart.parentElement;
  frame.addEventListener("pointermove", ({ clientX: x, clientY: y }) => {
    pointWith(() => {
      const target = aimedAt(chart, x, y);
      frame.classList.toggle("aiming", Boolean(target?.id));
      return target?.text ? { title: target.id ? `Hole ${target.id}` : "", phrases: target.text(), x, y } : null;
    });
  });
  frame.addEventListener("pointerleave", () => pointWith(null));
  // Plotly covers the page while the button is down, so the browser's own click never comes.
  let pressed = null;
  frame.addEventListener("pointerdown", ({ clientX: x, clientY: y, button }) => {
    pressed = button === 0 ? { x, y, target: aimedAt(chart, x, y) } : null;
  });
  document.addEventListener("pointercancel", () => (pressed = null));
  document.addEventListener("pointerup", ({ clientX, clientY }) => {
    const { x, y, target } = pressed ?? {};
    pressed = null;
    if (!target?.id || Math.max(Math.abs(clientX - x), Math.abs(clientY - y)) >= LEAST_DRAG) return;
    onSingleClick(() => (target.event === undefined ? pick(target.id, target.time) : showEvent(target.event)));
  });
}
