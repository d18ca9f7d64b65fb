// The map on show: flat, and as a disk.
"use strict";

const DISK = { size: 400, reach: 1.01 };
const TICK_STEPS_DEG = [0.1, 0.5, 1, 2, 5, 10, 20, 30, 60];
const MAX_TICK_STEPS = 6.5;
let drawings = 0;

const across = (lon) => `${(100 * (lon - firstLon)) / (lastLon - firstLon)}%`;
const down = (lat) => `${(100 * (north - lat)) / (north - south)}%`;

async function drawMap() {
  const drawing = ++drawings;
  const map = shownMap();
  const picture = await pictureOf(map);
  if (drawing !== drawings) return; // The slider has moved on.

  paint(element("map"), map, picture);
  nameHoles(element("map"), map, map.labels, "button");
  const earthLon = firstLon + fromFirstLon(map.earth_lon);
  element("earth").hidden = earthLon > lastLon;
  element("earth").style.left = across(earthLon);

  const viewpoint = { ...DISK, lat: map.disk_lat, lon: map.disk_lon };
  drawGlobe(element("disk"), map, picture, viewpoint);
  drawGrid(element("disk"), viewpoint, map.earth_lon);
  element("disk-caption").textContent = `As seen from ${map.disk_from}`;

  const about = [`Map ${counted(map.map + 1)} of ${counted(data.total)}`, `Carrington rotation ${map.rotation}`];
  if (euvOf(map)) about.push(`EUV of ${minute(euvOf(map).time)}`);
  element("about-map").textContent = about.join(" · ");
  document.body.classList.toggle("polarity", state.polarity);
  drawTip();
}

function ticks(first, last) {
  const step = TICK_STEPS_DEG.find((size) => (last - first) / size < MAX_TICK_STEPS);
  const [from, to] = [Math.ceil(first / step - 1e-3), Math.floor(last / step + 1e-3)];
  return Array.from({ length: to - from + 1 }, (_, tick) => (from + tick) * step);
}

function drawAxes() {
  const tick = (degrees, className, place) =>
    make("span", { textContent: withMinus(`${Number(degrees.toFixed(1))}°`), className }, place);
  Object.assign(element("map"), { width: mapWidth, height: mapHeight });
  element("views").style.setProperty("--aspect", mapWidth / mapHeight);
  element("ticks").append(
    ...ticks(firstLon, lastLon).map((lon) => tick(lon > 360 ? lon - 360 : lon, "lon", { left: across(lon) })),
    ...ticks(south, north).map((lat) => tick(lat, "lat", { top: down(lat) })),
  );
}

drawAxes();
connectView(element("map"));
connectView(element("disk"));
listen(["place", "picked", "event", "euv", "polarity"], drawMap);
addEventListener("resize", () => busyWith(drawMap));
