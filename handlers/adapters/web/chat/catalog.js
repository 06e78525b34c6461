// The available commands, the user's role, the server's limits and its time zone.

import { sendRequest } from "/static/api.js";

export const BROWSER_TIME_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** The body of `GET /api/commands`. Dispatches "change" when that differs from the previous one. */
export const catalog = Object.assign(new EventTarget(), { commands: [], operator: false, limits: {} });
let previousJson;

export async function refreshCatalog() {
  const body = await sendRequest("GET", "commands");
  if (previousJson === JSON.stringify(body)) return;
  previousJson = JSON.stringify(body);
  Object.assign(catalog, body);
  if (catalog.operator && !catalog.time_zone) await adoptTimeZone();
  catalog.dispatchEvent(new Event("change"));
}

export const findCommand = (name) => catalog.commands.find((command) => command.name === name);
export const getCommandPath = (name) => `commands/${encodeURIComponent(name)}`;

/** Returns the name of the server's time zone, or "" if it is unset or equals the browser's. */
export function getServerZoneLabel() {
  const formatZone = (timeZone) =>
    new Intl.DateTimeFormat(undefined, { timeZone, timeZoneName: "shortGeneric" })
      .formatToParts()
      .find(({ type }) => type === "timeZoneName").value;
  try {
    const label = formatZone(catalog.time_zone ?? undefined);
    return label === formatZone(BROWSER_TIME_ZONE) ? "" : label;
  } catch {
    return ""; // the browser's time zone database lacks the zone
  }
}

/** Appends the server's time zone to the label of an input that takes a time. */
export function formatInputLabel(name, label) {
  const zoneLabel = name === "when" && getServerZoneLabel();
  return zoneLabel ? `${label} (${zoneLabel})` : label;
}

/** The operator's browser supplies the initial time zone. One that the server rejects stays unset. */
async function adoptTimeZone() {
  const body = { arguments: { zone: BROWSER_TIME_ZONE } };
  await sendRequest("POST", getCommandPath("settings.zone"), body).catch(() => {});
  catalog.time_zone = (await sendRequest("GET", "commands")).time_zone;
}
