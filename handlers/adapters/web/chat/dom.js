// Element construction and status messages. Strings only become text nodes, so no input is parsed as markup.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const TOAST_DURATION_MS = 4500;
let toastTimer;

export const getElement = (id) => document.getElementById(id);

/** `createElement("p.note.muted", { title: "…" }, children)`. Falsy children are omitted. */
export function createElement(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

export function createIcon(name) {
  const svg = document.createElementNS(SVG_NAMESPACE, "svg");
  svg.classList.add("icon");
  svg.appendChild(document.createElementNS(SVG_NAMESPACE, "use")).setAttribute("href", `#icon-${name}`);
  return svg;
}

export function createIconButton(name, label, onclick) {
  const properties = { type: "button", ariaLabel: label, title: label, onclick };
  return createElement("button.button.quiet.square", properties, createIcon(name));
}

/** Returns a button that ignores clicks until the promise returned by `action` has settled. */
export function createButton(label, action, variant) {
  const button = createElement(variant ? `button.button.${variant}` : "button.button", { type: "button" }, label);
  button.onclick = () => runExclusively(button, action);
  return button;
}

/** Runs `action` unless `control` is busy. Uses aria-disabled, because `disabled` would drop the focus. */
export async function runExclusively(control, action) {
  if (control.ariaDisabled) return;
  control.ariaDisabled = "true";
  try {
    await action();
  } finally {
    control.ariaDisabled = null;
  }
}

/** Focuses the message input, except on a touch screen, where the keyboard would cover the reply. */
export function restoreFocus() {
  getElement(matchMedia("(pointer: coarse)").matches ? "scroller" : "input").focus({ preventScroll: true });
}

/** Reads `text` out to screen readers. */
export function announceText(text) {
  getElement("announcer").textContent = text;
}

export function showToast(text) {
  announceText(text);
  Object.assign(getElement("toast"), { textContent: text, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (getElement("toast").hidden = true), TOAST_DURATION_MS);
}
