// Plain messages: sending, editing and rendering them.

import { deliverMessage } from "./conversation.js";
import { createButton, createElement, createIconButton, getElement, restoreFocus } from "./dom.js";
import { runRequest } from "./replies.js";
import { createEntry, entries, saveEntry, updateEntry } from "./storage.js";
import { jumpToMessage, renderByline, revealEntry } from "./transcript.js";

export function sendMessage(text, replyToId) {
  const { id } = saveEntry(createEntry("message", { text, reply_to: replyToId }));
  deliverMessage(id, "POST");
  revealEntry(id);
}

/** If the message has been deleted meanwhile, `text` is sent as a new one. */
export function editMessage(id, text) {
  if (!entries.has(id)) return sendMessage(text);
  if (text === entries.get(id).text) return;
  updateEntry(id, { text, isEdited: true });
  deliverMessage(id, "PUT");
}

/** Updates `node` in place: the action buttons are kept, so that they retain the focus. */
export function renderMessageEntry(message, node) {
  if (!node.firstChild) {
    const row = createElement("div.row", {}, createElement("div.bubble"), createActions(message));
    const byline = renderByline(message.author ?? "You", message.sent_at);
    node.className = message.author ? "entry other" : "entry own";
    node.append(createElement("div.body", {}, byline, row, createElement("div.reactions"), createElement("div.delivery")));
  }
  const editMarker = message.isEdited && createElement("small", {}, " (edited)");
  const content = createElement("div.content", { dir: "auto" }, message.text, editMarker);
  node.querySelector(".bubble").replaceChildren(...renderQuote(message.reply_to), content);
  node.querySelector(".reactions").replaceChildren(...(message.reactions ?? []).map(renderReaction));
  const delivery = node.querySelector(".delivery");
  if (delivery.contains(document.activeElement)) restoreFocus();
  delivery.replaceChildren(...renderDeliveryError(message));
}

function renderQuote(id) {
  const properties = { title: "Go to that message", onclick: () => jumpToMessage(id) };
  return entries.has(id) ? [createElement("button.quote", properties, entries.get(id).text)] : [];
}

function renderReaction(emoji) {
  return createElement("span", { role: "img", ariaLabel: `Pizzabot reacted with ${emoji}` }, emoji);
}

function renderDeliveryError({ id, pendingMethod, deliveryError }) {
  if (!deliveryError) return [];
  const text = `${pendingMethod === "DELETE" ? "Not deleted" : "Not processed"}. ${deliveryError.message}`;
  return [createElement("span.error", {}, text), createButton("Retry", () => deliverMessage(id, pendingMethod))];
}

function createActions({ id, author }) {
  const emitIntent = (type) => getElement("composer").dispatchEvent(new CustomEvent(type, { detail: id }));
  const analyzeMessage = () =>
    runRequest({ command: "message.analyse", arguments: { text: entries.get(id).text, message_id: id } });
  return createElement(
    "div.actions",
    { role: "group", ariaLabel: "Message actions" },
    createButton("Analyse", analyzeMessage, "quiet"),
    createIconButton("reply", "Reply", () => emitIntent("reply")),
    !author && createIconButton("edit", "Edit message", () => emitIntent("edit")),
    !author && createIconButton("trash", "Delete message", () => deliverMessage(id, "DELETE")),
  );
}
