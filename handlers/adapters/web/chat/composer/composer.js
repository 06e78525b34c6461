// The composer's keys, mode transitions and submission. The server parses a command's arguments.

import { catalog, findCommand } from "../catalog.js";
import { getElement, showToast } from "../dom.js";
import { editMessage, sendMessage } from "../messages.js";
import { sendCommand } from "../replies.js";
import { entries, readValue, storageEvents } from "../storage.js";
import { handleCompletionKey, updateCompletion } from "./completion.js";
import {
  EMPTY_DRAFT, addToHistory, getMainOption, hasContent, hasOptions, isSameInput, omitFiles, readDraft, readHistory,
  renderDraft, saveDraft,
} from "./draft.js";
import { closeList, handleListKey } from "./listbox.js";
import { matchCommandPrefix, openCommandMenu } from "./menu.js";
import { createSuggester, formatOptionName } from "./options.js";

const [composer, input, errorNode] = ["composer", "input", "composer-error"].map(getElement);
const isCommandLine = (text) => text.trimStart().startsWith("/");
let suggestValues = null;
let historyIndex = -1; // of the recalled item while it is unmodified

export function startComposer() {
  composer.onsubmit = (event) => {
    event.preventDefault();
    submitDraft(readDraft());
  };
  composer.onkeydown = (event) => {
    if (event.isComposing) return;
    const isInput = event.target === input;
    const isHandled =
      handleListKey(event) || (isInput && (handleCompletionKey(event) || handleHistoryKey(event))) || handleModeKey(event);
    if (isHandled) event.preventDefault();
  };
  composer.oninput = handleInput;
  composer.addEventListener("focusout", closeList);
  document.addEventListener("keydown", redirectTyping);
  getElement("leave-mode").onclick = leaveMode;
  getElement("open-menu").onclick = () => {
    if (readDraft().mode !== "menu") loadDraft({ mode: "menu", text: "", suspended: suspendDraft() });
    input.focus();
    openSuggestions();
  };
  addDraftListeners();

  const stored = readValue("draft") ?? EMPTY_DRAFT;
  const earlyText = input.value; // typed before this script ran
  loadDraft({ ...stored, text: stored.text + earlyText }, { takesFocus: false });
  if (earlyText) handleInput();
}

function addDraftListeners() {
  const addListener = (target, type, listener) => target.addEventListener(type, ({ detail }) => listener(detail));
  addListener(composer, "reply", (messageId) => {
    const draft = readDraft();
    const keepsText = draft.mode === "chat" || draft.mode === "reply";
    loadDraft({ ...(keepsText ? draft : { text: "", suspended: suspendDraft() }), mode: "reply", messageId });
  });
  addListener(composer, "edit", (messageId) =>
    loadDraft({ mode: "edit", messageId, text: entries.get(messageId).text, suspended: suspendDraft() }),
  );
  addListener(composer, "draftedit", (draft) => {
    if (isSameInput(draft, readDraft())) input.focus();
    else loadDraft({ ...draft, isRestored: true, suspended: suspendDraft() });
  });
  addListener(composer, "draftfailed", (draft) => {
    if (isSameInput(readDraft(), EMPTY_DRAFT)) loadDraft({ ...draft, isRestored: true }, { takesFocus: false });
  });
  addListener(composer, "draftsent", (draft) => {
    const current = readDraft();
    if (current.isRestored && isSameInput(current, draft)) loadDraft(current.suspended, { takesFocus: false });
  });
  addListener(storageEvents, "clear", () => loadDraft(EMPTY_DRAFT, { takesFocus: false }));
  addListener(storageEvents, "value", (key) => {
    if (key !== "draft") return;
    renderDraft(readValue("draft") ?? EMPTY_DRAFT);
    resetSuggestions({ isCompleting: false });
  });
}

function loadDraft(draft = EMPTY_DRAFT, { takesFocus = true } = {}) {
  renderDraft(draft);
  saveDraft();
  resetSuggestions();
  if (takesFocus) input.focus();
}

/** Returns the draft to resume later. One level is kept; a draft that it displaces goes to the history. */
function suspendDraft() {
  const draft = readDraft();
  if (!draft.suspended) return draft;
  if (draft.mode !== "menu") addToHistory(draft);
  return draft.suspended;
}

function resetSuggestions({ isCompleting = true } = {}) {
  const command = findCommand(readDraft().command);
  const option = getMainOption(command);
  // A `text` option gets inline completion instead of a list.
  const hasList = option && option.name !== "text" && (option.suggests || option.choices.length > 0);
  const isCurrent = () => readDraft().command === command.name;
  suggestValues = hasList ? createSuggester(input, command, option, isCurrent) : null;
  historyIndex = -1;
  errorNode.textContent = "";
  closeList();
  updateCompletion(isCompleting && takesProse(readDraft()));
}

function takesProse({ mode, text, command }) {
  if (mode === "command") return getMainOption(findCommand(command))?.name === "text";
  return (mode === "chat" || mode === "reply") && !isCommandLine(text);
}

