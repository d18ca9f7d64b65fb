// The map, its slider and play.
"use strict";

const UNOBSERVED = -1;
const STEP_MS = 125;
const [west, east, south, north] = data.extent;
const [height, width] = data.shape;
const canvas = Object.assign(element("map"), { width, height });
const overlay = new OffscreenCanvas(width, height);
let shownIds = new Int32Array(width * height);
let drawings = 0;
let player = null;

const across = (lon) => `${(100 * (lon - west)) / (east - west)}%`;
const down = (lat) => `${(100 * (north - lat)) / (north - south)}%`;
const bytesOf = (base64) => new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]);
const rgba = (hex, alpha = 255) => [...[1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)), alpha];

// A map is stored deflated: the IDs of its runs of pixels, then their lengths.
async function unpack(map) {
  const stream = bytesOf(map.runs).stream().pipeThrough(new DecompressionStream("deflate"));
  const runs = new Int32Array(await new Response(stream).arrayBuffer());
  const ids = new Int32Array(width * height);
  for (let run = 0, at = 0, count = runs.length / 2; run < count; run++) {
    ids.fill(runs[run], at, (at += runs[count + run]));
  }
  return ids;
}

// For each value in a map, the colour of its inside and of its edge or hatching.
function inks(map, overEuv) {
  const found = new Map([
    [0, Array(2).fill(rgba(shade("quiet"), overEuv ? 0 : 255))],
    [UNOBSERVED, [rgba(shade("unseen"), overEuv ? 215 : 255), rgba(shade("hatch"))]],
  ]);
  for (const [key, colour] of Object.entries(map.colours)) {
    const picked = Number(key) === state.picked;
    const strength = state.picked === null || picked ? 1 : 0.35;
    const edge = picked ? (overEuv ? "#ffffff" : shade("ink")) : colourOf(colour);
    found.set(Number(key), [rgba(colourOf(colour), strength * (overEuv ? 90 : 225)), rgba(edge)]);
  }
  return found;
}

function nearEdge(ids, x, y, reach) {
  const at = y * width + x;
  const differs = (step) => ids[at + step * reach] !== ids[at];
  return (
    (x >= reach && differs(-1)) || (x < width - reach && differs(1)) ||
    (y >= reach && differs(-width)) || (y < height - reach && differs(width))
  );
}

function paint(map, ids, image) {
  const pixels = new ImageData(width, height);
  const words = new Uint32Array(pixels.data.buffer);
  const word = (colour) => new Uint32Array(Uint8Array.from(colour).buffer)[0];
  const styles = new Map([...inks(map, Boolean(image))].map(([id, pair]) => [id, pair.map(word)]));
  for (let y = 0, at = 0, id, style; y < height; y++) {
    for (let x = 0; x < width; x++, at++) {
      if (ids[at] !== id) style = styles.get((id = ids[at]));
      const edge = id > 0 && (nearEdge(ids, x, y, 1) || (Boolean(image) && nearEdge(ids, x, y, 2)));
      words[at] = style[Number(id === UNOBSERVED ? (x + y) % 8 === 0 : edge)];
    }
  }
  overlay.getContext("2d").putImageData(pixels, 0, 0);
  const context = canvas.getContext("2d");
  context.fillStyle = shade("quiet");
  context.fillRect(0, 0, width, height);
  if (image) context.drawImage(image, 0, 0);
  context.drawImage(overlay, 0, 0);
}

function label([id, lon, lat, fits]) {
  const side = fits ? "" : lat > north - 0.1 * (north - south) ? "below" : "above";
  const className = `${side} ${id === state.picked ? "picked" : ""}`;
  return make("span", { textContent: id, className }, { left: across(lon), top: down(lat) });
}

async function drawMap() {
  const drawing = ++drawings;
  const map = data.maps[state.place];
  const euv = element("euv")?.checked ? data.images[map.image] : undefined;
  element("time").value = state.place;
  element("time-shown").textContent = `${minute(map.time)} UTC`;
  const [ids, image] = await Promise.all([unpack(map), euv && createImageBitmap(bytesOf(euv.jpeg))]);
  if (drawing !== drawings) return; // The slider has moved on.

  paint(map, (shownIds = ids), image);
  element("ids").replaceChildren(...map.labels.map(label));
  const earthLon = west + ((map.earthLon - west + 360) % 360);
  element("earth").hidden = earthLon > east;
  element("earth").style.left = across(earthLon);
  const about = [`Map ${counted(map.index + 1)} of ${counted(data.total)}`, `Carrington rotation ${map.rotation.toFixed(2)}`];
  element("about-map").textContent = [...about, ...(euv ? [`EUV of ${minute(euv.time)}`] : [])].join(" · ");
}

function ticks(first, last) {
  const step = [0.1, 0.5, 1, 2, 5, 10, 20, 30, 60].find((size) => (last - first) / size < 6.5);
  const [from, to] = [Math.ceil(first / step - 1e-3), Math.floor(last / step + 1e-3)];
  return Array.from({ length: to - from + 1 }, (_, tick) => (from + tick) * step);
}

function drawAxes() {
  const tick = (degrees, className, place) =>
    make("span", { textContent: `${Number(degrees.toFixed(1))}°`.replace("-", "−"), className }, place);
  element("frame").style.setProperty("--aspect", width / height);
  element("ticks").append(
    ...ticks(west, east).map((lon) => tick(lon > 360 ? lon - 360 : lon, "lon", { left: across(lon) })),
    ...ticks(south, north).map((lat) => tick(lat, "lat", { top: down(lat) })),
  );
}

function idUnder(event) {
  const x = Math.floor((event.offsetX / canvas.clientWidth) * width);
  const id = shownIds[Math.floor((event.offsetY / canvas.clientHeight) * height) * width + x];
  return id > 0 ? id : null;
}

function play(playing) {
  clearInterval(player);
  const last = data.maps.length - 1;
  const step = () => (state.place < last ? goTo(state.place + 1) : play(false));
  if (playing && state.place === last) goTo(0);
  player = playing ? setInterval(step, STEP_MS) : null;
  element("play").textContent = playing ? "Pause" : "Play";
}

drawAxes();
listen(["theme", "place"], drawMap);
element("play").addEventListener("click", () => play(player === null));
element("euv")?.addEventListener("change", drawMap);
element("time").addEventListener("input", (event) => {
  play(false);
  goTo(Number(event.target.value));
});
canvas.addEventListener("click", (event) => toggle(idUnder(event)));
canvas.addEventListener("pointermove", (event) => {
  const id = idUnder(event);
  canvas.title = id ? `Hole ${id}` : "";
  canvas.style.cursor = id ? "pointer" : "";
});
