// A table whose headings sort it and whose rows pick holes.
"use strict";

const PAGE_ROWS = 200;
const ROW_KEYS = { ArrowUp: "previousElementSibling", ArrowDown: "nextElementSibling" };

// A table with a row for each hole or passage. Each column is a name in `source`, a heading, and how to show a value.
// Columns in which nothing is known are left out.
class HoleTable {
  constructor(id, source, columns, { rows, sortedBy = "id", sign = 1, timeOfPick }) {
    const isKnown = (name) => source[name]?.some((value) => value !== null && (name !== "polarity" || value));
    Object.assign(this, { table: element(id), rows, sortedBy, sign, timeOfPick, limit: PAGE_ROWS });
    this.columns = [["id", "ID", (hole) => String(hole || "unknown")], ...columns.filter(([name]) => isKnown(name))];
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
    const id = Number(row?.dataset.id);
    if (id) pick(id, this.timeOfPick);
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
