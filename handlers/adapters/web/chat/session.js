// Signs the browser in as the operator, and out.

import { sendRequest } from "/static/api.js";
import { catalog, refreshCatalog } from "./catalog.js";
import { showToast } from "./dom.js";
import { openForm } from "./form.js";

const SIGN_IN_FORM = {
  title: "Sign in as the operator",
  inputs: [{ name: "token", label: "Admin token", hint: "Printed when Pizzabot starts", required: true, isSecret: true }],
};

export function signIn(onSignedIn = () => {}) {
  openForm(SIGN_IN_FORM, async ({ token = "" }, closeForm) => {
    await sendRequest("POST", "session", { token });
    await refreshCatalog();
    closeForm();
    showToast("Signed in. You can use /settings and /admin now.");
    onSignedIn();
  });
}

export async function toggleSession() {
  if (!catalog.operator) return signIn();
  await sendRequest("DELETE", "session");
  // An exposed server now responds with 401, and serves its sign-in page on reload.
  await refreshCatalog().catch(() => location.reload());
  showToast("Signed out.");
}
