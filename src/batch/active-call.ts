import type { ReplyDelta } from "../models/model";

/** A snapshot of a call in progress, for display. */
export interface ActiveCallStatus {
  job: string;
  label: string;
  conversation: string;
  modelName: string;
  /** `queued`: waiting for a concurrency slot or a budget reservation. `backoff`: waiting for a retry. */
  state: "queued" | "requesting" | "backoff";
  /** Since the first attempt was sent. */
  elapsedMs: number;
  /** Since the current attempt was sent or last received data. */
  idleMs: number;
  retryCount: number;
  /** Until the next attempt, in the `backoff` state. */
  retryInMs?: number;
  lastError?: string;
  /** The current attempt's streamed text and tool calls. */
  text: string;
  reasoning: string;
}

export type CallIdentity = Pick<ActiveCallStatus, "job" | "label" | "conversation" | "modelName">;

/** Tracks one call across its attempts. */
export class ActiveCall {
  state: ActiveCallStatus["state"] = "queued";
  private startedAt: number | undefined;
  private lastActivityAt = 0;
  private retryAt = 0;
  private retryCount = 0;
  private lastError: string | undefined;
  private text = "";
  private reasoning = "";

  constructor(readonly identity: CallIdentity) {}

  get idleMs(): number {
    return this.state === "requesting" ? Date.now() - this.lastActivityAt : 0;
  }

  startAttempt(): void {
    this.state = "requesting";
    this.lastActivityAt = Date.now();
    this.startedAt ??= this.lastActivityAt;
  }

  appendDelta({ type, text }: ReplyDelta): void {
    this.lastActivityAt = Date.now();
    if (type === "reasoning") this.reasoning += text;
    else this.text += text;
  }

  /** Discards the partial reply. */
  endAttempt(errorMessage?: string): void {
    [this.state, this.text, this.reasoning] = ["queued", "", ""];
    this.lastError = errorMessage ?? this.lastError;
  }

  startBackoff(delayMs: number): void {
    this.state = "backoff";
    this.retryAt = Date.now() + delayMs;
    this.retryCount++;
  }

  getStatus(): ActiveCallStatus {
    const { identity, state, idleMs, retryCount, lastError, text, reasoning } = this;
    const now = Date.now();
    const retryInMs = state === "backoff" ? Math.max(0, this.retryAt - now) : undefined;
    const elapsedMs = now - (this.startedAt ?? now);
    return { ...identity, state, elapsedMs, idleMs, retryCount, retryInMs, lastError, text, reasoning };
  }
}
