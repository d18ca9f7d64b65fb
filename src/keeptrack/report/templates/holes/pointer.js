// The tooltip, and telling a click from the first half of a double-click.
"use strict";

const DOUBLE_CLICK_MS = 280;
const TIP_GAP = 14;
let pointed = null; // Gives the tooltip's `title`, `phrases`, `x` and `y` afresh, as the view under the pointer changes.
let clickCount = 0;
let pendingClick = null;
let beforeClick = null;

function drawTip() {
  const tip = element("tip");
  const { title, phrases, x, y } = pointed?.() ?? {};
  tip.hidden = !phrases;
  if (!phrases) return;
  const lines = phrases.map((phrase) => make("div", { textContent: phrase }));
  tip.replaceChildren(make("strong", { textContent: title }), ...lines);
  const left = Math.min(x + TIP_GAP, document.documentElement.clientWidth - tip.offsetWidth);
  const fitsBelow = y + TIP_GAP + tip.offsetHeight < innerHeight;
  tip.style.translate = `${Math.max(0, left)}px ${fitsBelow ? y + TIP_GAP : y - TIP_GAP - tip.offsetHeight}px`;
}

const nameOf = (hole) => `Hole ${hole.id}` + (hole.hole_class ? ` (${inWords(hole.hole_class)})` : "");

function holeTip(id, x, y) {
  const hole = shownMap().holes.get(id);
  return hole && { title: nameOf(hole), phrases: reading(hole), x, y };
}

function pointWith(find) {
  pointed = find;
  drawTip();
}

// Do something unless this click turns out to be part of a double-click.
function onSingleClick(act) {
  if (clickCount > 1) return;
  const { picked, place, event } = state;
  beforeClick = { picked, place, event };
  const token = (pendingClick = {});
  busyWith(async () => {
    await pause(DOUBLE_CLICK_MS);
    if (pendingClick === token) await act();
  });
}

function countClick(event) {
  clickCount = event.detail;
  if (clickCount > 1) {
    pendingClick = null;
    if (beforeClick) change(beforeClick); // A slow double-click comes after its first half has acted.
  }
  beforeClick = null;
}

document.addEventListener("mousedown", countClick, { capture: true });
