// Numbers, times and holes in words, and the making of elements.
"use strict";

const stamp = (time) => new Date(time).toISOString().slice(0, -1).replace("T", " ");
const minute = (time) => stamp(time).slice(0, 16);
const counted = (number) => number.toLocaleString("en");
const withMinus = (text) => text.replace("-", "−");
const fixed = (digits) => (value) => withMinus((Number(value.toFixed(digits)) + 0).toFixed(digits));
const threeDigits = new Intl.NumberFormat("en", { minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
const significant = (value) => withMinus(threeDigits.format(value));
const signOf = (polarity) => ["−", "", "+"][polarity + 1];
const inWords = (name) => name.replace("_", " ");

const FLUX_UNIT = 1e21;
const fluxText = (mx) => significant(mx / FLUX_UNIT);
const fromMeridian = (lon) => `${Math.abs(lon).toFixed(1)}° ${lon < 0 ? "east" : "west"}`;

function shareInView({ partial, visible_fraction: share }) {
  if (share !== null && share < 1) return `${Math.floor(100 * share)}%`;
  return partial ? "part" : "all";
}

// What was measured of a hole on one map, as a list of phrases.
function reading(hole) {
  const phrases = [`area ${significant(hole.area_sr)} sr`];
  if (shareInView(hole) !== "all") phrases[0] += ` (${shareInView(hole)} in view)`;
  phrases.push(`latitude ${fixed(1)(hole.lat)}°, longitude ${fixed(1)(hole.lon)}°`);
  phrases.push(`${fromMeridian(hole.stonyhurst_lon)} of Earth's central meridian`);
  if (hole.view_deg !== null) phrases.push(`seen ${fixed(0)(hole.view_deg)}° from disk centre`);
  if (hole.polarity) phrases.push(`${hole.polarity > 0 ? "positive" : "negative"} polarity`);
  if (hole.net_flux_mx !== null) phrases.push(`net flux ${fluxText(hole.net_flux_mx)} × 10²¹ Mx`);
  else phrases.push(hole.polarity ? "flux not measured" : "polarity and flux not measured");
  return phrases;
}

function make(tag, properties = {}, style = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  Object.assign(made.style, style);
  return made;
}
