// The tooltip, and telling a click from the first half of a double-click.
"use strict";

const DOUBLE_CLICK_MS = 280;
const TIP_GAP = 14;
let pointed = null; // Gives the hole under the pointer or in focus, and where it is, on whichever map is shown.
let clickCount = 0;
let pendingClick = null;
let beforeClick = null;

function drawTip() {
  const tip = element("tip");
  const { id, x, y } = pointed?.() ?? {};
  const hole = shownMap().holes.get(id);
  tip.hidden = !hole;
  if (!hole) return;
  const lines = reading(hole).map((phrase) => make("div", { textContent: phrase }));
  tip.replaceChildren(make("strong", { textContent: nameOf(hole) }), ...lines);
  const left = Math.min(x + TIP_GAP, document.documentElement.clientWidth - tip.offsetWidth);
  const fitsBelow = y + TIP_GAP + tip.offsetHeight < innerHeight;
  tip.style.translate = `${Math.max(0, left)}px ${fitsBelow ? y + TIP_GAP : y - TIP_GAP - tip.offsetHeight}px`;
}

const nameOf = (hole) => `Hole ${hole.id}` + (hole.hole_class ? ` (${inWords(hole.hole_class)})` : "");

function pointWith(find) {
  pointed = find;
  drawTip();
}

// Do something unless this click turns out to be part of a double-click.
function onSingleClick(act) {
  if (clickCount > 1) return;
  const { picked, place, event } = state;
  beforeClick = { picked, place, event };
  pendingClick = setTimeout(act, DOUBLE_CLICK_MS);
}

function countClick(event) {
  clickCount = event.detail;
  if (clickCount > 1) {
    clearTimeout(pendingClick);
    if (beforeClick) change(beforeClick); // A slow double-click comes after its first half has acted.
  }
  beforeClick = null;
}

document.addEventListener("mousedown", countClick, { capture: true });
