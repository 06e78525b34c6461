// Runs commands, and shows their progress, cards, forms and failures.
//
// A request is `{ command, arguments }` or, for typed input, `{ line, arguments, draft }`.

import { sendRequest } from "/static/api.js";
import { createCardNode, renderCard, summarizeCard } from "./cards/card.js";
import { readUploads } from "./cards/files.js";
import { catalog, findCommand, getCommandPath, refreshCatalog } from "./catalog.js";
import { matchCommandPrefix } from "./composer/menu.js";
import { applyEvents, buildConversationBody, clearConversation } from "./conversation.js";
import { announceText, createButton, createElement, getElement, showToast } from "./dom.js";
import { openForm } from "./form.js";
import { signIn } from "./session.js";
import { createEntry, deleteEntry, entries, persistEntry, saveEntry, showEntry } from "./storage.js";
import { renderByline, revealEntry, showActivity } from "./transcript.js";

const INTERRUPTED_CARD = {
  title: "No reply received",
  text: "The page was closed before the reply arrived. A retrain keeps running: /admin models shows its result.",
  tone: "warning",
};
const OPEN_FORM_KEY = "pizzabot:open-form";
const failedFiles = new Map(); // by entry id; a `File` cannot be stored

/** Shows a typed command and runs it. `files` maps option names to files. Resolves to whether it succeeded. */
export function sendCommand(request, files = {}) {
  const fileNames = Object.entries(files).map(([name, file]) => [name, file.name]);
  const options = [...Object.entries(request.arguments ?? {}), ...fileNames];
  revealEntry(saveEntry(createEntry("command", { line: request.line.trim(), options })).id);
  return runRequest(request, { files });
}

/** Resolves to whether it succeeded. The reply replaces entry `targetId`; a failure gets its own card. */
export async function runRequest(request, { targetId, files = {} } = {}) {
  const isRetry = Boolean(entries.get(targetId)?.failure);
  const entry = entries.get(targetId) ?? createEntry("card");
  const failure = { request, hasFiles: Object.keys(files).length > 0 };
  // Written ahead, so that a reload during the request leaves a card with Retry.
  if (!targetId) persistEntry({ ...entry, card: INTERRUPTED_CARD, failure, isPending: true });
  try {
    await executeRequest(request, entry, { files });
    if (request.draft) emitDraftEvent("draftsent", request.draft);
    return true;
  } catch (error) {
    const keepsTarget = targetId && !isRetry && entries.get(targetId) === entry;
    const failedEntry = keepsTarget ? createEntry("card") : entry;
    failedFiles.set(failedEntry.id, files);
    // The composer grows first, so that the card is then scrolled into the remaining space.
    if (request.draft && !error.isCancelled) emitDraftEvent("draftfailed", { ...request.draft, files });
    showFailure(error, failedEntry, failure);
    return false;
  }
}

/** Reopens the form that was open in this tab before a reload. */
export function restoreOpenForm() {
  const state = JSON.parse(sessionStorage.getItem(OPEN_FORM_KEY));
  if (state) openCommandForm(state.form, state.targetId);
}

export function renderCommandEntry({ line, options, sent_at }, node) {
  const command = matchCommandPrefix(`${line} `)?.command;
  const nameLength = command ? command.name.length + 1 : 0;
  const [name, text] = [line.slice(0, nameLength), line.slice(nameLength)];
  const optionNodes = options.map(([option, value]) => [" ", createElement("span.option", {}, `${option}: `), value]);
  const content = createElement("div.content", {}, createElement("strong", {}, name), text, optionNodes);
  const row = createElement("div.row", {}, createElement("div.bubble", {}, content));
  node.className = "entry own command";
  node.replaceChildren(createElement("div.body", {}, renderByline("You", sent_at), row));
}

