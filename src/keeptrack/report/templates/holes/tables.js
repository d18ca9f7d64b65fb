// The tables of the map's holes, of the outlook and of the tracks.
"use strict";

const PAGE_ROWS = 200;
const ROW_KEYS = { ArrowUp: "previousElementSibling", ArrowDown: "nextElementSibling" };

// A table with a row for each hole or passage. Each column is a name in `source`, a heading, and how to show a value.
// Columns in which nothing is known are left out.
class HoleTable {
  constructor(id, source, columns, { rows, sortedBy = "id", sign = 1, timeOfPick }) {
    const isKnown = (name) => source[name]?.some((value) => value !== null && (name !== "polarity" || value));
    Object.assign(this, { table: element(id), rows, sortedBy, sign, timeOfPick, limit: PAGE_ROWS });
    this.columns = [["id", "ID", String], ...columns.filter(([name]) => isKnown(name))];
    this.body = this.table.tBodies[0];
    for (const [name, heading] of this.columns) {
      const cell = this.table.rows[0].appendChild(make("th", { scope: "col" }));
      cell.append(make("button", { type: "button", textContent: heading }));
      cell.addEventListener("click", () => this.sortBy(name));
    }
    // On pressing, because play may replace the row before the button is let go.
    this.body.addEventListener("mousedown", (event) => playing && this.pickRow(event));
    this.body.addEventListener("click", (event) => this.pickRow(event));
    this.body.addEventListener("keydown", (event) => this.press(event));
    listen(["picked"], () => {
      this.draw();
      this.scrollToPicked();
    });
  }

  sortBy(name) {
    this.sign = name === this.sortedBy ? -this.sign : 1;
    this.sortedBy = name;
    this.draw();
  }

  pickRow(event) {
    const row = event.target.closest("tr");
    if (row) pick(Number(row.dataset.id), this.timeOfPick);
  }

  press(event) {
    if (event.key in ROW_KEYS) event.target[ROW_KEYS[event.key]]?.focus();
    else if (["Enter", " "].includes(event.key)) this.pickRow(event);
    else return;
    event.preventDefault();
  }

  // Unknown values come last either way.
  compare(one, other) {
    const [a, b] = [one[this.sortedBy], other[this.sortedBy]];
    return (a === null) - (b === null) || this.sign * ((a > b) - (a < b));
  }

  rowFor(item) {
    const row = make("tr", { tabIndex: -1, className: item.id === state.picked ? "picked" : "" });
    row.dataset.id = item.id;
    for (const [name, , show] of this.columns) {
      row.insertCell().append(item[name] === null ? "" : show(item[name], item));
    }
    row.firstChild.prepend(make("i", { className: "swatch" }, { background: colourOfHole(item.id) }));
    return row;
  }

  draw() {
    const focused = this.body.contains(document.activeElement) && document.activeElement.dataset.id;
    const sorted = [...this.rows()].sort((a, b) => this.compare(a, b));
    const listed = sorted.filter(({ id }, place) => place < this.limit || id === state.picked);
    this.body.replaceChildren(...listed.map((item) => this.rowFor(item)));
    // One row is in the order of Tab; the arrow keys reach the others.
    const entry = this.body.querySelector(`[data-id="${focused || state.picked}"]`) ?? this.body.firstChild;
    if (entry) entry.tabIndex = 0;
    if (focused) entry?.focus({ preventScroll: true });
    this.columns.forEach(([name], column) => {
      const direction = this.sign > 0 ? "ascending" : "descending";
      this.table.rows[0].cells[column].ariaSort = name === this.sortedBy ? direction : null;
    });
    this.afterDrawing?.(listed.length, sorted.length);
  }

  scrollToPicked() {
    const [row, box] = [this.body.querySelector(".picked"), this.table.parentElement];
    if (!row) return;
    const top = row.offsetTop - box.scrollTop;
    if (top < this.table.tHead.offsetHeight || top > box.clientHeight - row.offsetHeight) {
      box.scrollTop = row.offsetTop - box.clientHeight / 2;
    }
  }
}

function listPresent() {
  const columns = [
    ["area_sr", "Area (sr)", significant],
    ["lat", "Lat (°)", fixed(1)],
    ["lon", "Lon (°)", fixed(1)],
    ["stonyhurst_lon", "From the meridian", fromMeridian],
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
    ["chance", "Chance", (chance) => `${Math.round(100 * chance)}%`],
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
  const withError = (rate, track) => `${rate.toFixed(2)} ± ${track.rate_error_deg_day.toFixed(2)}`;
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
