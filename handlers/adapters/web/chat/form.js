// A form in a modal dialog. Its values are stored until it is submitted; a live form previews its result.

import { sendRequest } from "/static/api.js";
import { renderField } from "./cards/card.js";
import { renderMeter } from "./cards/gauges.js";
import { renderText } from "./cards/text.js";
import { formatInputLabel, getCommandPath } from "./catalog.js";
import { createElement, createIconButton, getElement, restoreFocus, runExclusively, showToast } from "./dom.js";
import { readValue, writeValue } from "./storage.js";

const PREVIEW_INTERVAL_MS = 200;
const MAX_STORED_DRAFTS = 10;
const ADVICE_FIELD_NAME = "Worth adding";

/** If `submitValues(values, closeForm)` throws, the form stays open and shows the error's message. */
export function openForm(definition, submitValues, onClose = () => {}) {
  const { title, text, call, inputs = [], live, submitLabel = "Submit" } = definition;
  const errorNode = createElement("p.error", { role: "alert" });
  const submitButton = createElement("button.button.primary", {}, submitLabel);
  const preview = live && createElement("div.preview", { role: "region", ariaLabel: "Preview", tabIndex: 0 });
  const fields = createElement("div.stack", {}, text && createElement("p", {}, text), inputs.map(renderInput));
  const form = createElement("form", {}, fields, createElement("div.form-footer", {}, preview, errorNode, submitButton));
  const closeButton = createIconButton("close", "Close", () => dismissForm());
  const header = createElement("div.form-header", {}, createElement("h2", {}, title), closeButton);
  const dialog = createElement(live ? "dialog.live" : "dialog", { ariaLabel: title }, header, form);
  // Only a command's form is stored, never the admin token.
  const draftKey = call && JSON.stringify([call, inputs.map(({ name, value }) => [name, value])]);
  const readValues = () => Object.fromEntries([...new FormData(form)].filter(([, value]) => value.trim()));

  function closeDialog() {
    if (!dialog.isConnected) return;
    dialog.close();
    dialog.remove();
    onClose();
    // Chromium returns the focus to the input but not the caret, and then ignores typing.
    if ([document.body, getElement("input")].includes(document.activeElement)) {
      document.activeElement.blur();
      restoreFocus();
    }
  }
  function completeForm() {
    writeFormDraft(draftKey, null);
    closeDialog();
  }
  function dismissForm() {
    closeDialog();
    if (readFormDraft(draftKey)) showToast("Draft kept. Open the form again to continue.");
  }

  for (const [name, value] of Object.entries(readFormDraft(draftKey) ?? {})) form.elements.namedItem(name).value = value;
  form.addEventListener("input", () => writeFormDraft(draftKey, Object.fromEntries(new FormData(form))));
  form.onsubmit = (event) => {
    event.preventDefault();
    const showError = (error) => (errorNode.textContent = error.message);
    runExclusively(submitButton, () => submitValues(readValues(), completeForm).then(completeForm, showError));
  };
  dialog.oncancel = dismissForm;
  if (live) startPreview(form, call, readValues, preview);
  document.body.append(dialog);
  dialog.showModal();
  (inputs.length > 0 ? form.elements[0] : closeButton).focus();
}

const readFormDraft = (key) => new Map(readValue("form-drafts")).get(key);

function writeFormDraft(key, values) {
  if (!key) return;
  const drafts = (readValue("form-drafts") ?? []).filter(([otherKey]) => otherKey !== key);
  if (values) drafts.push([key, values]);
  writeValue("form-drafts", drafts.length > 0 ? drafts.slice(-MAX_STORED_DRAFTS) : null);
}

function renderInput({ name, label, value = "", hint = "", required, long, max_length = 4000, isSecret }) {
  const properties = { name, value, required, placeholder: hint, maxLength: max_length, autocomplete: "off" };
  const field = long
    ? createElement("textarea", { ...properties, rows: 6 })
    : createElement("input", { ...properties, type: isSecret ? "password" : "text" });
  return createElement("label.labelled", {}, formatInputLabel(name, label), field);
}

/** Throttled to one request at a time; the last request always has the current values. */
function startPreview(form, call, readValues, preview) {
  let isRunning = false;
  async function updatePreview() {
    if (isRunning) return;
    isRunning = true;
    for (let previewedJson; previewedJson !== JSON.stringify(readValues()); ) {
      previewedJson = JSON.stringify(readValues());
      renderPreview(preview, previewedJson === "{}" ? undefined : await fetchPreviewCard(call, readValues()));
      await new Promise((resolve) => setTimeout(resolve, PREVIEW_INTERVAL_MS));
    }
    isRunning = false;
  }
  form.addEventListener("input", updatePreview);
  updatePreview();
}

async function fetchPreviewCard({ command, arguments: fixedValues }, values) {
  try {
    return (await sendRequest("POST", getCommandPath(command), { arguments: { ...fixedValues, ...values } })).cards[0];
  } catch (error) {
    return { text: error.message };
  }
}

function renderPreview(preview, card) {
  preview.className = `preview ${card?.tone ?? "plain"}`;
  if (!card?.meter) {
    return preview.replaceChildren(renderText("p.muted", card?.text || card?.title || "The meter moves as you type."));
  }
  const meter = renderMeter(card.meter, preview.querySelector(".meter") ?? undefined);
  if (!meter.isConnected) preview.replaceChildren(meter); // reinserting it would skip its transition
  preview.querySelector("section")?.remove();
  preview.append(...card.fields.filter(({ name }) => name === ADVICE_FIELD_NAME).map(renderField));
}
