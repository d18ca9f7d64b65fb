// Maps as pixels: unpacking, painting, naming the holes, and finding the one under the pointer.
// A picture has a `width`, a `height`, `ids` and, with EUV, `greys`.
"use strict";

const UNOBSERVED = -1;
const SPACE = -2;
const HATCH_PIXELS = 8;
const NEAR_MISS = 6; // A pointer within so many screen pixels of a hole means that hole.
const RADIUS_FOR_TAG = 13; // A smaller hole would be hidden by its ID, which goes beside it.
const OPACITY = { plain: 0.88, overEuv: 0.35, notPicked: 0.35, unobservedOverEuv: 0.85 };
const [firstLon, lastLon, south, north] = data.extent;
const [mapHeight, mapWidth] = data.shape;

const bytesOf = (base64) => new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]);
const rgb = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
const lonOf = (column) => firstLon + ((column + 0.5) * (lastLon - firstLon)) / mapWidth;
const latOf = (row) => north - ((row + 0.5) * (north - south)) / mapHeight;
const fromFirstLon = (lon) => (((lon - firstLon) % 360) + 360) % 360;
const euvOf = (map) => (state.euv ? data.images[map.image] : undefined);

// A map is stored deflated: the gaps before its strips of pixels, their lengths, and their IDs.
async function idsOf(map) {
  const stream = bytesOf(map.strips).stream().pipeThrough(new DecompressionStream("deflate"));
  const numbers = new Int32Array(await new Response(stream).arrayBuffer());
  const count = numbers.length / 3;
  const ids = new Int32Array(mapWidth * mapHeight);
  for (let strip = 0, stop = 0; strip < count; strip++) {
    const start = stop + numbers[strip];
    stop = start + numbers[count + strip];
    ids.fill(numbers[2 * count + strip], start, stop);
  }
  return ids;
}

const scratch = new OffscreenCanvas(mapWidth, mapHeight).getContext("2d", { willReadFrequently: true });

async function greysOf(image) {
  scratch.drawImage(await createImageBitmap(bytesOf(image.jpeg)), 0, 0);
  const channels = scratch.getImageData(0, 0, mapWidth, mapHeight).data;
  const greys = new Uint8Array(mapWidth * mapHeight);
  for (let at = 0; at < greys.length; at++) greys[at] = channels[4 * at];
  return greys;
}

async function pictureOf(map) {
  const euv = euvOf(map);
  const [ids, greys] = await Promise.all([idsOf(map), euv && greysOf(euv)]);
  return { width: mapWidth, height: mapHeight, ids, greys };
}

function colourOnMap(hole) {
  if (!state.polarity) return colourOfHole(hole.id);
  return shade(["negative", "muted", "positive"][hole.polarity + 1]);
}

function isInFocus(id) {
  const event = events[state.event];
  return state.picked === null || [state.picked, event?.id, event?.other_id].includes(id);
}

// For each value in a picture: the colour and opacity of its inside, and the colour of its edge or hatching.
function inks(map, overEuv) {
  const unseenOpacity = overEuv ? OPACITY.unobservedOverEuv : 1;
  const found = new Map([
    [0, { inside: [0, 0, 0], opacity: 0 }],
    [UNOBSERVED, { inside: rgb(shade("unseen")), opacity: unseenOpacity, edge: rgb(shade("hatch")) }],
  ]);
  const pickedEdge = rgb(overEuv ? "#ffffff" : shade("ink"));
  for (const hole of map.holes.values()) {
    const inside = rgb(colourOnMap(hole));
    const opacity = (overEuv ? OPACITY.overEuv : OPACITY.plain) * (isInFocus(hole.id) ? 1 : OPACITY.notPicked);
    found.set(hole.id, { inside, opacity, edge: hole.id === state.picked ? pickedEdge : inside });
  }
  return found;
}

// The colour of a line through a hole's pixel, or null inside. `reach` is the edge's width.
function lineAt({ width, height, ids }, x, y, reach, { edge }, border) {
  const at = y * width + x;
  let line = null;
  for (let step = 1; step <= reach; step++) {
    const left = ids[x >= step ? at - step : at];
    const right = ids[x < width - step ? at + step : at];
    const above = ids[y >= step ? at - step * width : at];
    const below = ids[y < height - step ? at + step * width : at];
    if (Math.max(left, right, above, below) > ids[at]) return step === 1 ? border : edge; // One side of a contact.
    if (Math.min(left, right, above, below) < ids[at]) line = edge;
  }
  return line;
}

