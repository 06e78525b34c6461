// Meters and bar charts.

import { createElement } from "../dom.js";
import { renderText } from "./text.js";

const percentFormat = new Intl.NumberFormat(undefined, { style: "percent" });
const clampFraction = (fraction) => Math.min(1, Math.max(0, fraction));

/** Pass a previous meter's `node` to animate the fill from its old value. */
export function renderMeter(meter, node = createMeterNode()) {
  const normalizeValue = (value) => clampFraction((value - meter.low) / (meter.high - meter.low));
  // Filled from zero, so that on a scale from -1 to 1 it extends from the middle.
  const [start, end] = [normalizeValue(0), normalizeValue(meter.value)].sort((a, b) => a - b);
  const tick = meter.reference ?? (meter.low < 0 ? 0 : null);
  const fractions = { start, end, tick: normalizeValue(tick) };
  for (const [name, fraction] of Object.entries(fractions)) node.style.setProperty(`--${name}`, fraction);
  node.querySelector(".meter-value").textContent = meter.label;
  node.querySelector(".tick").hidden = tick === null;
  node.querySelector(".reference").textContent = meter.reference_label;
  return Object.assign(node, {
    ariaLabel: meter.label,
    ariaValueMin: meter.low,
    ariaValueMax: meter.high,
    ariaValueNow: meter.value,
    ariaValueText: [meter.label, meter.reference_label].filter(Boolean).join("; "),
  });
}

export function renderBars(bars) {
  return createElement("ul.bars", { role: "list" }, bars.map(renderBar));
}

function createMeterNode() {
  const track = createElement("div.track", {}, createElement("div.fill"), createElement("div.tick"));
  const children = [createElement("div.meter-value"), track, createElement("div.reference")];
  return createElement("div.meter", { role: "meter" }, children);
}

function renderBar({ label, share, tone, detail }) {
  const track = createElement("div.track", {}, createElement("div.fill"));
  track.style.setProperty("--end", clampFraction(share));
  const percentage = createElement("span.percentage", {}, percentFormat.format(share));
  const children = [createElement("span", {}, label), track, percentage, renderText("span.detail", detail)];
  return createElement(`li.${tone}`, {}, children);
}
