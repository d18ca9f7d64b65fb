// The table of tracks, and the line that tells of the picked hole.
"use strict";

const PAGE_ROWS = 200;
const fixed = (digits) => (value) => value.toFixed(digits).replace("-", "−");
const COLUMNS = [
  ["id", "ID", String],
  ["first_seen", "First seen", minute],
  ["last_seen", "Last seen", minute],
  ["duration_days", "Days", fixed(1)],
  ["n_frames", "Maps", counted],
  ["lat", "Lat (°)", fixed(1)],
  ["lon", "Lon (°)", fixed(1)],
  ["max_area_sr", "Max area (sr)", fixed(4)],
  ["polarity", "Polarity", (sign) => ["−", "", "+"][sign + 1]],
  ["rate_deg_day", "Rotation (°/day)", fixed(2)],
  ["origin", "Origin", String],
  ["fate", "Fate", String],
  ["next_crossing", "Next crossing", (time) => stamp(time).slice(0, 10)],
].filter(([name]) => data.tracks[name].some((value) => value !== null && (name !== "polarity" || value)));
const table = element("tracks");
const order = { name: "id", sign: 1 };
let listedRows = PAGE_ROWS;

// Unknown values come last either way.
function compare(one, other) {
  const [a, b] = [one[order.name], other[order.name]];
  return (a === null) - (b === null) || order.sign * ((a > b) - (a < b));
}

function tableRow(track) {
  const row = make("tr", { tabIndex: 0, className: track.id === state.picked ? "picked" : "" });
  row.dataset.id = track.id;
  row.append(...COLUMNS.map(([name, , show]) => make("td", { textContent: track[name] === null ? "" : show(track[name]) })));
  row.firstChild.prepend(make("i", { className: "swatch" }, { background: colourOfHole(track.id) }));
  return row;
}

function drawTable() {
  const focused = document.activeElement.dataset.id;
  const listed = [...tracks.values()].sort(compare).filter(({ id }, place) => place < listedRows || id === state.picked);
  table.tBodies[0].replaceChildren(...listed.map(tableRow));
  table.querySelector(`tr[data-id="${focused}"]`)?.focus({ preventScroll: true });
  element("more").hidden = listed.length === tracks.size;
  element("more").firstChild.textContent = `${counted(listed.length)} of ${counted(tracks.size)} rows`;
  COLUMNS.forEach(([name], column) => {
    table.rows[0].cells[column].ariaSort = name !== order.name ? null : order.sign > 0 ? "ascending" : "descending";
  });
}

function scrollToPicked() {
  const [row, box] = [table.querySelector("tr.picked"), table.parentElement];
  const top = row?.offsetTop - box.scrollTop;
  if (top < table.tHead.offsetHeight || top > box.clientHeight - row?.offsetHeight) {
    box.scrollTop = row.offsetTop - box.clientHeight / 2;
  }
}

function story(id) {
  const track = tracks.get(id);
  if (!track) return `Hole ${id} is too slight for this page's charts and table.`;
  const related = (kind, own, other, verb) => {
    const ids = events
      .filter((event) => event.kind === kind && event[own] === id && event[other])
      .map((event) => `${event[other]}${event.provisional ? " (provisional)" : ""}`);
    return ids.length ? `${verb} ${ids.length > 5 ? `${counted(ids.length)} holes` : ids.join(", ")}.` : "";
  };
  return [
    `Hole ${id}: seen ${track.n_frames > 1 ? `from ${minute(track.first_seen)} to` : "once, at"} ${minute(track.last_seen)}.`,
    related("split", "other_id", "id", "Split from"),
    related("split", "id", "other_id", "Shed"),
    related("merge", "id", "other_id", "Took in"),
    related("merge", "other_id", "id", "Merged into"),
    data.maps.some((map) => id in map.colours) ? "" : "None of the slider's maps shows it.",
  ].join(" ");
}

function drawPicked() {
  const [swatch, text] = element("picked").children;
  element("picked").hidden = state.picked === null;
  if (state.picked === null) return;
  element("zoom").hidden = !tracks.has(state.picked);
  swatch.style.background = colourOfHole(state.picked);
  text.textContent = story(state.picked);
}

for (const [name, heading] of COLUMNS) {
  const cell = table.rows[0].appendChild(make("th", { scope: "col" }));
  cell.append(make("button", { type: "button", textContent: heading }));
  cell.addEventListener("click", () => {
    Object.assign(order, { name, sign: name === order.name ? -order.sign : 1 });
    drawTable();
  });
}
const toggleRow = (event) => toggle(Number(event.target.closest("tr").dataset.id));
table.tBodies[0].addEventListener("click", toggleRow);
table.tBodies[0].addEventListener("keydown", (event) => event.key === "Enter" && toggleRow(event));
element("more").lastChild.addEventListener("click", () => {
  listedRows += PAGE_ROWS;
  drawTable();
});
element("picked").lastChild.addEventListener("click", () => pick(null));
document.addEventListener("keydown", (event) => event.key === "Escape" && pick(null));
listen(["theme", "pick"], drawTable);
listen(["pick"], scrollToPicked);
listen(["pick"], drawPicked);
