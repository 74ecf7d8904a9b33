import type { Part, Tool } from "../study/transcript";

export interface ChatMessage {
  role: "system" | "user" | "assistant" | "tool";
  /** A tool message holds one `result` part. */
  parts: Part[];
  /** Provider data to resend with this message, such as signed reasoning. Opaque JSON outside src/models. */
  replay?: unknown;
}

export interface ModelRequest {
  messages: ChatMessage[];
  tools: Tool[];
  /** The maximum number of output tokens, including reasoning. Spending limits depend on it. */
  maxTokens: number;
  /** The same for every call of one conversation, and different between runs. It keys caches and seeds simulations. */
  conversation: string;
}

export interface Usage {
  /** All input, cached tokens included. */
  input: number;
  /** All output, reasoning included. */
  output: number;
  cacheRead: number;
  cacheWrite: number;
  reasoning: number;
}

export interface Reply {
  /** Every tool call has a unique id. Unparsable arguments are empty, with the cause in the call's `error`. */
  message: ChatMessage;
  /** `unknown`: the provider's finish reason is not a recognised one, so the reply may be incomplete. */
  stop: "end" | "length" | "unknown";
  /** The provider's finish reason. Present only when `stop` is `unknown`. */
  finishReason?: string;
  /** The model that the response names, with no provider prefix added. Absent if it names none, and in older journals. */
  servedModel?: string;
  usage: Usage;
  /** In US dollars. Null when the price is unknown. */
  cost: number | null;
}

/**
 * `transient`: retry. `rate_limit`: retry with lower concurrency. `account`: an invalid key, model or URL, or no
 * credit; the batch pauses. `overflow`: the context limit is exceeded. `blocked`: refused by policy, never retried.
 * `rejected`: this request cannot succeed.
 */
export type FailureKind = "transient" | "rate_limit" | "account" | "overflow" | "blocked" | "rejected";

/** The message is shown to users and stored in studies. It never contains a key. */
export class ModelError extends Error {
  /** Set when the provider charged for the failed call, as it does for a refusal. It counts towards a cap. */
  spent?: Pick<Reply, "usage" | "cost">;
  /** The provider may have processed and billed the request, although no reply arrived. */
  maybeCharged = false;

  constructor(
    readonly kind: FailureKind,
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

/** A fragment of a reply in progress, for display only. `call` is a tool call's name and JSON arguments. */
export interface ReplyDelta {
  type: "text" | "reasoning" | "call";
  text: string;
}

export type DeltaListener = (delta: ReplyDelta) => void;

export interface Model {
  /** `provider/name` */
  name: string;
  /** One attempt: the caller retries. Rejects with a ModelError, or with the signal's reason. */
  generate(request: ModelRequest, signal: AbortSignal, onDelta?: DeltaListener): Promise<Reply>;
}
