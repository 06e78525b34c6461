// Mirrors the stored entries in the DOM, and scrolls to them.

import { createElement, getElement, restoreFocus, showToast } from "./dom.js";
import { entries, storageEvents } from "./storage.js";

const timeFormat = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const dateTimeFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const [transcript, scroller] = [getElement("transcript"), getElement("scroller")];
let requestCount = 0;

export const getEntryNode = (id) => getElement(`message-${id}`);

/** `renderers` maps an entry type to `(entry, node) => void`, which fills or updates `node`. */
export function startTranscript(renderers) {
  storageEvents.addEventListener("entry", ({ detail: id }) => {
    const entry = entries.get(id);
    if (entry) renderers[entry.type]?.(entry, getEntryNode(id) ?? insertEntryNode(id));
    else removeEntryNode(id);
  });
  // When the composer or a phone's keyboard grows, the last entry stays in view if it was.
  let previousHeight = scroller.clientHeight;
  new ResizeObserver(() => {
    if (scroller.scrollTop + previousHeight >= scroller.scrollHeight - 2) scrollToEnd();
    previousHeight = scroller.clientHeight;
  }).observe(scroller);
}

export function renderByline(name, sentAt) {
  const date = new Date(sentAt);
  const format = date.toDateString() === new Date().toDateString() ? timeFormat : dateTimeFormat;
  const time = createElement("time", { dateTime: sentAt }, format.format(date));
  return createElement("div.byline", {}, createElement("strong", {}, name), " ", time);
}

/** Scrolls the entry into view; one that is taller than the viewport is shown from its top. */
export function revealEntry(id) {
  const node = getEntryNode(id);
  node?.scrollIntoView({ block: node.offsetHeight > scroller.clientHeight - 32 ? "start" : "nearest" });
}

export function scrollToEnd() {
  scroller.scrollTop = transcript.firstChild ? scroller.scrollHeight : 0;
}

export function jumpToMessage(id) {
  const node = getEntryNode(id);
  if (!node) return showToast("That message is not in this browser's conversation.");
  node.scrollIntoView({ block: "center" });
  node.focus({ preventScroll: true });
  node.querySelector(".bubble")?.animate({ outline: ["3px solid var(--accent)", "3px solid transparent"] }, 1800);
}

/** Shows the activity indicator until `promise` has settled, and returns its result. */
export async function showActivity(promise) {
  getElement("activity").hidden = !++requestCount;
  try {
    return await promise;
  } finally {
    getElement("activity").hidden = !--requestCount;
  }
}

function insertEntryNode(id) {
  const node = createElement("div", { id: `message-${id}`, tabIndex: -1 });
  let previous = transcript.lastChild;
  while (previous?.id > node.id) previous = previous.previousSibling;
  transcript.insertBefore(node, previous ? previous.nextSibling : transcript.firstChild);
  return node;
}

function removeEntryNode(id) {
  const node = getEntryNode(id);
  if (node?.contains(document.activeElement)) restoreFocus();
  node?.remove();
}
