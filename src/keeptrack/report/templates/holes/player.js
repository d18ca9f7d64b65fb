// The slider and play.
"use strict";

const STEP_MS = 125;
let playing = null; // A token, so that the steps of an earlier play cannot go on.

async function play(start) {
  const token = (playing = start ? {} : null);
  element("play").textContent = start ? "Pause" : "Play";
  document.querySelector("#picked [role=status]")?.setAttribute("aria-live", start ? "off" : "polite");
  if (!start) return;
  // Each map is drawn before the next is asked for, however slow the machine.
  for (let place = (state.place + 1) % maps.length; playing === token; place = state.place + 1) {
    if (place === maps.length) return play(false);
    await Promise.all([change({ place, event: null }), pause(STEP_MS)]);
  }
}

function drawSlider() {
  const time = `${minute(shownMap().time)} UTC`;
  Object.assign(element("time"), { value: state.place, ariaValueText: time });
  element("time-shown").textContent = time;
}

element("play").addEventListener("click", () => play(playing === null));
element("time").addEventListener("input", (event) => {
  play(false);
  change({ place: Number(event.target.value), event: null });
});
listen(["place"], drawSlider);
