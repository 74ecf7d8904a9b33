import { formatPlural } from "../util/format";

/** The longest wait for a rate limit. A longer one is reported, with the time until it resets. */
const MAX_RATE_LIMIT_WAIT_SECONDS = 60;

/**
 * `access`: a token may help. `changed`: a file no longer matches its URL's checksum. `transient`: retried.
 * `other`: none of these.
 */
type SourceErrorKind = "access" | "changed" | "transient" | "other";

export class SourceError extends Error {
  constructor(
    readonly kind: SourceErrorKind,
    message: string,
    readonly details: { status?: number; retryAfterSeconds?: number } = {},
  ) {
    super(message);
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof SourceError && statuses.includes(error.details.status ?? 0);
}

interface FailedRequest {
  host: string;
  /** What was requested, for the message. */
  subject: string;
  /** "unsupported" for a host that is never sent a token. */
  tokenState: "sent" | "missing" | "unsupported";
}

/** The body is only matched and never quoted, since a server can echo the token. */
export async function createResponseError(response: Response, request: FailedRequest): Promise<SourceError> {
  const { status, headers } = response;
  const { host, subject, tokenState } = request;
  const body = await response.text().catch(() => "");
  const createError = (kind: SourceErrorKind, message: string): SourceError =>
    new SourceError(kind, message, { status });

  const isRateLimited = headers.get("x-ratelimit-remaining") === "0" || /rate limit/i.test(body);
  if (status === 429 || (status === 403 && isRateLimited)) return createRateLimitError(response, request);
  if (status >= 500 || status === 408)
    return createError("transient", `${host} returned HTTP ${status} for ${subject}. Try again later`);

  const errorCode = headers.get("x-error-code");
  if (errorCode === "RevisionNotFound" || errorCode === "EntryNotFound")
    return createError("other", `${subject} was not found on ${host}. Check the branch and the path in the URL`);
  if (errorCode === "GatedRepo") {
    const nextStep = tokenState === "sent" ? "with the token's account" : "and give a token of that account";
    return createError("access", `${subject} is gated. Accept the dataset's conditions on ${host} ${nextStep}`);
  }
  if (![401, 403, 404].includes(status)) return createError("other", `${host} returned HTTP ${status} for ${subject}`);
  if (tokenState === "unsupported") {
    const nextStep = status === 404 ? "Check the URL" : "Download the file while signed in, and import it from disk";
    return createError("other", `${host} returned HTTP ${status} for ${subject}. ${nextStep}`);
  }
  if (tokenState === "missing")
    return createError("access", `${subject} was not found on ${host}, or is private. Check the URL, or give a token`);
  return createError(
    "access",
    status === 401
      ? `${host} rejected the token. Check that it is complete and has not expired`
      : `${subject} was not found on ${host}, or the token may not read it. Check the URL and the token's permissions`,
  );
}

function createRateLimitError({ status, headers }: Response, { host, tokenState }: FailedRequest): SourceError {
  const seconds = readRetryDelaySeconds(headers);
  const delay = seconds === undefined ? "a few minutes" : formatPlural(Math.max(1, Math.ceil(seconds / 60)), "minute");
  const alternative = tokenState === "missing" ? ", or give a token, which has a higher limit" : "";
  const canWait = seconds !== undefined && seconds <= MAX_RATE_LIMIT_WAIT_SECONDS;
  return new SourceError(
    canWait ? "transient" : tokenState === "missing" ? "access" : "other",
    `the rate limit of ${host} was reached. Try again in ${delay}${alternative}`,
    { status, retryAfterSeconds: canWait ? seconds : undefined },
  );
}

/** From `Retry-After`, the Hub's `RateLimit`, or GitHub's `X-RateLimit-Reset`. */
function readRetryDelaySeconds(headers: Headers): number | undefined {
  const seconds = /^\d+$/.exec(headers.get("retry-after") ?? "") ?? /(?<=\bt=)\d+/.exec(headers.get("ratelimit") ?? "");
  if (seconds) return Number(seconds[0]);
  const resetTime = headers.get("x-ratelimit-remaining") === "0" && Number(headers.get("x-ratelimit-reset"));
  return resetTime ? Math.max(0, resetTime - Date.now() / 1000) : undefined;
}