function handleInput({ target } = { target: input }) {
  historyIndex = -1;
  errorNode.textContent = "";
  if (target !== input) return saveDraft();
  const { mode, text, suspended, isRestored } = readDraft();
  if (mode === "command" && isRestored && isCommandLine(text)) {
    renderDraft({ mode: "chat", text, suspended }); // a new command replaces the one that failed
    return handleInput();
  }
  const canStartCommand = mode === "menu" || (mode !== "command" && mode !== "edit" && isCommandLine(text));
  const match = canStartCommand && matchCommandPrefix(text);
  if (match) loadDraft({ mode: "command", command: match.command.name, text: match.remainder, suspended });
  else saveDraft();
  updateCompletion(takesProse(readDraft()));
  openSuggestions();
}

function openSuggestions() {
  const { mode, text } = readDraft();
  if (mode === "menu" || (mode === "chat" && isCommandLine(text))) openCommandMenu(input, selectCommand);
  else if (mode === "command" && suggestValues) suggestValues();
  else closeList();
}

function selectCommand(command, { runsImmediately }) {
  const { mode, suspended } = readDraft();
  const draft = { mode: "command", command: command.name, text: "", suspended };
  if (runsImmediately) return submitDraft(draft);
  const takesSuspendedText = mode === "menu" && suspended?.mode === "chat" && takesProse(suspended) && takesProse(draft);
  loadDraft(takesSuspendedText ? { ...draft, text: suspended.text, suspended: undefined } : draft);
  openSuggestions();
}

function submitDraft(draft) {
  const { mode, command, messageId, options, files, suspended } = draft;
  const text = draft.text.trim();
  const errorMessage = validateDraft(draft);
  if (errorMessage) return void (errorNode.textContent = errorMessage);
  if (mode !== "command" && !text) return input.focus();
  addToHistory(draft);
  loadDraft(suspended);
  const sentDraft = omitFiles({ ...draft, suspended: undefined });
  if (mode === "command") sendCommand({ line: `/${command} ${text}`, arguments: options, draft: sentDraft }, files);
  else if (mode === "edit") editMessage(messageId, text);
  else if (isCommandLine(text)) sendCommand({ line: text, draft: sentDraft });
  else sendMessage(text, messageId);
}

/** Returns an error message, or undefined if the draft can be sent. */
function validateDraft({ mode, text, command }) {
  const [length, limit] = [[...text.trim()].length, catalog.limits.text];
  const option = getMainOption(findCommand(command));
  if (mode === "menu") return "No command matches. Press Escape to go back.";
  if (length > limit) return `The text has ${length.toLocaleString("en")} characters: the limit is ${limit.toLocaleString("en")}.`;
  if (length === 0 && option?.required) return `Option ${formatOptionName(option)} is required.`;
}

function leaveMode() {
  const draft = readDraft();
  const discardsInput = draft.suspended || draft.isRestored ? draft.mode !== "menu" && hasContent(draft) : hasOptions(draft);
  if (discardsInput) {
    addToHistory(draft);
    showToast("The Up arrow recalls what you typed.");
  }
  loadDraft(draft.suspended ?? { mode: "chat", text: draft.isRestored ? "" : draft.text });
}

function handleModeKey({ key, shiftKey, repeat, target }) {
  const draft = readDraft();
  const isLeaving = key === "Escape" || (key === "Backspace" && !repeat && target === input && !draft.text && !hasOptions(draft));
  if (key === "Enter" && !shiftKey && target === input) {
    if (!repeat) composer.requestSubmit();
  } else if (isLeaving && (draft.mode !== "chat" || draft.suspended)) leaveMode();
  else return false;
  return true;
}

/** Up at the start of the input recalls earlier input. Up and Down then step through the history. */
function handleHistoryKey({ key, shiftKey, repeat }) {
  const step = { ArrowUp: 1, ArrowDown: -1 }[key];
  const draft = readDraft();
  if (!step || shiftKey || draft.mode === "edit" || draft.mode === "menu") return false;
  let index = historyIndex + step;
  if (historyIndex < 0) {
    if (step < 0 || repeat || input.selectionEnd > 0) return false;
    if (hasContent(draft)) addToHistory(draft);
    index = hasContent(draft) ? 1 : 0;
  }
  const item = index < 0 ? EMPTY_DRAFT : readHistory()[index];
  if (!item) return true;
  loadDraft({ ...item, isRestored: index >= 0, suspended: draft.suspended });
  historyIndex = index;
  return true;
}

/** Typing outside a field goes to the message input. On Send that includes Space, which would otherwise send. */
function redirectTyping({ key, target, ctrlKey, metaKey }) {
  if (ctrlKey || metaKey || document.querySelector("dialog")) return;
  if (target.matches('textarea, select, input:not([type="checkbox"])')) return;
  const isCharacter = [...key].length === 1;
  if (target.id === "send" ? isCharacter || key === "Backspace" : isCharacter && key !== " ") input.focus();
}
