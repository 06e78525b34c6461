// The composer's content, stored on each change, and the history of earlier input.
//
// A draft is `{ mode, text, command, options, files, messageId, suspended }`. `mode` is "chat", "reply", "edit",
// "menu" or "command", and `suspended` is the draft to return to afterwards.

import { findCommand, formatInputLabel } from "../catalog.js";
import { getElement } from "../dom.js";
import { entries, readValue, writeValue } from "../storage.js";
import { readOptions, renderOptions } from "./options.js";

const MAX_HISTORY_LENGTH = 50;
const MAX_HISTORY_CHARACTERS = 100_000;
export const EMPTY_DRAFT = { mode: "chat", text: "" };

const input = getElement("input");
let current = EMPTY_DRAFT;

export const readDraft = () => ({ ...current, text: input.value, ...readOptions() });
export const hasOptions = ({ options, files }) => Object.keys({ ...options, ...files }).length > 0;
export const hasContent = (draft) => Boolean(draft.text.trim()) || hasOptions(draft);
const serializeInput = ({ mode, command, text, options = {} }) => JSON.stringify([mode, command, text, options]);
export const isSameInput = (first, second) => serializeInput(first) === serializeInput(second);

/** Returns the option that is typed in the message input; the others have their own fields. */
export const getMainOption = (command) => command?.options.find(({ kind }) => kind !== "file" && kind !== "boolean");

/** Shows `draft` in the composer, without storing it. */
export function renderDraft(draft) {
  const command = findCommand(draft.command);
  current = draft.mode === "command" && !command ? convertToLine(draft) : draft;
  const { name, detail = "", placeholder } = describeMode(current, command);
  getElement("mode").hidden = !name;
  getElement("mode-name").textContent = name ?? "";
  getElement("mode-detail").textContent = detail;
  Object.assign(input, { value: current.text, placeholder, ariaLabel: name ?? "Message" });
  renderOptions(command, command?.options.filter((option) => option !== getMainOption(command)) ?? [], current);
}

export function saveDraft() {
  const draft = readDraft();
  writeValue("draft", draft.mode === "chat" && !draft.text && !draft.suspended ? null : omitFiles(draft));
}

/** Returns the sent and discarded drafts, newest first. */
export const readHistory = () => readValue("input-history") ?? [];

export function addToHistory(draft) {
  if (!hasContent(draft) && draft.mode !== "command") return;
  const { mode, command, text, options } = draft;
  const item = mode === "command" ? { mode, command, text, options } : { mode: "chat", text };
  let characterCount = 0;
  const items = [item, ...readHistory().filter((other) => !isSameInput(other, item))].filter(
    (other, index) => (characterCount += serializeInput(other).length) <= MAX_HISTORY_CHARACTERS || index === 0,
  );
  writeValue("input-history", items.slice(0, MAX_HISTORY_LENGTH));
}

export const omitFiles = ({ files, suspended, ...draft }) => ({ ...draft, suspended: suspended && omitFiles(suspended) });

/** Keeps the input of a command that is no longer available as a plain line. */
function convertToLine({ command, text, options = {}, suspended }) {
  const parts = [`/${command}`, text, ...Object.entries(options).map(([name, value]) => `${name}: ${value}`)];
  return { mode: "chat", text: parts.filter(Boolean).join(" "), suspended };
}

function describeMode({ mode, messageId }, command) {
  const detail = entries.get(messageId)?.text;
  if (mode === "reply") return { name: "Replying to", detail, placeholder: "Your reply" };
  if (mode === "edit") return { name: "Editing", detail, placeholder: "The new text" };
  if (mode === "menu") return { name: "Commands", placeholder: "Type to filter" };
  if (mode === "chat") return { placeholder: "Message or /command" };
  const option = getMainOption(command);
  const hint = option && formatInputLabel(option.name, option.description) + (option.required ? "" : " (optional)");
  return { name: `/${command.name}`, detail: command.description, placeholder: hint ?? "Press Enter to run it" };
}
