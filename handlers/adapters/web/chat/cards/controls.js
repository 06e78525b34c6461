// A card's buttons and menus, and its copy and share actions.

import { createButton, createElement, createIcon, createIconButton, runExclusively, showToast } from "../dom.js";

const CONTROL_RENDERERS = { Button: renderButton, Menu: renderMenu };

export function renderControls(controls, invokeCall) {
  return controls.map((control) => CONTROL_RENDERERS[control.type]?.(control, invokeCall));
}

export function renderCopyBlock(text) {
  const textNode = createElement("span", {}, text);
  return createElement("div.copy", {}, textNode, createIconButton("copy", "Copy", () => copyText(text, textNode)));
}

/** The conversation has no other members, so sharing passes the card's text to another application. */
export function createShareButton(cardNode) {
  return createButton([createIcon("share"), "Share"], async () => {
    const body = cardNode.querySelector(".card-body");
    const text = body.innerText.replaceAll("\n\n", "\n");
    if (navigator.share) await navigator.share({ text }).catch(() => {}); // rejects when the user cancels
    else await copyText(text, body);
  });
}

function renderButton({ label, call, replaces, tone }, invokeCall) {
  return createButton(label, () => invokeCall(call, replaces), tone !== "plain" && tone);
}

function renderMenu({ label, call, choices }, invokeCall) {
  const checkboxes = choices.map(({ value, selected }) =>
    createElement("input", { type: "checkbox", value, checked: selected }),
  );
  const chips = choices.map((choice, index) => createElement("label.chip", {}, checkboxes[index], choice.label));
  const node = createElement("fieldset.menu", {}, createElement("legend", {}, label), chips);
  // A change made while a request is in flight would be overwritten by its reply.
  node.onclick = (event) => {
    if (node.ariaDisabled) event.preventDefault();
  };
  node.onchange = ({ target }) =>
    runExclusively(node, async () => {
      const chosen = checkboxes.filter(({ checked }) => checked).map(({ value }) => value);
      const isApplied = await invokeCall({ ...call, arguments: { ...call.arguments, chosen } }, true);
      if (!isApplied) target.checked = !target.checked;
    });
  return choices.length > 0 && node;
}

async function copyText(text, sourceNode) {
  try {
    await navigator.clipboard.writeText(text);
    showToast("Copied to the clipboard.");
  } catch {
    // The Clipboard API is unavailable outside a secure context.
    getSelection().selectAllChildren(sourceNode);
    showToast("The browser denied clipboard access. The text is selected, ready to copy.");
  }
}