function paint(canvas, map, picture) {
  const { width, height, ids, greys } = picture;
  const image = new ImageData(width, height);
  const channels = image.data;
  const styles = inks(map, Boolean(greys));
  const [quiet, border] = [rgb(shade("quiet")), rgb(greys ? "#ffffff" : shade("ink"))];
  const edgeWidth = greys ? 2 : 1;
  for (let y = 0, at = 0, id, style; y < height; y++) {
    for (let x = 0; x < width; x++, at++) {
      if (ids[at] !== id) style = styles.get((id = ids[at]));
      if (id === SPACE) continue;
      let line = null;
      if (id === UNOBSERVED && (x + y) % HATCH_PIXELS === 0) line = style.edge;
      if (id > 0) line = lineAt(picture, x, y, edgeWidth, style, border);
      for (let channel = 0; channel < 3; channel++) {
        const ground = greys ? greys[at] : quiet[channel];
        channels[4 * at + channel] = line ? line[channel] : ground + style.opacity * (style.inside[channel] - ground);
      }
      channels[4 * at + 3] = 255;
    }
  }
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  canvas.picture = picture;
}

// Write the IDs of labels that have an `id`, a `column` and `row` in the canvas, and the `depth` of the hole there.
function nameHoles(canvas, map, labels, tagName) {
  const room = { width: canvas.clientWidth, height: canvas.clientHeight };
  const scale = room.width / canvas.width;
  const wishes = pickedFirst(labels).map(({ id, column, row, depth }) => {
    const hole = map.holes.get(id);
    const [point, radius] = [[(column + 0.5) * scale, (row + 0.5) * scale], depth * scale];
    const sides = radius >= RADIUS_FOR_TAG ? [...ON, ...AROUND] : AROUND;
    return { id, text: id + signOf(hole.polarity), colour: colourOnMap(hole), points: [point], sides, radius };
  });
  const holes = wishes.map(({ id, points: [[x, y]], radius }) => ({ id, x, y, width: 2 * radius, height: 2 * radius }));
  drawTags(canvas.parentElement.querySelector(".tags"), placeTags(wishes, room, holes), tagName);
}

// The hole whose number is at this point of the screen, or else the nearest within reach, or null.
function holeAt(canvas, clientX, clientY) {
  const tag = tagAt(clientX, clientY);
  if (tag) return tag;
  const { width, height, ids } = canvas.picture;
  const box = canvas.getBoundingClientRect();
  const scale = width / box.width;
  const [x, y] = [Math.floor((clientX - box.left) * scale), Math.floor((clientY - box.top) * scale)];
  const reach = Math.ceil(NEAR_MISS * scale);
  let [nearest, distance] = [null, reach];
  for (let row = Math.max(0, y - reach); row <= Math.min(height - 1, y + reach); row++) {
    for (let column = Math.max(0, x - reach); column <= Math.min(width - 1, x + reach); column++) {
      const [id, away] = [ids[row * width + column], Math.hypot(column - x, row - y)];
      if (id > 0 && away < distance) [nearest, distance] = [id, away];
    }
  }
  return nearest;
}

// Let the mouse and the keyboard read out and pick the holes of a canvas.
function connectView(canvas) {
  const view = canvas.parentElement;
  view.addEventListener("pointermove", ({ clientX: x, clientY: y }) => {
    if (!canvas.picture) return;
    pointWith(() => holeTip(holeAt(canvas, x, y), x, y));
    view.style.cursor = holeAt(canvas, x, y) ? "pointer" : "";
  });
  view.addEventListener("focusin", ({ target: tag }) => {
    if (!tag.matches(":focus-visible")) return;
    pointWith(() => {
      const { right: x, top: y } = tag.getBoundingClientRect();
      return tag.isConnected ? holeTip(Number(tag.dataset.id), x, y) : null;
    });
  });
  for (const leaving of ["pointerleave", "focusout"]) view.addEventListener(leaving, () => pointWith(null));
  view.addEventListener("click", (event) => {
    if (event.detail > 1) return;
    const id = Number(event.target.dataset.id) || holeAt(canvas, event.clientX, event.clientY);
    if (id) pick(id);
    else onSingleClick(() => pick(null));
  });
}

addEventListener("scroll", drawTip, { passive: true });
