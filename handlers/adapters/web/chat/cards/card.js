// Renders a card, as handlers/core/cards.py defines it.

import { createElement, restoreFocus } from "../dom.js";
import { getEntryNode } from "../transcript.js";
import { createShareButton, renderControls, renderCopyBlock } from "./controls.js";
import { createDownloadButton, renderChart } from "./files.js";
import { renderBars, renderMeter } from "./gauges.js";
import { renderText } from "./text.js";

const CARD_DEFAULTS = { text: "", tone: "plain", quote: "", legend: "", fields: [], controls: [] };
const FOCUSABLE_SELECTOR = "a, button, input";
const renderedControls = new WeakMap();

export function createCardNode() {
  return createElement("article.card", { tabIndex: -1 }, createElement("div.card-body"), createElement("div.controls"));
}

/** Replaces the content of `node`. `invokeCall(call, replaces)` resolves to whether a control's call succeeded. */
export function renderCard(node, partialCard, invokeCall, extraButtons) {
  const card = { ...CARD_DEFAULTS, ...partialCard };
  const hadFocus = node.contains(document.activeElement);
  const focusIndex = [...node.querySelectorAll(FOCUSABLE_SELECTOR)].indexOf(document.activeElement);
  Object.assign(node, { className: `card ${card.tone}`, ariaLabel: card.title });
  node.firstChild.replaceWith(renderBody(card, node.querySelector(".meter") ?? undefined));
  // Unchanged controls are kept, so that a click on Cancel is not lost between two progress updates.
  const controlsJson = extraButtons ? null : JSON.stringify([card.controls, card.download, card.shareable]);
  if (extraButtons || renderedControls.get(node) !== controlsJson) {
    const download = card.download && createDownloadButton(card.download);
    const controls = [renderControls(card.controls, invokeCall), download, card.shareable && createShareButton(node)];
    node.lastChild.replaceWith(createElement("div.controls", {}, controls, extraButtons));
  }
  renderedControls.set(node, controlsJson);
  if (hadFocus && !node.contains(document.activeElement)) {
    const successor = node.querySelectorAll(FOCUSABLE_SELECTOR)[focusIndex];
    if (successor) successor.focus({ preventScroll: true });
    else restoreFocus();
  }
}

/** Returns the text that a screen reader announces for the card of entry `id`. */
export function summarizeCard(id) {
  const nodes = getEntryNode(id)?.querySelectorAll("h2, .lead, .meter-value") ?? [];
  return [...nodes].map((node) => node.textContent).join(". ");
}

export function renderField({ name, text, bars }) {
  const heading = createElement("h3", {}, name);
  return createElement("section", {}, heading, renderText("p", text), bars.length > 0 && renderBars(bars));
}

function renderBody(card, previousMeter) {
  return createElement(
    "div.card-body",
    {},
    createElement("h2", {}, card.title),
    renderText("p.lead", card.text),
    card.meter && renderMeter(card.meter, previousMeter),
    renderText("blockquote", card.quote),
    renderText("p.note", card.legend),
    card.fields.map(renderField),
    card.copy && renderCopyBlock(card.copy),
    card.chart && renderChart(card.chart),
    card.footer && createElement("p.note", {}, card.footer),
  );
}
