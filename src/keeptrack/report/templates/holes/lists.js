// The tables of the map's holes, of the outlook and of the tracks.
"use strict";

function listPresent() {
  const columns = [
    ["area_sr", "Area (sr)", significant],
    ["lat", "Lat (°)", fixed(1)],
    ["lon", "Lon (°)", fixed(1)],
    ["stonyhurst_lon", "From Earth's meridian", fromMeridian],
    ["view_deg", "From disk centre (°)", fixed(0)],
    ["polarity", "Polarity", signOf],
    ["net_flux_mx", "Net flux (10²¹ Mx)", fluxText],
    ["partial", "In view", (_, hole) => shareInView(hole)],
    ["hole_class", "Class", inWords],
  ];
  const rows = () => shownMap().holes.values();
  const table = new HoleTable("present", data.holes, columns, { rows, sortedBy: "area_sr", sign: -1 });
  table.limit = Infinity;
  // The box keeps one height, so that the page holds still during play.
  table.table.parentElement.style.setProperty("--rows", Math.max(...maps.map((map) => map.holes.size)));
  table.afterDrawing = (count) => {
    element("present-count").textContent = count === 1 ? "1 hole" : `${counted(count)} holes`;
  };
  listen(["place"], () => table.draw());
}

function listOutlook() {
  const lastTime = data.span[1];
  const when = (time) => make("span", { textContent: minute(time), className: time < lastTime ? "past" : "" });
  const columns = [
    ["crossing", "Centroid crosses", when],
    ["chance", "Chance", (chance) => `${chance}%`],
    ["polarity", "Polarity", signOf],
    ["lat", "Lat (°)", fixed(0)],
    ["area_sr", "Area (sr)", significant],
    ["area_low_sr", "80% interval", (low, row) => `${significant(low)} to ${significant(row.area_high_sr)}`],
    ["east_limb", "East limb", when],
    ["leading_edge", "Leading edge", when],
    ["trailing_edge", "Trailing edge", when],
  ];
  const passages = rowsOf(data.outlook);
  new HoleTable("outlook", data.outlook, columns, { rows: () => passages, sortedBy: "crossing", timeOfPick: lastTime });
}

function listTracks() {
  const withError = (rate, track) => `${rate.toFixed(2)} ± ${Math.max(track.rate_error_deg_day, 0.01).toFixed(2)}`;
  const columns = [
    ["first_seen", "First seen", minute],
    ["last_seen", "Last seen", minute],
    ["duration_days", "Days", fixed(1)],
    ["n_frames", "Maps", counted],
    ["confirmed", "Confirmed", (confirmed) => (confirmed ? "yes" : "no")],
    ["hole_class", "Class", inWords],
    ["lat", "Lat (°)", fixed(1)],
    ["lon", "Lon (°)", fixed(1)],
    ["max_area_sr", "Max area (sr)", significant],
    ["polarity", "Polarity", signOf],
    ["rate_deg_day", "Rotation (°/day)", withError],
    ["origin", "Origin", String],
    ["fate", "Fate", (fate, track) => fate + (track.provisional ? "?" : "")],
  ];
  const table = new HoleTable("tracks", data.tracks, columns, { rows: () => tracks.values() });
  const [count, more] = element("more").children;
  table.afterDrawing = (listed, total) => {
    element("more").hidden = listed === total;
    count.textContent = `${counted(listed)} of ${counted(total)} rows`;
  };
  more.addEventListener("click", () => {
    table.limit += PAGE_ROWS;
    table.draw();
  });
}

listPresent();
if (element("outlook")) listOutlook();
listTracks();
