// Analyzes a file that is dropped on the page, pasted or attached: an image as a poster, any other as a chat export.

import { findCommand } from "./catalog.js";
import { attachToOptions } from "./composer/options.js";
import { getElement, showToast } from "./dom.js";
import { sendCommand } from "./replies.js";

const IMAGE_COMMANDS = ["food check"];
const EXPORT_COMMANDS = ["catchup", "mood", "trending"];

export function startAttachments() {
  const [picker, overlay] = [getElement("file-picker"), getElement("drop-overlay")];
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  getElement("attach").onclick = () => picker.click();
  picker.onchange = () => {
    analyzeFiles([...picker.files]);
    picker.value = "";
  };
  document.ondragover = (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault(); // otherwise the browser navigates to the file
    overlay.hidden = false;
  };
  overlay.ondragleave = overlay.onclick = () => (overlay.hidden = true);
  document.ondrop = (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    overlay.hidden = true;
    analyzeFiles([...event.dataTransfer.files]);
  };
  getElement("input").onpaste = ({ clipboardData }) => {
    // Office programs copy a picture of the selection along with its text.
    if (!clipboardData.types.includes("text/plain")) analyzeFiles([...clipboardData.files]);
  };
}

async function analyzeFiles(files) {
  if (files.length === 1 && attachToOptions(files[0])) return;
  for (const file of files) {
    const targets = (file.type.startsWith("image/") ? IMAGE_COMMANDS : EXPORT_COMMANDS)
      .map((name) => [name, findCommand(name)?.options.find(({ kind }) => kind === "file")])
      .filter(([, option]) => option);
    if (targets.length === 0) showToast(`No command that reads ${file.name} is enabled.`);
    for (const [name, option] of targets) {
      if (!(await sendCommand({ line: `/${name}` }, { [option.name]: file }))) break;
    }
  }
}
