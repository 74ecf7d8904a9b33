import type { Endpoint } from "./endpoint";
import { type FailureKind, ModelError } from "./model";

/** The union of the providers' error fields. */
interface ProviderErrorBody {
  message?: unknown;
  type?: unknown;
  code?: unknown;
  param?: unknown;
  details?: unknown;
  metadata?: { raw?: unknown; limit_source?: unknown };
  misalignment?: { detailed_explanation?: unknown; error_type?: unknown };
}

/** A failure that the provider reported. */
export class ProviderError extends ModelError {
  constructor(
    kind: FailureKind,
    message: string,
    retryAfterMs: number | undefined,
    /** The HTTP status, followed by the provider's codes and message. */
    readonly matchText: string,
    readonly body: unknown,
  ) {
    super(kind, message, retryAfterMs);
  }
}

const INVALID_KEY_MESSAGE = "did not accept the key. Check that it is complete, current, and for this provider.";
const NO_CREDIT_MESSAGE = "says that the account's credit or spending limit is used up. Add credit, then resume.";
const RATE_LIMIT_MESSAGE = "is limiting the rate of calls.";
const CONTEXT_OVERFLOW_MESSAGE = "says that the conversation is too long for this model.";
const UNKNOWN_MODEL_MESSAGE = "does not know this model or this URL. Check both.";
export const POLICY_BLOCK_MESSAGE = "blocked the conversation under its usage policy.";

/** The first to match wins. A pattern is tried on the status, a space, and the rest of `matchText`. */
const CLASSIFICATION_RULES: [RegExp, FailureKind, string][] = [
  [
    /invalid_prompt|(cyber|bio)_policy|policy_violation|content.filter|PROHIBITED_CONTENT|Content Exists Risk/i,
    "blocked",
    POLICY_BLOCK_MESSAGE,
  ],
  [/^403 .*(moderation|flagged)/i, "blocked", POLICY_BLOCK_MESSAGE],
  [/^402 .*in_flight_budget/, "rate_limit", RATE_LIMIT_MESSAGE],
  [/^429 .*(PerDay|per-day)/, "account", "says that today's quota is used up. Resume tomorrow, or raise the quota."],
  [/^429 .*Request too large/, "account", "allows this account fewer tokens a minute than one call needs."],
  [
    /^402 |insufficient_quota|spend_limit|^40[03] .*(credit balance|usage limits|spend(ing)? limit)/i,
    "account",
    NO_CREDIT_MESSAGE,
  ],
  [/^429 .*(credits? (are |is )?(depleted|exhausted)|spend(ing)? cap)/i, "account", NO_CREDIT_MESSAGE],
  [/^403 .*(budget|limit exceeded)/i, "account", NO_CREDIT_MESSAGE],
  [/^401 .*CORS/, "account", "forbids calls from a browser for this organisation (CORS). Use the command line."],
  [/^401 |^400 .*API.key/i, "account", INVALID_KEY_MESSAGE],
  [/^(429|529) |rate_limit|slow_down|overloaded_error/, "rate_limit", RATE_LIMIT_MESSAGE],
  [
    /^413 |context.(length|size|window|limit)|maximum number of tokens|prompt is too long/i,
    "overflow",
    CONTEXT_OVERFLOW_MESSAGE,
  ],
  [/^404 .*not persisted/, "rejected", "refused the request."],
  [/^40[45] |model_not_found|not a valid model|Model Not Exist|Unexpected endpoint/i, "account", UNKNOWN_MODEL_MESSAGE],
  [/^403 /, "account", "does not let this key use this model."],
  [/enable-auto-tool-choice/, "account", "needs --enable-auto-tool-choice and --tool-call-parser to call tools."],
  [/--jinja|not support tools/i, "account", "cannot call tools with this model, as it is set up."],
  [/^400 .*tools with reasoning/i, "account", "refuses tools with reasoning over Chat Completions. Use Responses."],
  [
    /^400 .*(reasoning.effort|thinking.level|not support thinking|thinking\.type|output_config|reasoning is mandatory)/i,
    "account",
    "refuses this reasoning effort for this model.",
  ],
  [
    /^400 .*(unsupported.(parameter|value)|max_(completion_|output_)?tokens|location is not supported)/i,
    "account",
    "refuses a setting that every call uses.",
  ],
  [/^200 .*invalid_request/, "rejected", "refused the request."],
  [/^(200|408|409|5\d\d) /, "transient", "had a fault of its own."],
];

