// What every report's script can use: `data`, `element`, `shade`, `colourOf`, `plot`, `busyWith` and `start`.
"use strict";

const element = (id) => document.getElementById(id);
const data = JSON.parse(element("data").textContent);
const shade = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const colourOf = (identity) => data.palette[identity % data.palette.length];

// Draw or redraw a figure in the current theme. The reader's zoom and camera are kept.
function plot(id, traces, layout = {}, options = {}) {
  const axis = { gridcolor: shade("line"), linecolor: shade("line"), zeroline: false, automargin: true };
  const wall = { gridcolor: shade("line"), zeroline: false, showbackground: false, showspikes: false };
  const template = {
    layout: {
      paper_bgcolor: shade("card"),
      plot_bgcolor: shade("card"),
      font: { color: shade("ink"), family: "system-ui, sans-serif" },
      margin: { l: 8, r: 8, t: 32, b: 8 },
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
      modebar: { bgcolor: shade("card"), color: shade("muted"), activecolor: shade("ink") },
      xaxis: axis,
      yaxis: axis,
      scene: { xaxis: wall, yaxis: wall, zaxis: wall },
    },
  };
  const config = { responsive: true, displaylogo: false, scrollZoom: false, showSendToCloud: false, ...options };
  return Plotly.react(element(id), traces, { template, uirevision: id, ...layout }, config);
}

// The body is marked ready only while no such work is under way.
let unfinished = 0;
async function busyWith(work) {
  delete document.body.dataset.ready;
  unfinished++;
  try {
    await work();
  } finally {
    if (--unfinished === 0) document.body.dataset.ready = "true";
  }
}

// Call `draw` now and whenever the theme changes.
function start(draw) {
  const root = document.documentElement;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  function show(dark) {
    root.dataset.theme = dark ? "dark" : "light";
    busyWith(draw);
  }
  prefersDark.addEventListener("change", () => show(prefersDark.matches));
  element("theme").addEventListener("click", () => show(root.dataset.theme !== "dark"));
  show(prefersDark.matches);
}
