// The empty state's examples, and the sample conversation.

import { catalog, findCommand } from "./catalog.js";
import { deliverMessage, removeSample } from "./conversation.js";
import { createElement, getElement, restoreFocus } from "./dom.js";
import { sendMessage } from "./messages.js";
import { sendCommand } from "./replies.js";
import SAMPLE from "./sample.js";
import { createEntry, saveEntry } from "./storage.js";
import { revealEntry } from "./transcript.js";

const ANNOUNCEMENT = "Leftover pizza and salad in the 3rd floor kitchen, help yourselves!";
const SAMPLE_INTERVAL_MS = 90_000;
const SAMPLE_COMMANDS = ["catchup", "mood", "trending", "food list"];

export function renderExamples() {
  // The other commands read the conversation, the board or the settings, which are still empty.
  const textCommands = catalog.commands.filter(({ example }) => example.includes(" text:"));
  getElement("examples").replaceChildren(
    ...textCommands.map(({ name, description, example }) =>
      renderExample(`/${name}`, description, example.split(" text:")[1].trim(), () => sendCommand({ line: example })),
    ),
    renderExample("Just chat", "Announce food, and it goes on the board", ANNOUNCEMENT, () => sendMessage(ANNOUNCEMENT)),
  );
}

/** Appends the sample conversation, replacing an earlier copy, and lists its announcements on the board. */
export async function loadSample() {
  removeSample();
  const messageIds = new Map();
  const deliveries = SAMPLE.map(([authorNumber, text, { label, replyTo, isAnnouncement } = {}], index) => {
    const sent_at = new Date(Date.now() - (SAMPLE.length - index) * SAMPLE_INTERVAL_MS).toISOString();
    const fields = { text, sent_at, author: `Sample-${authorNumber}`, isSample: true, isAnnouncement };
    const { id } = saveEntry(createEntry("message", { ...fields, reply_to: replyTo && messageIds.get(replyTo) }));
    messageIds.set(label, id);
    return isAnnouncement && deliverMessage(id, "POST");
  });
  restoreFocus();
  await Promise.all(deliveries);
  const { id } = saveEntry(createEntry("card", { card: buildSampleCard(deliveries.length), isSample: true }));
  revealEntry(id);
}

function buildSampleCard(messageCount) {
  const createControl = (command) => ({ type: "Button", label: `/${command}`, call: { command }, tone: "plain" });
  return {
    title: "Sample conversation loaded",
    text: `These ${messageCount} messages are from a made-up student club. Try a command on them.`,
    controls: SAMPLE_COMMANDS.filter(findCommand).map(createControl),
  };
}

function renderExample(name, description, text, sendExample) {
  const onclick = () => {
    sendExample();
    restoreFocus();
  };
  const heading = createElement("span", {}, createElement("strong", {}, name), " ", description);
  return createElement("button.example", { onclick }, heading, createElement("q", {}, text));
}