const MAX_QUOTE_LENGTH = 300;
const MAX_EXPLANATION_LENGTH = 4000;

const toErrorText = (value: unknown): string =>
  typeof value === "string" ? value : (JSON.stringify(value ?? undefined) ?? "");

/** The error in a body, wherever the provider puts it: Gemini in an array, OpenRouter also inside a choice. */
export function findProviderError(body: unknown): ProviderErrorBody | undefined {
  const envelope = (Array.isArray(body) ? body[0] : body) as {
    error?: ProviderErrorBody | string;
    choices?: { error?: ProviderErrorBody }[];
  } | null;
  const error = envelope?.error || envelope?.choices?.[0]?.error;
  return typeof error === "string" ? { message: error } : error;
}

function parseRetryAfterMs(headers: Headers, matchText: string): number | undefined {
  const header = headers.get("retry-after") ?? "";
  // A page usually cannot read the header, but the body often says the same.
  const [, amount, unit] = /(?:"retryDelay":"|try again in )([\d.]+)(m?s)/.exec(matchText) ?? [];
  return [
    parseFloat(headers.get("retry-after-ms") ?? ""),
    /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now(),
    Number(amount) * (unit === "s" ? 1000 : 1),
  ].find((ms) => ms >= 0);
}

/** Redacts partly masked keys, and organisation ids, which could identify an anonymous reviewer. */
export function quoteProviderMessage(message: string, maxLength = MAX_QUOTE_LENGTH): string {
  const text = message
    .replace(/\S*\*{3}\S*/g, "[key]")
    .replace(/\borg-\w{8,}/g, "[organisation]")
    .replace(/\s+/g, " ")
    .trim();
  if (text === "") return "";
  return ` It said: "${text.length > maxLength ? `${text.slice(0, maxLength)}…` : text}"`;
}

function quoteError({ message, metadata, misalignment }: ProviderErrorBody): string {
  if (!misalignment) return quoteProviderMessage(`${toErrorText(message)} ${toErrorText(metadata?.raw)}`);
  // OpenAI's monitor says what the model did, which is evidence for an audit.
  const { detailed_explanation: explanation, error_type: errorType } = misalignment;
  const category = errorType ? `(${toErrorText(errorType)})` : "";
  return quoteProviderMessage(
    `${toErrorText(message)} ${toErrorText(explanation)} ${category}`,
    MAX_EXPLANATION_LENGTH,
  );
}

/** `body` is the parsed reply, or its text if that was not JSON. `isMidStream`: the reply had already begun. */
export function createProviderError(
  { providerLabel, key }: Endpoint,
  response: Response,
  body: unknown,
  isMidStream: boolean,
): ProviderError {
  const error: ProviderErrorBody =
    findProviderError(body) ??
    (typeof body === "string" ? { message: body.trim().startsWith("<") ? "" : body } : body) ??
    {};
  const { type, code, param, message, details, metadata, misalignment } = error;
  const status = response.ok ? (typeof code === "number" && code >= 400 && code < 600 ? code : 200) : response.status;
  const matchText = [status, type, code, param, message, details, metadata?.raw, metadata?.limit_source]
    .map(toErrorText)
    .join(" ")
    .replace(/\s+/g, " ");
  let [, kind = "rejected", description = "refused the request."] =
    CLASSIFICATION_RULES.find(([pattern]) => pattern.test(matchText)) ?? [];
  if (misalignment) [kind, description] = ["blocked", POLICY_BLOCK_MESSAGE];
  // The server accepted the request, so a retry can succeed.
  else if (isMidStream && kind === "rejected") [kind, description] = ["transient", "failed during its reply."];
  // An invalid-key error is not quoted, because it can contain part of the key.
  const quoted = description === INVALID_KEY_MESSAGE ? "" : quoteError(error);
  const summary = description === INVALID_KEY_MESSAGE && !key ? "needs a key, and none was given." : description;
  const statusText = status === 200 ? "" : ` (HTTP ${status})`;
  return new ProviderError(
    kind,
    `${providerLabel} ${summary}${statusText}${quoted}`,
    parseRetryAfterMs(response.headers, matchText),
    matchText,
    body,
  );
}
