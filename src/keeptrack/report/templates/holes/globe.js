// A map as a globe, seen from far above a point, with north up.
// A viewpoint has that `lat` and `lon`, a `size` in pixels, and a `reach`: half its width in solar radii.
"use strict";

const RADIANS = Math.PI / 180;
const GRID_DEG = 30;
const GRID_STEP_DEG = 3;
const CLEAR_OF_LIMB = 0.3; // The least height above the limb's plane, in radii, at which a label keeps its place.
const DEPTH_PER_SIDE = 0.35; // About how deep a ragged hole is, for the side of a square of its area.

// The column and row of a point, and its height towards the viewer, which is negative behind the limb.
function project(viewpoint, lat, lon) {
  const [tilt, up, round] = [viewpoint.lat, lat, lon - viewpoint.lon].map((angle) => angle * RADIANS);
  const outwards = Math.cos(up) * Math.cos(round);
  const x = Math.cos(up) * Math.sin(round);
  const y = Math.sin(up) * Math.cos(tilt) - outwards * Math.sin(tilt);
  const half = viewpoint.size / 2;
  const height = Math.sin(up) * Math.sin(tilt) + outwards * Math.cos(tilt);
  return { column: half * (1 + x / viewpoint.reach), row: half * (1 - y / viewpoint.reach), height };
}

function globeOf(picture, { lat, lon, size, reach }) {
  const ids = new Int32Array(size * size).fill(SPACE);
  const greys = picture.greys && new Uint8Array(size * size).fill(128);
  const [sin, cos] = [Math.sin(lat * RADIANS), Math.cos(lat * RADIANS)];
  for (let at = 0; at < ids.length; at++) {
    const x = reach * ((2 * (at % size) + 1) / size - 1);
    const y = reach * (1 - (2 * Math.floor(at / size) + 1) / size);
    const height = Math.sqrt(1 - x * x - y * y);
    if (Number.isNaN(height)) continue;
    const pixelLat = Math.asin(y * cos + height * sin) / RADIANS;
    const pixelLon = lon + Math.atan2(x, height * cos - y * sin) / RADIANS;
    const row = Math.floor((mapHeight * (north - pixelLat)) / (north - south));
    const column = Math.floor((mapWidth * fromFirstLon(pixelLon)) / (lastLon - firstLon));
    const onMap = row >= 0 && row < mapHeight && column < mapWidth;
    ids[at] = onMap ? picture.ids[row * mapWidth + column] : UNOBSERVED;
    if (greys && onMap) greys[at] = picture.greys[row * mapWidth + column];
  }
  return { width: size, height: size, ids, greys };
}

// Each hole's label on the flat map if that faces the viewer, or else the middle of what shows of the hole.
function globeLabels(map, globe, viewpoint) {
  const pixels = new Map(map.labels.map(({ id }) => [id, []]));
  globe.ids.forEach((id, at) => id > 0 && pixels.get(id)?.push(at));
  const placeOf = (at) => ({ column: at % globe.width, row: Math.floor(at / globe.width) });
  const isWithin = (at) => at >= 0 && at < globe.width;
  const isInSight = ({ column, row, height }) => height > CLEAR_OF_LIMB && isWithin(column) && isWithin(row);
  return [...pixels].filter(([, own]) => own.length).map(([id, own]) => {
    const flat = map.labels.filter((label) => label.id === id);
    const facing = flat.map(({ row, column }) => project(viewpoint, latOf(row), lonOf(column))).find(isInSight);
    return { id, ...(facing ?? placeOf(own[own.length >> 1])), depth: DEPTH_PER_SIDE * Math.sqrt(own.length) };
  });
}

// The dashed meridian faces Earth.
function drawGrid(canvas, viewpoint, earthLon) {
  const context = canvas.getContext("2d");
  const steps = Array.from({ length: 180 / GRID_STEP_DEG + 1 }, (_, step) => step * GRID_STEP_DEG - 90);
  const line = (points) => {
    context.beginPath();
    for (const [lat, lon] of points) {
      const { column, row } = project(viewpoint, lat, viewpoint.lon + lon);
      context.lineTo(column, row);
    }
    context.stroke();
  };
  const facing = (points) => points.filter(([lat, lon]) => project(viewpoint, lat, viewpoint.lon + lon).height >= 0);
  Object.assign(context, { strokeStyle: shade("muted"), lineWidth: 1, globalAlpha: 0.35 });
  for (let angle = GRID_DEG - 90; angle < 90; angle += GRID_DEG) {
    line(facing(steps.map((step) => [angle, 2 * step])));
    line(facing(steps.map((step) => [step, angle])));
  }
  context.globalAlpha = 1;
  context.beginPath();
  context.arc(viewpoint.size / 2, viewpoint.size / 2, viewpoint.size / 2 / viewpoint.reach, 0, 2 * Math.PI);
  context.stroke();
  context.setLineDash([4, 3]);
  line(facing(steps.map((step) => [step, earthLon - viewpoint.lon])));
  context.setLineDash([]);
}

function drawGlobe(canvas, map, picture, viewpoint) {
  const globe = globeOf(picture, viewpoint);
  paint(canvas, map, globe);
  nameHoles(canvas, map, globeLabels(map, globe, viewpoint));
}
