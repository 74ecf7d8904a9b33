import { type Fetch, bindFetch, redactApiKey } from "./bound-fetch";
import type { Endpoint } from "./endpoint";
import { type ResponseContent, type StreamAccumulator, readResponseContent } from "./event-stream";
import { createProviderError, findProviderError } from "./provider-errors";
import { ModelError } from "./model";

export interface HttpRequest {
  url: string;
  /** Sent as JSON in a POST. Without it, the request is a GET. */
  body?: object;
  accumulator?: StreamAccumulator<object>;
}

const PROBE_TIMEOUT_MS = 5000;
/** A server that has responded may be restarting. After this long the batch pauses, before runs exhaust retries. */
const MAX_OUTAGE_MS = 10_000;

function createLostReplyError(message: string): ModelError {
  return Object.assign(new ModelError("transient", message), { maybeCharged: true });
}

/** Sends one endpoint's requests, and converts every failure to a ModelError. */
export class Transport {
  private readonly anonymousFetch: Fetch;
  private readonly authenticatedFetch: Fetch;
  private hasResponded = false;
  private outageStartedAt: number | undefined;

  constructor(
    private readonly endpoint: Endpoint,
    fetch: Fetch,
  ) {
    this.anonymousFetch = (url, init) => fetch(url, init);
    this.authenticatedFetch = bindFetch(endpoint, fetch);
  }

  /** Resolves to a complete JSON body with no error in it and the key redacted. Rejects with `signal.reason` on abort. */
  async sendRequest({ url, body, accumulator }: HttpRequest, signal: AbortSignal): Promise<object> {
    const { providerLabel, idleTimeoutSeconds } = this.endpoint;
    const idleController = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const resetIdleTimer = (): void => {
      clearTimeout(timer);
      timer = setTimeout(() => idleController.abort(), idleTimeoutSeconds * 1000);
    };

    let response: Response | undefined, content: ResponseContent;
    try {
      resetIdleTimer();
      response = await this.authenticatedFetch(url, {
        ...(body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) }),
        signal: AbortSignal.any([signal, idleController.signal]),
      });
      this.hasResponded = true;
      this.outageStartedAt = undefined;
      resetIdleTimer();
      content = await readResponseContent(response, accumulator, resetIdleTimer);
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof ModelError) throw error;
      if (idleController.signal.aborted) {
        throw createLostReplyError(
          `${providerLabel} sent nothing for ${idleTimeoutSeconds} s, which is the idle timeout.`,
        );
      }
      if (response) throw createLostReplyError(`${providerLabel} dropped the connection during its reply.`);
      throw await this.diagnoseNetworkError();
    } finally {
      clearTimeout(timer);
    }
    return this.parseContent(response, content);
  }

  private parseContent(response: Response, content: ResponseContent): object {
    const { endpoint } = this;
    // A streamed body is redacted once it is complete, since a key can span several events.
    const text = content.type === "text" ? content.text : JSON.stringify(content.body ?? null);
    let body: unknown;
    try {
      body = JSON.parse(text, (_, value) => (typeof value === "string" ? redactApiKey(value, endpoint) : value));
    } catch {
      body = redactApiKey(text, endpoint);
    }
    if (!response.ok || findProviderError(body)) {
      const isMidStream = content.type === "stream" || (content.type === "stream_error" && !content.isFirstEvent);
      const error = createProviderError(endpoint, response, body, isMidStream);
      error.maybeCharged = response.ok && (isMidStream || error.kind === "transient");
      throw error;
    }
    if (typeof body === "object" && body !== null) return body;
    if (/^\s*</.test(text)) {
      throw new ModelError("transient", `${endpoint.providerLabel} answered with a web page. Check the URL.`);
    }
    throw createLostReplyError(`${endpoint.providerLabel} sent an empty, incomplete or malformed reply.`);
  }

  /**
   * A browser reports a dropped connection, a closed port and a CORS failure identically. Two probes distinguish them.
   */
  private async diagnoseNetworkError(): Promise<ModelError> {
    const { baseUrl, providerLabel, preset } = this.endpoint;
    const sendProbe = async (fetch: Fetch, init: RequestInit): Promise<string | undefined> => {
      const response = await fetch(`${baseUrl}/models`, {
        ...init,
        signal: AbortSignal.timeout(PROBE_TIMEOUT_MS),
      }).catch(() => undefined);
      await response?.body?.cancel();
      return response?.type;
    };
    const responseType =
      (await sendProbe(this.authenticatedFetch, { headers: { "content-type": "application/json" } })) ??
      (await sendProbe(this.anonymousFetch, { mode: "no-cors", credentials: "omit", referrerPolicy: "no-referrer" }));

    if (responseType === "opaque" && !this.hasResponded) {
      const advice = preset.service
        ? "This often hides a refused key, so check that first. Otherwise use the command line."
        : (preset.cors ?? "Allow this page's origin in the server's settings, or use the command line.");
      return new ModelError(
        "account",
        `${providerLabel} is running, but does not let this page read its replies (CORS). ${advice}`,
      );
    }
    if (responseType) return createLostReplyError(`${providerLabel} dropped the connection.`);
    this.outageStartedAt ??= Date.now();
    const isShortOutage = this.hasResponded && Date.now() - this.outageStartedAt < MAX_OUTAGE_MS;
    const advice = preset.service ? "Check your network connection." : "Check that it is running, and its URL.";
    return new ModelError(isShortOutage ? "transient" : "account", `${providerLabel} cannot be reached. ${advice}`);
  }
}
