// Synchronizes the conversation with the server: message events out, reactions and direct messages in.

import { ApiError, sendRequest } from "/static/api.js";
import { summarizeCard } from "./cards/card.js";
import { BROWSER_TIME_ZONE, catalog } from "./catalog.js";
import { announceText, showToast } from "./dom.js";
import { clearStorage, createEntry, deleteEntry, entries, saveEntry, updateEntry } from "./storage.js";
import { getEntryNode, revealEntry } from "./transcript.js";

const MAX_HISTORY_CHARACTERS = 250_000;
const LISTENER_HISTORY_LENGTH = 50;
const TRANSIENT_STATUSES = new Set([0, 429, 503]);

// Events are sent in order, so that a reply never reaches a listener before the message that it refers to.
let deliveryQueue = Promise.resolve();

export const listMessages = () => [...entries.values()].filter(({ type }) => type === "message");
const serializeMessage = ({ id, text, sent_at, author, reply_to }) => ({ id, text, sent_at, author, reply_to });

/** Returns the newest `messages` that fit the server's limits, oldest first, and the browser's time zone. */
export function buildConversationBody(messages = listMessages()) {
  const newest = messages.toSorted((a, b) => a.sent_at.localeCompare(b.sent_at)).slice(-catalog.limits.history);
  let characterCount = 0;
  const lastOmitted = newest.findLastIndex(({ text }) => (characterCount += text.length) > MAX_HISTORY_CHARACTERS);
  return { history: newest.slice(lastOmitted + 1).map(serializeMessage), time_zone: BROWSER_TIME_ZONE };
}

/** Queues the creation (POST), edit (PUT) or deletion (DELETE) of a message. It stays pending across reloads. */
export function deliverMessage(id, method) {
  updateEntry(id, { pendingMethod: method, deliveryError: null });
  deliveryQueue = deliveryQueue.then(async () => {
    const message = entries.get(id);
    if (!message) return;
    try {
      const { events, problems } = await sendMessageEvent(message, method);
      applyEvents(events);
      if (problems.length > 0) throw new ApiError(problems.join(" "), 400);
      if (method === "DELETE") deleteEntry(id);
      else if (entries.get(id)?.pendingMethod === method) updateEntry(id, { pendingMethod: null });
    } catch (error) {
      updateEntry(id, { deliveryError: { message: error.message, status: error.status } });
      announceText(error.message);
      if (!getEntryNode(id)?.nextSibling) revealEntry(id);
    }
  });
  return deliveryQueue;
}

/** Resends the events that failed for a transient reason and, after a page load, those that were in flight. */
export function resendMessages({ includesInFlight = false } = {}) {
  for (const { id, pendingMethod, deliveryError } of listMessages()) {
    const isDue = deliveryError ? TRANSIENT_STATUSES.has(deliveryError.status) : includesInFlight;
    if (pendingMethod && isDue) deliverMessage(id, pendingMethod);
  }
}

/** Applies the reactions and unprompted cards of a response. */
export function applyEvents(events) {
  for (const event of events) {
    if (!entries.has(event.to)) continue;
    if (event.type === "Reaction") applyReaction(event);
    else appendCard({ card: event.card, expiresAt: event.remove_after && Date.now() + event.remove_after * 1000 });
  }
}

/** Stores each waiting direct message, such as a reminder, and then acknowledges it. */
export async function fetchDirectMessages() {
  for (const { id, sent_at, card } of (await sendRequest("GET", "inbox")).messages) {
    // Derived from the message, so that two tabs which both receive it store one entry.
    const entryId = String(Date.parse(sent_at) * 1000 + (parseInt(id.slice(0, 8), 16) % 1000));
    appendCard({ id: entryId, sent_at, card });
    showToast(card.title);
    if (document.hidden) document.title = `${card.title} · Pizzabot`;
    await sendRequest("DELETE", `inbox/${id}`);
  }
}

/** Deletes the sample messages, and their listings on the board. */
export function removeSample() {
  for (const { id, isSample, isAnnouncement } of entries.values()) {
    if (isAnnouncement) deliveryQueue = deliveryQueue.then(() => sendRequest("DELETE", `messages/${id}`).catch(() => {}));
    if (isSample) deleteEntry(id);
  }
}

export function clearConversation() {
  removeSample();
  clearStorage();
}

function sendMessageEvent(message, method) {
  if (method === "DELETE") return sendRequest(method, `messages/${message.id}`);
  const earlier = listMessages().filter(({ id }) => id < message.id);
  const start = earlier.length - LISTENER_HISTORY_LENGTH;
  const history = earlier.filter(({ id }, index) => index >= start || id === message.reply_to);
  return sendRequest(method, "messages", { message: serializeMessage(message), ...buildConversationBody(history) });
}

function applyReaction({ to, emoji, removed }) {
  const others = (entries.get(to).reactions ?? []).filter((reaction) => reaction !== emoji);
  updateEntry(to, { reactions: removed ? others : [...others, emoji] });
  if (removed) return;
  announceText(`Pizzabot reacted with ${emoji}`);
  if (!getEntryNode(to).nextSibling) revealEntry(to);
}

function appendCard(fields) {
  const { id } = saveEntry(createEntry("card", fields));
  revealEntry(id);
  announceText(summarizeCard(id));
}
