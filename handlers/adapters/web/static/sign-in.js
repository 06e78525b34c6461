import { sendRequest } from "./api.js";

const form = document.querySelector("form");

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    await sendRequest("POST", "session", { token: form.elements.token.value });
    location.reload();
  } catch (error) {
    form.querySelector(".error").textContent = error.message;
  }
});
