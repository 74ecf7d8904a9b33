import type { Endpoint } from "./endpoint";
import { ModelError } from "./model";

export type Fetch = (url: string | URL | Request, init?: RequestInit) => Promise<Response>;

/** The version that the installed SDK's types describe. */
const ANTHROPIC_VERSION = "2026-10-21";
/** Shorter keys are placeholders such as "none" or "ollama". Redacting those would alter model output. */
const MIN_SECRET_LENGTH = 8;

/** The only code that sends a key. It sends it to the endpoint's origin, and refuses every other request. */
export function bindFetch({ baseUrl, key, preset, providerLabel }: Endpoint, fetch: Fetch): Fetch {
  return async (url, init = {}) => {
    if (new URL(String(url)).origin !== new URL(baseUrl).origin) {
      throw new ModelError("account", "A request was stopped, because it was not for the URL that was entered.");
    }
    const headers = new Headers(init.headers);
    if (preset.protocol === "messages") {
      headers.set("anthropic-version", ANTHROPIC_VERSION);
      headers.set("anthropic-dangerous-direct-browser-access", "true");
      if (key) headers.set("x-api-key", key);
    } else if (key) headers.set("authorization", `Bearer ${key}`);

    const { method, body, signal } = init;
    const response = await fetch(url, {
      method,
      body,
      signal,
      headers,
      // A redirect would forward `x-api-key` and the request body, and a page cannot inspect its destination.
      redirect: "manual",
      credentials: "omit",
      referrerPolicy: "no-referrer",
    });
    if (response.type === "opaqueredirect" || (response.status >= 300 && response.status < 400)) {
      const advice = "It was not followed, so that the key stays where you sent it. Enter the final URL.";
      throw new ModelError("account", `${providerLabel} answered with a redirect. ${advice}`);
    }
    return response;
  };
}

/** Servers can echo the key, so every response passes through this. */
export function redactApiKey(text: string, { key }: Endpoint): string {
  return key.length < MIN_SECRET_LENGTH ? text : text.replaceAll(key, "[key]");
}