export function renderCardEntry(entry, node) {
  if (!node.firstChild) {
    const avatar = createElement("img.avatar", { src: "/static/icon.svg", alt: "" });
    node.className = entry.isContinuation ? "entry bot continuation" : "entry bot";
    node.append(avatar, createElement("div.body", {}, renderByline("Pizzabot", entry.sent_at), createCardNode()));
  }
  const invokeCall = (call, replaces) =>
    entries.get(entry.id).isProgress ? cancelJob(call) : runRequest(call, { targetId: replaces ? entry.id : undefined });
  renderCard(node.querySelector(".card"), entry.card, invokeCall, entry.failure && createFailureButtons(entry));
  if (entry.expiresAt) {
    setTimeout(() => entries.get(entry.id)?.expiresAt && deleteEntry(entry.id), entry.expiresAt - Date.now());
  }
}

async function executeRequest({ command, line, arguments: values }, entry, { files = {}, onAccepted }) {
  const body = { line, arguments: values, uploads: await readUploads(files), light_charts: true };
  const showProgress = (card) => {
    onAccepted?.();
    showCard(entry, card, { isProgress: true });
  };
  const path = command ? getCommandPath(command) : "commands";
  const result = await showActivity(sendRequest("POST", path, { ...body, ...buildConversationBody() }, showProgress));
  onAccepted?.();
  if (command === "privacy.delete") clearConversation();
  const [card, ...otherCards] = result.cards ?? [];
  if (card) showCard(entry, card, { isAlwaysRevealed: Boolean(onAccepted) });
  else if (entries.get(entry.id)?.failure || !entries.has(entry.id)) deleteEntry(entry.id);
  for (const other of otherCards) saveEntry(createEntry("card", { card: other, isContinuation: true }));
  if (otherCards.length > 0) revealEntry(entry.id);
  if (result.form) openCommandForm(result.form, entry.id);
  applyEvents(result.events);
  if (command?.startsWith("settings.")) await refreshCatalog().catch(() => {});
}

/** The job's own reply reports the cancellation, so the reply to `call` is not shown. */
async function cancelJob(call) {
  const body = { arguments: call.arguments };
  await sendRequest("POST", getCommandPath(call.command), body).catch((error) => showToast(error.message));
}

/** An update with an unchanged title, such as progress or a toggled setting, does not scroll. */
function showCard({ id, type, sent_at, isContinuation }, card, { isProgress, failure, isAlwaysRevealed } = {}) {
  const isNewTitle = entries.get(id)?.card.title !== card.title;
  (isProgress ? showEntry : saveEntry)({ id, type, sent_at, isContinuation, card, failure, isProgress });
  if (isNewTitle || isAlwaysRevealed) revealEntry(id);
  if (isNewTitle || !isProgress) announceText(summarizeCard(id));
}

function showFailure({ message, status, isCancelled }, entry, failure) {
  if (isCancelled) showCard(entry, { title: "Cancelled", text: message });
  else showCard(entry, { title: "That didn't work", text: message, tone: "warning" }, { failure: { ...failure, status } });
}

function openCommandForm(form, targetId) {
  sessionStorage.setItem(OPEN_FORM_KEY, JSON.stringify({ form, targetId }));
  const submitValues = async (values, closeForm) => {
    const request = { command: form.call.command, arguments: { ...form.call.arguments, ...values } };
    const entry = entries.get(targetId) ?? createEntry("card");
    let isAccepted = false;
    const onAccepted = () => {
      if (!isAccepted) closeForm();
      isAccepted = true;
    };
    await executeRequest(request, entry, { onAccepted }).catch((error) => {
      if (!isAccepted) throw error; // the form is still open, and shows the message
      showFailure(error, entry, { request });
    });
  };
  openForm(form, submitValues, () => sessionStorage.removeItem(OPEN_FORM_KEY));
}

function createFailureButtons({ id, failure: { request, hasFiles, status } }) {
  const files = failedFiles.get(id) ?? {};
  const retryRequest = () => runRequest(request, { targetId: id, files });
  const isRestricted = status === 403 && !catalog.operator && findCommand(request.draft?.command)?.access !== "everyone";
  return [
    (status === 401 || isRestricted) && createButton("Enter the admin token", () => signIn(retryRequest)),
    (!hasFiles || failedFiles.has(id)) && createButton("Retry", retryRequest),
    request.draft && createButton("Edit command", () => emitDraftEvent("draftedit", { ...request.draft, files })),
  ];
}

function emitDraftEvent(type, draft) {
  getElement("composer").dispatchEvent(new CustomEvent(type, { detail: draft }));
}
