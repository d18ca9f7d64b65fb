// What the reader has chosen, and how the keyboard moves through the page.
"use strict";

const controls = [...document.querySelectorAll(".controls input, .controls select")];
const showButtons = [...document.querySelectorAll("#matches button")];
const chosen = (id) => Number(element(id).value);
let pickedMatch = null;

// Browsers restore controls after Back without telling a page. So they are told not to, and the page does.
function rememberChoices() {
  history.replaceState({ values: Object.fromEntries(controls.map(({ id, value }) => [id, value])), pickedMatch }, "");
}

function restoreChoices() {
  if (!history.state) return;
  for (const control of controls) {
    const usual = control.value;
    control.value = history.state.values[control.id] ?? usual;
    if (control.value === "") control.value = usual; // The page was written again since.
  }
  if (history.state.pickedMatch < showButtons.length) pickedMatch = history.state.pickedMatch;
}

function whenChanged(id, ...actions) {
  element(id)?.addEventListener("input", () => busyWith(() => Promise.all(actions.map((action) => action()))));
  element(id)?.addEventListener("change", rememberChoices);
}

// The toolbars need a pointer to be of any use, and Plotly rebuilds them at will.
function keepToolbarsOutOfTabOrder() {
  const leaveOut = () => document.querySelectorAll(".modebar-btn:not([tabindex='-1'])").forEach((button) => (button.tabIndex = -1));
  new MutationObserver(leaveOut).observe(document.querySelector("main"), { childList: true, subtree: true });
}

// The table of matches is one stop for Tab, and the arrow keys move within it.
function moveByArrows(buttons) {
  buttons.forEach((button, index) => {
    button.tabIndex = index === 0 ? 0 : -1;
    button.addEventListener("focus", () => buttons.forEach((other) => (other.tabIndex = other === button ? 0 : -1)));
    button.addEventListener("keydown", (event) => {
      const next = buttons[{ ArrowUp: index - 1, ArrowDown: index + 1, Home: 0, End: buttons.length - 1 }[event.key]];
      if (!next) return;
      event.preventDefault();
      next.focus();
    });
  });
}
