// Charts, downloads and uploads, which the API encodes as base64.

import { catalog } from "../catalog.js";
import { createElement, createIcon } from "../dom.js";

const OBJECT_URL_TTL_MS = 60_000;

const decodeBase64 = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));

/** Returns one image per theme; the stylesheet displays the matching one. */
export function renderChart({ content, light_content, description }) {
  // The dimensions come from the PNG header, so that decoding the image causes no layout shift.
  const header = new DataView(decodeBase64(content.slice(0, 32)).buffer);
  const properties = { alt: description, width: header.getUint32(16), height: header.getUint32(20) };
  const renderImage = (theme, base64) =>
    createElement(`img.chart.${theme}`, { ...properties, src: `data:image/png;base64,${base64}` });
  return [renderImage("dark", content), renderImage("light", light_content ?? content)];
}

export function createDownloadButton({ name, content, description }) {
  const onclick = () => {
    // Never typed as HTML: a report opened from a blob URL would run in this page's origin.
    const href = URL.createObjectURL(new Blob([decodeBase64(content)], { type: "application/octet-stream" }));
    createElement("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), OBJECT_URL_TTL_MS);
  };
  const properties = { ariaLabel: `Download ${name}`, title: description, onclick };
  return createElement("button.button", properties, createIcon("download"), name);
}

/** Converts files by option name to the `uploads` of a request. Rejects if one is unreadable or too large. */
export async function readUploads(files) {
  const uploads = {};
  for (const [option, file] of Object.entries(files)) {
    if (file.size > catalog.limits.upload) {
      throw new Error(`${file.name} is too large: the limit is ${catalog.limits.upload >> 20} MB.`);
    }
    uploads[option] = { name: file.name, content: await readBase64(file) };
  }
  return uploads;
}

function readBase64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(";base64,")[1] ?? "");
    reader.onerror = () => reject(new Error(`Cannot read ${file.name}.`));
    reader.readAsDataURL(file);
  });
}
