// Client of the JSON API.

const JSON_LINES = "application/x-ndjson";
const NETWORK_ERROR = "Pizzabot is unreachable. Check that it is still running, then retry.";

/** A failed request. `message` can be shown to the user; `status` is 0 for a network error. */
export class ApiError extends Error {
  constructor(message, status = 0, isCancelled = false) {
    super(message);
    Object.assign(this, { status, isCancelled });
  }
}

// Slicing a string can split a surrogate pair, which the server would reject.
const repairString = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);

/** Resolves to the response body of `/api/<path>`. `onProgress` receives each progress card. */
export async function sendRequest(method, path, body, onProgress) {
  let result;
  try {
    const response = await fetch(`/api/${path}`, {
      method,
      headers: { "Content-Type": "application/json", Accept: onProgress ? JSON_LINES : "application/json" },
      body: JSON.stringify(body, repairString),
    });
    const isStream = response.headers.get("Content-Type") === JSON_LINES;
    result = { status: response.status, ...(await (isStream ? readStream(response, onProgress) : response.json())) };
  } catch {
    throw new ApiError(NETWORK_ERROR);
  }
  if (result.error) throw new ApiError(result.error, result.status, result.cancelled);
  return result;
}

async function readStream(response, onProgress) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let buffer = "";
  for (;;) {
    const { value, done } = await reader.read();
    if (done) throw new Error("The stream ended before its result line.");
    const lines = (buffer + value).split("\n");
    buffer = lines.pop();
    for (const line of lines) {
      const event = JSON.parse(line);
      if (!event.progress) return event;
      onProgress(event.progress);
    }
  }
}
