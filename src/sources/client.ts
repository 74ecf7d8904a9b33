import pRetry from "p-retry";
import { normalizeApiKey } from "../util/api-key";
import { type SourceEndpoints, type TokenService, getTokenOrigin } from "./endpoints";
import { SourceError, createResponseError } from "./source-error";

const RETRY_COUNT = 3;
const IDLE_TIMEOUT_MS = 60_000;

/** Stores downloads. A key is `<scope>/<name>`, and both parts are safe as file names. */
export interface DownloadCache {
  get(key: string): Promise<Blob | undefined>;
  put(key: string, blob: Blob): Promise<void>;
  delete(key: string): Promise<void>;
}

export interface DownloadProgress {
  /** The current file, or the reason for a wait. */
  label: string;
  receivedBytes: number;
  /** Undefined if the server did not state a size. */
  totalBytes?: number;
}

export interface SourceClientOptions {
  fetch: (url: string, init: RequestInit) => Promise<Response>;
  endpoints: SourceEndpoints;
  cache: DownloadCache;
  /** Held only in memory. */
  tokens?: Partial<Record<TokenService, string>>;
  /** A browser reports a missing CORS header as a network error. */
  isBrowser?: boolean;
  signal?: AbortSignal;
  onProgress?: (progress: DownloadProgress) => void;
  retryDelayMs?: number;
}

export interface SourceRequest {
  url: string;
  /** What is requested, for error messages. */
  subject: string;
  /** Whose token the request may carry. */
  service?: TokenService;
  method?: "HEAD";
  headers?: Record<string, string>;
}

/** The only code that requests a source or sends a token. */
export class SourceClient {
  constructor(readonly options: SourceClientOptions) {}

  getToken(service: TokenService): string {
    const token = normalizeApiKey(this.options.tokens?.[service] ?? "");
    // Validated here because the error from `fetch` would include the invalid header value.
    if (/[^!-~]/.test(token))
      throw new SourceError("access", "the token contains a space or a non-ASCII character. Copy it again");
    return token;
  }

  /** Calls `attempt` until it succeeds, while its errors are transient. An attempt that made progress is free. */
  retry<T>(attempt: () => Promise<T>, hasMadeProgress = (): boolean => false): Promise<T> {
    const { signal, onProgress, retryDelayMs = 300 } = this.options;
    return pRetry(attempt, {
      retries: RETRY_COUNT,
      minTimeout: retryDelayMs,
      randomize: true,
      signal,
      shouldConsumeRetry: () => !hasMadeProgress(),
      async shouldRetry({ error }) {
        if (!(error instanceof SourceError) || error.kind !== "transient") return false;
        const seconds = Math.ceil(error.details.retryAfterSeconds ?? 0);
        if (seconds > 0) {
          onProgress?.({ label: `Waiting ${seconds} s for the rate limit`, receivedBytes: 0 });
          await waitForTimeout(seconds * 1000, signal);
        }
        return true;
      },
    });
  }

  /** A response whose body is already in memory. Retries, and throws `SourceError` unless the status is 2xx. */
  fetchBuffered(request: SourceRequest): Promise<Response> {
    return this.retry(() =>
      this.send(request, async ({ headers }, chunks) => {
        const body = new Blob(await Array.fromAsync(chunks));
        return new Response(body, { headers });
      }),
    );
  }

  /** One attempt. Throws `SourceError` unless the status is 2xx. */
  async send<T>(
    request: SourceRequest,
    consume: (response: Response, chunks: AsyncIterable<Uint8Array<ArrayBuffer>>) => Promise<T>,
  ): Promise<T> {
    const { url, subject, service, method } = request;
    const { fetch, endpoints, signal, isBrowser } = this.options;
    const { origin, host } = new URL(url);
    const acceptsToken = service && origin === getTokenOrigin(service, endpoints);
    const token = acceptsToken ? this.getToken(service) : "";

    const controller = new AbortController();
    /** Applies the idle timeout to one network operation, and describes its failure. */
    const awaitNetwork = async <Result>(operation: Promise<Result>, message: string): Promise<Result> => {
      const timer = setTimeout(() => controller.abort(), IDLE_TIMEOUT_MS);
      try {
        return await operation;
      } catch {
        signal?.throwIfAborted();
        throw new SourceError("transient", message);
      } finally {
        clearTimeout(timer);
      }
    };
    async function* readChunks({ body }: Response): AsyncGenerator<Uint8Array<ArrayBuffer>> {
      const message = `the connection to ${host} was lost while downloading ${subject}. Try again to resume`;
      for (const reader = body?.getReader(); reader;) {
        const { done, value } = await awaitNetwork(reader.read(), message);
        if (done) return;
        yield value;
      }
    }

    try {
      const response = await awaitNetwork(
        // The Fetch standard removes `Authorization` on a redirect to another origin, such as the Hub's CDN.
        fetch(url, {
          method,
          headers: { ...request.headers, ...(token && { authorization: `Bearer ${token}` }) },
          credentials: "omit",
          referrerPolicy: "no-referrer",
          // CORS usually hides a file's ETag from the page, so the browser's own cache revalidates it.
          cache: service ? "no-store" : "no-cache",
          signal: AbortSignal.any([controller.signal, ...(signal ? [signal] : [])]),
        }),
        isBrowser && !service
          ? `${host} cannot be reached, or does not let other sites read its files (CORS). Check the connection; or download the file and drop it here; or pass the URL to "gramscope open"`
          : `${host} cannot be reached. Check the connection and try again`,
      );
      if (response.ok) return await consume(response, readChunks(response));
      const tokenState = token ? "sent" : acceptsToken ? "missing" : "unsupported";
      throw await createResponseError(response, { host, subject, tokenState });
    } finally {
      // Releases the connection of a body that was not read to its end.
      controller.abort();
    }
  }
}

/** Resolves early if `signal` aborts. */
function waitForTimeout(timeoutMs: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, timeoutMs);
    signal?.addEventListener("abort", () => resolve(clearTimeout(timer)), { once: true });
  });
}
