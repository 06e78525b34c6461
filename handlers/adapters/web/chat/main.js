// Starts the chat page.

import { startAttachments } from "./attachments.js";
import { catalog, refreshCatalog } from "./catalog.js";
import { startComposer } from "./composer/composer.js";
import { clearConversation, fetchDirectMessages, resendMessages } from "./conversation.js";
import { getElement, runExclusively, showToast } from "./dom.js";
import { openForm } from "./form.js";
import { renderMessageEntry } from "./messages.js";
import { renderCardEntry, renderCommandEntry, restoreOpenForm } from "./replies.js";
import { signIn, toggleSession } from "./session.js";
import { loadEntries } from "./storage.js";
import { jumpToMessage, scrollToEnd, startTranscript } from "./transcript.js";
import { loadSample, renderExamples } from "./welcome.js";

const POLL_INTERVAL_MS = 5000;
const CLEAR_FORM = {
  title: "Clear the conversation?",
  text: "This deletes its messages, cards and drafts from this browser. Events that you announced stay on the board.",
  submitLabel: "Clear",
};

function toggleTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", dataset.theme);
}

function renderCatalog() {
  getElement("admin").lastChild.textContent = catalog.operator ? "Sign out" : "Admin";
  renderExamples();
}

/** Handles `#message-ID`, which the board links to, and `#sign-in`, where an expired sign-in address leads. */
function handleFragment() {
  const fragment = location.hash;
  history.replaceState(null, "", location.pathname);
  if (fragment.startsWith("#message-")) jumpToMessage(fragment.slice("#message-".length));
  else if (fragment === "#sign-in" && !catalog.operator) signIn();
}

async function pollServer() {
  try {
    if (catalog.commands.length === 0) await refreshCatalog();
    await fetchDirectMessages();
    resendMessages();
  } catch {
    // The server is unreachable; the next poll retries.
  }
  setTimeout(pollServer, POLL_INTERVAL_MS);
}

getElement("theme").onclick = toggleTheme;
getElement("composer").onsubmit = () => false; // until `startComposer`
await refreshCatalog().catch((error) => showToast(error.message));

getElement("clear").onclick = () => openForm(CLEAR_FORM, async () => clearConversation());
getElement("admin").onclick = () => toggleSession().catch((error) => showToast(error.message));
for (const button of document.querySelectorAll(".load-sample")) button.onclick = () => runExclusively(button, loadSample);
catalog.addEventListener("change", renderCatalog);
addEventListener("hashchange", handleFragment);
addEventListener("focus", () => {
  document.title = "Pizzabot";
  refreshCatalog().catch(() => {}); // another tab may have signed in or changed a setting
});

renderCatalog();
startTranscript({ message: renderMessageEntry, command: renderCommandEntry, card: renderCardEntry });
loadEntries();
startComposer();
startAttachments();
scrollToEnd();
handleFragment();
restoreOpenForm();
resendMessages({ includesInFlight: true });
pollServer();
