// The conversation and the drafts, in localStorage. Each entry has its own key, so tabs never overwrite each other.

import { showToast } from "./dom.js";

const MAX_ENTRIES = 2000;
const MAX_CHARACTERS = 2_000_000;
const MAX_ENTRY_CHARACTERS = 400_000;
const KEY_PREFIX = "pizzabot:";
const ENTRY_PREFIX = "entry:";

/** Messages, typed commands and cards by id. Ids are decimal strings that increase with time. */
export const entries = new Map();
/** Dispatches "entry" (`detail` is its id), "clear", and "value" (`detail` is a key that another tab wrote). */
export const storageEvents = new EventTarget();

const storedSizes = new Map();
let lastId = 0;
let hasWriteFailed = false;

const emitEvent = (type, detail) => storageEvents.dispatchEvent(new CustomEvent(type, { detail }));
const listKeys = () =>
  Object.keys(localStorage).filter((key) => key.startsWith(KEY_PREFIX)).map((key) => key.slice(KEY_PREFIX.length));

/** Returns the stored value, or null if it is missing or corrupt. */
export function readValue(key) {
  try {
    return JSON.parse(localStorage.getItem(KEY_PREFIX + key));
  } catch {
    return null;
  }
}

/** Stores `value`, or deletes the key if `value` is null. Returns the stored length in characters. */
export function writeValue(key, value) {
  const json = JSON.stringify(value);
  try {
    if (value === null) localStorage.removeItem(KEY_PREFIX + key);
    else localStorage.setItem(KEY_PREFIX + key, json);
  } catch {
    if (!hasWriteFailed) showToast("The browser's storage is full, so new messages will not survive a reload.");
    hasWriteFailed = true;
  }
  return json.length;
}

export function createEntry(type, fields) {
  // The random suffix separates entries that two tabs create in the same millisecond.
  lastId = Math.max(lastId + 1, Date.now() * 1000 + Math.floor(Math.random() * 500));
  return { id: String(lastId), type, sent_at: new Date().toISOString(), ...fields };
}

/** Displays `entry` in this tab without storing it. */
export function showEntry(entry) {
  entries.set(entry.id, entry);
  emitEvent("entry", entry.id);
}

/** Stores `entry` without displaying it. */
export function persistEntry(entry) {
  writeEntry(JSON.stringify(entry).length > MAX_ENTRY_CHARACTERS ? removeFiles(entry) : entry);
  enforceLimits();
}

export function saveEntry(entry) {
  showEntry(entry);
  persistEntry(entry);
  return entry;
}

/** Merges `changes` into the entry, if it still exists. */
export function updateEntry(id, changes) {
  if (entries.has(id)) saveEntry({ ...entries.get(id), ...changes });
}

export function deleteEntry(id) {
  writeValue(ENTRY_PREFIX + id, null);
  unloadEntry(id);
}

/** Deletes the conversation, the drafts and the input history. */
export function clearStorage() {
  for (const key of listKeys()) writeValue(key, null);
  for (const id of new Set([...entries.keys(), ...storedSizes.keys()])) unloadEntry(id);
  emitEvent("clear");
}

/** Loads the stored entries, and follows the changes that other tabs make. */
export function loadEntries() {
  for (const key of listKeys().sort()) if (key.startsWith(ENTRY_PREFIX)) loadEntry(key, { skipsPending: false });
  addEventListener("storage", (event) => {
    if (!event.key?.startsWith(KEY_PREFIX)) return;
    const key = event.key.slice(KEY_PREFIX.length);
    if (key.startsWith(ENTRY_PREFIX)) loadEntry(key, { skipsPending: true });
    else emitEvent("value", key);
  });
}

function loadEntry(key, { skipsPending }) {
  const entry = readValue(key);
  if (!entry?.id) return unloadEntry(key.slice(ENTRY_PREFIX.length));
  lastId = Math.max(lastId, Number(entry.id));
  storedSizes.set(entry.id, JSON.stringify(entry).length);
  if (!(skipsPending && entry.isPending)) showEntry(entry);
}

function unloadEntry(id) {
  storedSizes.delete(id);
  if (entries.delete(id)) emitEvent("entry", id);
}

function writeEntry(entry) {
  storedSizes.set(entry.id, writeValue(ENTRY_PREFIX + entry.id, entry));
}

function removeFiles(entry) {
  if (!entry.card?.chart && !entry.card?.download) return entry;
  const footer = `${entry.card.footer} The attachments were not stored: run the command again for them.`.trim();
  return { ...entry, card: { ...entry.card, chart: null, download: null, footer } };
}

/** Evicts the oldest charts and downloads first, which can be recomputed, and then the oldest entries. */
function enforceLimits() {
  let totalSize = storedSizes.values().reduce((sum, size) => sum + size, 0);
  if (totalSize <= MAX_CHARACTERS && storedSizes.size <= MAX_ENTRIES) return;
  const ids = [...storedSizes.keys()].sort();
  for (const id of ids) {
    const entry = entries.get(id);
    if (totalSize <= MAX_CHARACTERS) break;
    if (!entry || removeFiles(entry) === entry) continue;
    totalSize -= storedSizes.get(id);
    writeEntry(removeFiles(entry));
    totalSize += storedSizes.get(id);
  }
  for (const id of ids) {
    if (totalSize <= MAX_CHARACTERS && storedSizes.size <= MAX_ENTRIES) break;
    totalSize -= storedSizes.get(id);
    deleteEntry(id);
  }
}
