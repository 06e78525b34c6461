// The list above the composer. The focus stays in the field that owns it.

import { createElement, getElement } from "../dom.js";

const listbox = getElement("listbox");
let ownerField;
let items = [];
let activeIndex = -1;

/** An item is `{ label, detail, tag, onSelect(key) }`. Without `preselects`, Enter and Tab keep their defaults. */
export function openList(field, label, newItems, { preselects = false } = {}) {
  closeList();
  [ownerField, items] = [field, newItems];
  Object.assign(listbox, { ariaLabel: label, hidden: items.length === 0 });
  listbox.replaceChildren(...items.map(renderItem));
  listbox.scrollTop = 0;
  if (preselects && items.length > 0) activateItem(0);
}

export function closeList() {
  ownerField?.removeAttribute("aria-activedescendant");
  [items, activeIndex, listbox.hidden] = [[], -1, true];
}

/** Returns whether the list consumed the key. */
export function handleListKey({ key, shiftKey }) {
  if (key === "Tab" && (shiftKey || activeIndex < 0)) closeList(); // before the focus can move into it
  if (listbox.hidden) return false;
  if (key === "ArrowDown") activateItem((activeIndex + 1) % items.length);
  else if (key === "ArrowUp") activateItem((activeIndex > 0 ? activeIndex : items.length) - 1);
  else if (key === "Escape") closeList();
  else if ((key === "Enter" || key === "Tab") && !shiftKey && activeIndex >= 0) selectItem(items[activeIndex], key);
  else return false;
  return true;
}

/**
 * Returns a function to call after each change to a field. At most one `fetchResult(query)` is in flight, and
 * `showResult(result, query)` runs only if `readQuery()` is unchanged. A null query fetches nothing.
 */
export function createRefresher({ readQuery, fetchResult, showResult }) {
  let isInFlight = false;
  return async function refreshResult() {
    const query = readQuery();
    if (isInFlight || query === null) return;
    isInFlight = true;
    const result = await fetchResult(query).catch(() => null);
    isInFlight = false;
    if (readQuery() === query) showResult(result, query);
    else refreshResult();
  };
}

function renderItem(item, index) {
  return createElement(
    "li",
    { id: `choice-${index}`, role: "option", ariaSelected: "false", onclick: () => selectItem(item) },
    createElement("strong", {}, item.label),
    item.detail && createElement("span.muted", {}, item.detail),
    item.tag && createElement("span.tag", {}, item.tag),
  );
}

function activateItem(index) {
  if (activeIndex >= 0) listbox.children[activeIndex].ariaSelected = "false";
  const node = listbox.children[(activeIndex = index)];
  node.ariaSelected = "true";
  node.scrollIntoView({ block: "nearest" });
  ownerField.setAttribute("aria-activedescendant", node.id);
}

function selectItem(item, key) {
  closeList();
  item.onSelect(key);
}

listbox.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus in the field
