// Inline completion after the caret, and a row of suggested words. Only Tab or a click inserts a suggestion.

import { sendRequest } from "/static/api.js";
import { createElement, getElement } from "../dom.js";
import { createRefresher } from "./listbox.js";

const CONTEXT_LENGTH = 300; // exceeds what the model reads, and bounds the cost of a keystroke
const [input, inlineCompletion, wordRow] = ["input", "inline-completion", "suggested-words"].map(getElement);

let isEnabled = false;
let predictedText = ""; // the whole draft with its most likely continuation
let answeredText = null; // the draft that the last response was for
let dismissedText = null;
let textWithAutoSpace = null;

const isCaretAtEnd = () => input.selectionStart === input.value.length;
// While option fields are shown, Tab moves to them, so there is no inline completion.
const canComplete = () =>
  isEnabled && getElement("options").hidden && input.value.trim() && input.value !== dismissedText && isCaretAtEnd();

const refreshCompletion = createRefresher({
  readQuery: () => (isEnabled ? input.value : null),
  fetchResult: (text) => sendRequest("POST", "completions", { text: text.slice(-CONTEXT_LENGTH) }),
  showResult(result, text) {
    const prefix = text.slice(0, -CONTEXT_LENGTH);
    [answeredText, predictedText] = [text, result ? prefix + result.likeliest : ""];
    wordRow.replaceChildren(...(result?.words ?? []).map((word) => createWordButton(word.word, text, prefix + word.text)));
    renderInlineCompletion();
  },
});

/** Call after each change to the draft. */
export function updateCompletion(shouldEnable) {
  isEnabled = shouldEnable;
  if (!isEnabled) wordRow.replaceChildren();
  renderInlineCompletion();
  refreshCompletion();
}

/** Returns whether completion consumed the key. A Tab that precedes the response is ignored, not deferred. */
export function handleCompletionKey({ key, shiftKey, repeat }) {
  const isVisible = Boolean(inlineCompletion.textContent);
  const isPending = canComplete() && answeredText !== input.value;
  if (shiftKey || !(isVisible || isPending)) return false;
  if (key === "Tab" && isVisible && !repeat) acceptCompletion(predictedText);
  if (key === "Escape") {
    dismissedText = input.value;
    renderInlineCompletion();
    return isVisible;
  }
  return key === "Tab";
}

// The previous prediction stays while the draft is a prefix of it, which avoids flicker.
function renderInlineCompletion() {
  const text = input.value;
  const isPrefix = predictedText.slice(0, text.length).toLowerCase() === text.toLowerCase();
  getElement("mirrored-text").textContent = text;
  inlineCompletion.textContent = isPrefix && canComplete() ? predictedText.slice(text.length) : "";
  wordRow.classList.toggle("inactive", !isCaretAtEnd());
}

function createWordButton(word, text, completedText) {
  const onclick = () => {
    if (input.value === text) acceptCompletion(completedText);
  };
  return createElement("button.button", { type: "button", onclick }, word);
}

function acceptCompletion(completedText) {
  let prefixLength = 0;
  while (prefixLength < input.value.length && input.value[prefixLength] === completedText[prefixLength]) prefixLength++;
  input.focus();
  input.setSelectionRange(prefixLength, input.value.length);
  // Unlike assigning `value`, this can be undone.
  document.execCommand("insertText", false, `${completedText.slice(prefixLength)} `);
  textWithAutoSpace = input.value;
}

// Punctuation or a space replaces the space that was inserted after an accepted word.
input.addEventListener("beforeinput", ({ data }) => {
  if (input.value === textWithAutoSpace && isCaretAtEnd() && /^[.,!?:; ]$/.test(data)) input.selectionStart -= 1;
  textWithAutoSpace = null;
});
document.addEventListener("selectionchange", renderInlineCompletion);
wordRow.addEventListener("mousedown", (event) => event.preventDefault()); // keeps a phone's keyboard open
