// A card's text: a string, or a list of strings, highlights, links and times.

import { catalog, getServerZoneLabel } from "../catalog.js";
import { createElement } from "../dom.js";
import { jumpToMessage } from "../transcript.js";

const TIME_OPTIONS = {
  full: { weekday: "short", day: "numeric", month: "short", hour: "numeric", minute: "2-digit" },
  time: { timeStyle: "short" },
};
const MINUTES_PER_UNIT = { year: 525_600, month: 43_800, day: 1440, hour: 60, minute: 1 };
const RELATIVE_TIME_REFRESH_MS = 30_000;
const localFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "full", timeStyle: "long" });
const relativeFormat = new Intl.RelativeTimeFormat(undefined, { numeric: "auto" });
let zoneLabel = "";

const ELEMENT_RENDERERS = {
  Mark: ({ text, tone }) => createElement(tone === "plain" ? "strong" : `mark.${tone}`, {}, text),
  Link: renderLink,
  Time: ({ at, style }) =>
    updateTime(createElement(`time.${style}`, { dateTime: at, title: localFormat.format(new Date(at)) })),
};

/** Returns false for an empty `text`, which `createElement` omits. */
export function renderText(selector, text) {
  const children = [text].flat().map((part) => (typeof part === "string" ? part : ELEMENT_RENDERERS[part.type](part)));
  return text.length > 0 && createElement(selector, {}, children);
}

function renderLink({ text, url }) {
  const target = URL.parse(url, location.href);
  if (!["http:", "https:"].includes(target?.protocol)) return text;
  const messageId = target.hash.match(/^#message-(.+)/)?.[1];
  if (!messageId) return createElement("a", { href: target, target: "_blank", rel: "noreferrer" }, text);
  const onclick = (event) => {
    event.preventDefault();
    jumpToMessage(messageId);
  };
  return createElement("a", { href: target.hash, onclick }, text);
}

/** Absolute times use the server's zone, as forms do, and name it if the browser's zone differs. */
function updateTime(node) {
  const date = new Date(node.dateTime);
  const options = { ...TIME_OPTIONS[node.className], timeZone: zoneLabel ? catalog.time_zone : undefined };
  if (node.className === "relative") node.textContent = formatRelativeTime(date);
  else node.replaceChildren(date.toLocaleString(undefined, options), createElement("span.zone", {}, zoneLabel && ` ${zoneLabel}`));
  return node;
}

function formatRelativeTime(date) {
  const minutes = (date - Date.now()) / 60_000;
  const unit = Object.keys(MINUTES_PER_UNIT).find((name) => Math.abs(minutes) >= MINUTES_PER_UNIT[name]);
  if (unit === "day") return relativeFormat.format(getDayNumber(date) - getDayNumber(new Date()), unit);
  return relativeFormat.format(unit ? Math.round(minutes / MINUTES_PER_UNIT[unit]) : 0, unit ?? "second");
}

/** Counts calendar days in the displayed zone, so that tomorrow evening is not "in 2 days". */
function getDayNumber(date) {
  const timeZone = zoneLabel ? catalog.time_zone : undefined;
  return Date.parse(`${date.toLocaleDateString("en-US", { timeZone, dateStyle: "medium" })} UTC`) / 86_400_000;
}

catalog.addEventListener("change", () => {
  zoneLabel = getServerZoneLabel();
  document.querySelectorAll(".card time").forEach(updateTime);
});
setInterval(() => document.querySelectorAll("time.relative").forEach(updateTime), RELATIVE_TIME_REFRESH_MS);
