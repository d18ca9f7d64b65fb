// The bar that tells of the picked hole, and the key that steps back.
"use strict";

const MAX_NAMED_RELATIVES = 5;
let zoomedLast = false;

function story(id) {
  const track = tracks.get(id);
  if (!track) return "It is too slight for this page's charts and table.";
  const related = (kind, own, other, verb) => {
    const relatives = events
      .filter((event) => event.kind === kind && event[own] === id && event[other])
      .map((event) => `${event[other]}${event.provisional ? " (provisional)" : ""}`);
    if (relatives.length > MAX_NAMED_RELATIVES) return `${verb} ${counted(relatives.length)} holes.`;
    return relatives.length ? `${verb} ${relatives.join(", ")}.` : "";
  };
  const sentences = [
    `Cite it as ${track.name}.`,
    `Seen ${track.n_frames > 1 ? `from ${minute(track.first_seen)} to` : "once, at"} ${minute(track.last_seen)}.`,
    track.origin === "unseen" && track.first_seen > data.span[0] ? "It began out of view." : "",
    track.fate === "unseen" ? "It ended out of view." : "",
    related("split", "other_id", "id", "Split from"),
    related("split", "id", "other_id", "Shed"),
    related("merge", "id", "other_id", "Took in"),
    related("merge", "other_id", "id", "Merged into"),
    track.next_crossing === null ? "" : `Next crosses Earth's central meridian at ${minute(track.next_crossing)}.`,
    maps.some((map) => map.holes.has(id)) ? "" : "None of the slider's maps shows it.",
  ];
  return sentences.filter(Boolean).join(" ");
}

function drawReading() {
  const { holes, time } = shownMap();
  const hole = holes.get(state.picked);
  const isHidden = hiddenSpells.some(({ id, start, end }) => id === state.picked && start <= time && time <= end);
  const absence = isHidden ? "out of view" : "not on this map";
  element("reading").replaceChildren(
    make("i", { className: "swatch" }, { background: colourOfHole(state.picked) }),
    make("strong", { textContent: nameOf(hole ?? { id: state.picked }) }),
    ` at ${minute(time)}: ${hole ? reading(hole).join(" · ") : absence}`,
  );
}

function drawPicked() {
  element("picked").hidden = state.picked === null;
  if (state.picked === null) return;
  drawReading();
  element("story").textContent = story(state.picked);
}

// Escape undoes the zoom or the pick, whichever came later.
function stepBack() {
  if (state.zoom && (zoomedLast || state.picked === null)) resetZoom();
  else pick(null);
}

listen(["picked"], () => (zoomedLast = false));
listen(["zoom", "box"], () => (zoomedLast = true));
listen(["picked", "place"], drawPicked);
element("clear").addEventListener("click", () => pick(null));
document.addEventListener("keydown", (event) => event.key === "Escape" && stepBack());
// Whatever takes the focus, or ends the page, stays clear of the bar.
new ResizeObserver(() => {
  document.documentElement.style.setProperty("--bar", `${element("picked").offsetHeight}px`);
}).observe(element("picked"));
