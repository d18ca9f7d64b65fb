// Spectra, and the frequency and the amplitudes against β.
"use strict";

const DECADES = 6; // Of power, below the highest peak.
const WIDE_RANGE = 20; // Amplitudes that differ by this factor get a logarithmic axis.

// Each curve has a `name`, a `spectrum` and the style of its `line`.
function drawSpectra(id, curves) {
  const traces = curves.map(({ name, spectrum, line, opacity, visible }) => {
    const y = spectrum.log_power.map((power) => 10 ** power);
    return { name, x: spectrum.x, y, mode: "lines", line, opacity, visible };
  });
  const peak = Math.max(...curves.flatMap(({ spectrum }) => spectrum.log_power));
  const reach = ({ spectrum }) => spectrum.x[spectrum.log_power.findLastIndex((power) => power > peak - DECADES)] ?? 0;
  const highest = Math.max(...curves.filter(({ visible }) => !visible).map(reach));
  const xaxis = titled(data.frequency_name, { range: [0, 1.1 * highest] });
  const yaxis = titled("share of the power", { type: "log", range: [peak - DECADES, peak + 0.3], exponentformat: "power", dtick: 1 });
  return plot(id, traces, curves.length ? { xaxis, yaxis } : {});
}

function drawPredictedSpectra(panels) {
  const lineOf = (panel, index) => ({ color: colourFor(panel), width: panel.predicted ? 2.5 : 1.2, dash: index === 2 ? "dot" : "solid" });
  const curves = panels.map((panel, index) => ({ name: panel.title, spectrum: panel.spectrum, line: lineOf(panel, index) }));
  return drawSpectra("predicted-spectra", curves.filter(({ spectrum }) => spectrum));
}

function drawWithheld() {
  if (!element("withheld")) return null;
  [...element("withheld-figures").tBodies].forEach((body, index) => (body.hidden = index !== chosen("withheld")));
  const styles = {
    true: { line: { color: shade("muted"), width: 6 }, opacity: 0.35 },
    pooled: { line: { color: shade("accent"), width: 2 } },
    published: { line: { color: colourOf(2), width: 1 }, visible: "legendonly" },
  };
  const baseline = { line: { color: colourOf(1), width: 1.5, dash: "dot" } };
  const spectra = Object.entries(data.motion.spectra[chosen("withheld")]);
  return drawSpectra("withheld-spectra", spectra.map(([name, spectrum]) => ({ name, spectrum, ...(styles[name] ?? baseline) })));
}

// Three traces of one figure: the runs', the predictions' between them, and those of the withheld runs.
function againstBeta(figure, color, name) {
  const trace = (all, what, style) => ({ x: all.map((each) => each.parameter), y: all.map(figure), name: `${name}, ${what}`, legendgroup: name, ...style });
  const between = data.predictions.map((prediction) => prediction.figures).filter(Boolean);
  const apart = { mode: "markers", showlegend: false };
  return [
    trace(data.motion.given, "run", { name, mode: "lines+markers", line: { color, width: 1 }, marker: { size: 7 } }),
    trace(between, "predicted", { ...apart, marker: { color, symbol: "x-thin-open", size: 8, line: { width: 1.5 } } }),
    trace(data.motion.withheld, "withheld", { ...apart, marker: { color, symbol: "circle-open", size: 15, line: { width: 1.5 } } }),
  ];
}

function drawMotion() {
  if (!data.motion) return null;
  const frequencies = againstBeta((each) => each.frequency, shade("accent"), data.frequency_name);
  const amplitudes = data.motion.names.flatMap((name, axis) => againstBeta((each) => each.deviations[axis], colourOf(axis), asText(name)));
  const sizes = data.motion.given.flatMap((each) => each.deviations).filter((size) => size > 0);
  const scale = Math.max(...sizes) > WIDE_RANGE * Math.min(...sizes) ? { type: "log", dtick: "D2", tickformat: ".1~g" } : { rangemode: "tozero" };
  return Promise.all([
    plot("frequencies", frequencies, { xaxis: betaAxis(), yaxis: titled(data.frequency_name), showlegend: false }),
    plot("amplitudes", amplitudes, { xaxis: betaAxis(), yaxis: titled("standard deviation", scale), showlegend: true }),
  ]);
}
