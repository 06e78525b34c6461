// Looks commands up by name, for the command menu.

import { catalog } from "../catalog.js";
import { openList } from "./listbox.js";

const removeSlash = (text) => text.replace(/^\s*\/?/, "");

/** If `text` starts with a command's name and whitespace, returns the command and the text that follows. */
export function matchCommandPrefix(text) {
  const line = removeSlash(text);
  const command = catalog.commands.find(
    ({ name }) => line.toLowerCase().startsWith(name) && /\s/.test(line.charAt(name.length)),
  );
  return command && { command, remainder: line.slice(command.name.length + 1) };
}

/** Lists the commands that match the text in `input`. `onSelect(command, { runsImmediately })` gets the choice. */
export function openCommandMenu(input, onSelect) {
  const query = removeSlash(input.value).toLowerCase();
  const commands = new Set([
    ...catalog.commands.filter(({ name }) => name.startsWith(query)),
    ...catalog.commands.filter(({ name, description }) => `${name} ${description}`.toLowerCase().includes(query)),
  ]);
  const items = [...commands].map((command) => ({
    label: `/${command.name}`,
    detail: command.description,
    tag: command.access !== "everyone" && !catalog.operator && "operator only",
    onSelect(key) {
      const isTypedInFull = key === "Enter" && query === command.name && !command.options.some(({ required }) => required);
      onSelect(command, { runsImmediately: key !== "Tab" && (isTypedInFull || command.options.length === 0) });
    },
  }));
  openList(input, "Commands", items, { preselects: true });
}
