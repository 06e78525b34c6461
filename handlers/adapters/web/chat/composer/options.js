// The fields for a command's options, and their suggested values.

import { sendRequest } from "/static/api.js";
import { formatInputLabel, getCommandPath } from "../catalog.js";
import { createElement, getElement } from "../dom.js";
import { closeList, createRefresher, openList } from "./listbox.js";

const container = getElement("options");

export const formatOptionName = (option) => option.name.replaceAll("_", " ");

/** Shows a field for each of `options`, filled from `draft`. */
export function renderOptions(command, options, draft) {
  container.hidden = options.length === 0;
  container.replaceChildren(
    ...options.map((option) => {
      const field = Object.assign(createField(command, option), { name: option.name, title: option.description });
      if (draft.files?.[option.name]) setFile(field, draft.files[option.name]);
      else if (option.kind !== "file") field.value = draft.options?.[option.name] ?? "";
      const name = formatInputLabel(option.name, formatOptionName(option));
      // A field without a placeholder has its description in the label.
      return createElement("label.labelled", {}, field.placeholder ? name : `${name}: ${option.description}`, field);
    }),
  );
}

/** Returns the non-blank values and the chosen files, each by option name. */
export function readOptions() {
  const [options, files] = [{}, {}];
  for (const field of container.querySelectorAll("[name]")) {
    if (field.files?.length) files[field.name] = field.files[0];
    else if (field.value.trim()) options[field.name] = field.value;
  }
  return { options, files };
}

/** Assigns `file` to the current command's file option. Returns false if there is none. */
export function attachToOptions(file) {
  const field = container.querySelector('[type="file"]');
  if (field) setFile(field, file);
  return Boolean(field);
}

/** Returns a function to call when `field` changes. A response is dropped once `isCurrent()` is false. */
export function createSuggester(field, command, option, isCurrent = () => true) {
  const refreshSuggestions = createRefresher({
    readQuery: () => (isCurrent() && document.activeElement === field ? field.value : null),
    async fetchResult(typed) {
      if (!option.suggests) return option.choices.map(String).filter((choice) => choice.includes(typed.trim()));
      const path = `${getCommandPath(command.name)}/suggestions`;
      return (await sendRequest("POST", path, { option: option.name, typed })).suggestions;
    },
    showResult(values, typed) {
      const createItem = (label) => ({ label, onSelect: () => setValue(field, label) });
      const items = (values ?? []).filter((value) => value !== typed).map(createItem);
      openList(field, `Values for ${formatOptionName(option)}`, items);
    },
  });
  return () => {
    closeList();
    refreshSuggestions();
  };
}

function createField(command, option) {
  if (option.kind === "file") return createElement("input", { type: "file" });
  const choices = option.kind === "boolean" ? ["yes", "no"] : option.choices;
  if (choices.length > 0) {
    return createElement("select", {}, new Option("Not set", ""), choices.map((choice) => new Option(choice)));
  }
  const inputMode = { integer: "numeric", number: "decimal" }[option.kind] ?? "text";
  const field = createElement("input", { placeholder: option.description, inputMode, autocomplete: "off" });
  if (option.suggests) {
    field.ariaAutoComplete = "list";
    field.setAttribute("aria-controls", "listbox");
    field.oninput = field.onfocus = createSuggester(field, command, option);
  }
  return field;
}

function setValue(field, value) {
  field.value = value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

function setFile(field, file) {
  const transfer = new DataTransfer();
  transfer.items.add(file);
  field.files = transfer.files;
}
