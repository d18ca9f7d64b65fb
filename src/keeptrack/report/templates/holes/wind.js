// The wind at Earth: what was measured, the forecast with its band, and the streams.
"use strict";

const BAND_OPACITY = 0.2;
const STREAM_OPACITY = { picked: 0.45, other: 0.18 };
const LEAST_SPEEDS = [250, 650]; // The axis covers these, so that a quiet forecast looks quiet.
const LONGEST_STEP_MS = 6 * 3600e3; // The measured line is broken at a longer gap.

const [forecast, measured, streams] = [data.forecast, data.measured, data.streams].map(rowsOf);
const speed = fixed(0);
const roughly = (value) => speed(10 * Math.round(value / 10));
const expected = (row) => `${speed(row.speed_km_s)} km/s (80%: ${speed(row.low_km_s)} to ${speed(row.high_km_s)})`;
const peakInterval = (stream) => `${roughly(stream.peak_low_km_s)} to ${roughly(stream.peak_high_km_s)}`;
const arrivalOf = (stream) => (stream.under_way ? "under way" : minute(stream.arrival));
const streamAt = (time) => streams.find(({ arrival, end }) => arrival <= time && time <= end);

function measuredPaths() {
  const paths = [];
  measured.forEach(({ time, speed_km_s: value }, index) => {
    if (!index || time - measured[index - 1].time > LONGEST_STEP_MS) paths.push([]);
    paths.at(-1).push({ time, value, id: streamAt(time)?.id, text: () => [minute(time), `measured ${speed(value)} km/s`] });
  });
  return paths;
}

function streamOutline(stream, [low, high]) {
  const text = () => [
    `stream: ${arrivalOf(stream)}`,
    `fastest hour ${roughly(stream.peak_km_s)} km/s (80%: ${peakInterval(stream)})`,
  ];
  const corners = [[stream.arrival, low], [stream.arrival, high], [stream.end, high], [stream.end, low]];
  return [...corners, corners[0]].map(([time, value]) => ({ time, value, id: stream.id, text }));
}

function streamTrace(outline) {
  const [{ id }] = outline;
  const fillcolor = faded(colourOfHole(id), id === state.picked ? STREAM_OPACITY.picked : STREAM_OPACITY.other);
  return trace([outline], { name: "stream", fill: "toself", fillcolor, line: { width: 0 } });
}

function windChart() {
  const speeds = [...measured.map((row) => row.speed_km_s), ...forecast.flatMap((row) => [row.low_km_s, row.high_km_s])];
  const values = withHeadroom([Math.min(LEAST_SPEEDS[0], ...speeds), Math.max(LEAST_SPEEDS[1], ...speeds)], 0);
  const edge = (name) => forecast.map((row) => ({ time: row.time, value: row[name] }));
  const line = forecast.map((row) => ({
    time: row.time,
    value: row.speed_km_s,
    id: streamAt(row.time)?.id ?? row.id,
    text: () => [minute(row.time), `forecast ${expected(row)}`],
  }));
  const [areas, seen] = [streams.map((stream) => streamOutline(stream, values)), measuredPaths()];
  const band = { name: "band", fill: "toself", fillcolor: faded(shade("accent"), BAND_OPACITY), line: { width: 0 } };
  const traces = [
    ...areas.map(streamTrace),
    trace([[...edge("high_km_s"), ...edge("low_km_s").reverse()]], band),
    trace(seen, { name: "measured", line: { color: shade("ink"), width: 1.2 } }),
    trace([line], { name: "forecast", line: { color: shade("accent"), width: 2.5 } }),
  ];
  const nearTop = values[1] - (HEADROOM * (values[1] - values[0])) / 2;
  const names = streams
    .filter(({ id }) => id)
    .map(({ id, arrival, end }) => ({ id, points: [{ time: (arrival + end) / 2, value: nearTop }], sides: ON }));
  return {
    traces,
    times: [Math.min(forecast[0].time, measured[0]?.time ?? Infinity), forecast.at(-1).time],
    yaxis: { title: { text: "Speed (km/s)" }, range: values, fixedrange: true },
    names,
    targets: { lines: [...seen, line], areas },
    height: 300,
  };
}

function listStreams() {
  const columns = [
    ["arrival", "Arrives", (_, stream) => arrivalOf(stream)],
    ["peak", "Peaks", minute],
    ["peak_km_s", "Fastest hour (km/s)", roughly],
    ["peak_low_km_s", "80% interval", (_, stream) => peakInterval(stream)],
    ["polarity", "Polarity", signOf],
    ["end", "Ends", (time) => (time < forecast.at(-1).time ? minute(time) : "later")],
  ];
  new HoleTable("streams", data.streams, columns, { rows: () => streams, sortedBy: "arrival", timeOfPick: data.span[1] });
}

addChart("wind", windChart);
if (element("streams")) listStreams();
