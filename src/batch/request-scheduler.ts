import { type ModelConfig, isHostedModel } from "../models/model-config";
import { getCredentialScope } from "../models/credentials";
import { type Model, ModelError, type ModelRequest, type Reply } from "../models/model";
import { type Price, getModelPrice, computeWorstCaseTokens } from "../models/prices";
import { ActiveCall, type ActiveCallStatus, type CallIdentity } from "./active-call";
import type { Budget, SpendingLimit } from "./budget";
import type { CallEvent } from "./call-records";
import { BatchInterruptedError } from "./interrupted-error";
import type { SpendingAmount } from "./journal";
import { AdaptiveConcurrencyLimiter } from "./concurrency-limiter";

const MAX_ATTEMPTS: Partial<Record<ModelError["kind"], number>> = { transient: 7, rate_limit: 12 };
const MAX_BACKOFF_MS = 60_000;
const MAX_RETRY_AFTER_MS = 600_000;
const PAUSE_TIMEOUT_MS = 30_000;
/** The reply limit is never reduced below this to fit the cap. */
const MIN_REDUCED_TOKENS = 8192;

export interface SchedulerOptions {
  connect(config: ModelConfig): Model;
  cap: SpendingLimit;
  /** The maximum number of concurrent calls to one provider. */
  concurrency: number;
  /** The delay before the first retry. It doubles for each later one. */
  retryMs?: number;
  /** A call that receives nothing for this long after `pause` is aborted. */
  pauseTimeoutMs?: number;
}

export interface CallSpec extends Omit<CallIdentity, "modelName"> {
  model: ModelConfig;
  request: ModelRequest;
  /** Stores reservations and failed attempts. The caller stores the final outcome. */
  appendEvent(event: CallEvent): Promise<void>;
  /** Overrides the number of attempts for transient errors. */
  maxTransientAttempts?: number;
}

interface Connection {
  model: Model;
  price: Price | null;
  limiter: AdaptiveConcurrencyLimiter;
  /** A reply has come near `MIN_REDUCED_TOKENS`, so reducing the limit would probably truncate another. */
  hasLongReplies: boolean;
}

/** Sends calls within the cap and each provider's concurrency limit, and retries transient errors. */
export class RequestScheduler {
  /** Once set, no attempt starts. */
  halted: unknown;
  private readonly connections = new Map<string, Promise<Connection>>();
  private readonly limiters = new Map<string, AdaptiveConcurrencyLimiter>();
  private readonly calls = new Map<ActiveCall, AbortController>();
  private readonly backoffCallbacks = new Set<() => void>();

  constructor(
    private readonly options: SchedulerOptions,
    private readonly budget: Budget,
  ) {}

  get retrying(): number {
    return this.backoffCallbacks.size;
  }

  get activeCalls(): ActiveCallStatus[] {
    return [...this.calls.keys()].map((call) => call.getStatus());
  }

  /** Returns the first cause, which is kept. Calls in flight finish and are stored. */
  halt(cause: unknown): unknown {
    this.halted ??= cause;
    for (const endBackoff of this.backoffCallbacks) endBackoff();
    return this.halted;
  }

  /** Halts, then aborts each call once it is idle, so that a hung server cannot block the pause. */
  pause(cause: BatchInterruptedError): void {
    this.halt(cause);
    const { pauseTimeoutMs = PAUSE_TIMEOUT_MS } = this.options;
    const pausedAt = Date.now();
    const timer = setInterval(() => {
      if (this.calls.size === 0) clearInterval(timer);
      if (Date.now() - pausedAt < pauseTimeoutMs) return;
      for (const [call, controller] of this.calls) if (call.idleMs >= pauseTimeoutMs) controller.abort(this.halted);
    }, pauseTimeoutMs / 60);
  }

  abort(cause: BatchInterruptedError): void {
    this.halt(cause);
    this.halted = cause;
    for (const controller of this.calls.values()) controller.abort(cause);
  }

  /** Returns the reply, or the last error once retries are exhausted. Throws the cause of a halt. */
  async call(spec: CallSpec): Promise<Reply | ModelError> {
    const { job, label, conversation, model } = spec;
    const call = new ActiveCall({ job, label, conversation, modelName: model.name });
    this.calls.set(call, new AbortController());
    try {
      return await this.sendWithRetries(await this.getConnection(model), spec, call);
    } finally {
      this.calls.delete(call);
    }
  }

  private async sendWithRetries(connection: Connection, spec: CallSpec, call: ActiveCall): Promise<Reply | ModelError> {
    let truncatedAt = 0;
    for (let attempt = 1; ;) {
      const outcome = await connection.limiter.run(
        () => this.sendAttempt(connection, spec, call, truncatedAt),
        (outcome) => outcome instanceof ModelError && outcome.kind === "rate_limit",
      );
      if ("truncatedAt" in outcome) {
        ({ truncatedAt } = outcome);
        continue;
      }
      if (!(outcome instanceof ModelError)) return outcome;
      const { kind, retryAfterMs = 0 } = outcome;
      const maxAttempts = (kind === "transient" ? spec.maxTransientAttempts : undefined) ?? MAX_ATTEMPTS[kind] ?? 1;
      if (attempt >= maxAttempts || retryAfterMs > MAX_RETRY_AFTER_MS) return outcome;
      const backoffMs = Math.min(MAX_BACKOFF_MS, (this.options.retryMs ?? 500) * 2 ** (attempt++ - 1));
      await this.backOff(call, retryAfterMs + backoffMs * (0.5 + Math.random() / 2));
    }
  }

  /** A reply that a reduced limit truncated is charged but not returned: the cap must not change a result. */
  private async sendAttempt(
    connection: Connection,
    { request, appendEvent }: CallSpec,
    call: ActiveCall,
    truncatedAt: number,
  ): Promise<Reply | ModelError | { truncatedAt: number }> {
    if (this.halted) throw this.halted;
    const { maxTokens, reserved } = await this.reserve(connection, request, truncatedAt);
    try {
      if (this.halted) throw this.halted;
      if (reserved) await appendEvent({ reserved });
      call.startAttempt();
      const outcome = await connection.model
        .generate({ ...request, maxTokens }, this.calls.get(call)!.signal, (delta) => call.appendDelta(delta))
        .catch((error: unknown) => {
          if (error instanceof ModelError) return error;
          if (reserved) this.budget.addUnconfirmedUsage(reserved);
          throw error;
        });
      call.endAttempt(outcome instanceof ModelError ? outcome.message : undefined);
      if (outcome instanceof ModelError) {
        const unconfirmedUsage = outcome.maybeCharged ? reserved : undefined;
        this.budget.charge(outcome.spent);
        if (unconfirmedUsage) this.budget.addUnconfirmedUsage(unconfirmedUsage);
        await appendEvent({ attemptError: outcome.kind, spent: outcome.spent, unconfirmedUsage });
        return outcome;
      }
      this.budget.charge(outcome);
      connection.hasLongReplies ||= outcome.stop === "length" || outcome.usage.output > MIN_REDUCED_TOKENS / 2;
      if (outcome.stop !== "length" || maxTokens === request.maxTokens) return outcome;
      await appendEvent({ spent: { usage: outcome.usage, cost: outcome.cost } });
      return { truncatedAt: maxTokens };
    } finally {
      if (reserved) this.budget.release(reserved);
    }
  }

  /**
   * Reserves the request's worst case. A large reply limit makes that far more than a typical call costs, so the limit
   * is reduced if the call would not otherwise fit, or if broken calls are using up the cap.
   */
  private async reserve(
    { price, hasLongReplies }: Connection,
    request: ModelRequest,
    truncatedAt: number,
  ): Promise<{ maxTokens: number; reserved?: SpendingAmount }> {
    const { dollars, tokens } = this.options.cap;
    if (tokens === undefined && (dollars === undefined || !price)) return { maxTokens: request.maxTokens };
    const limits = [request.maxTokens];
    while (limits.at(-1)! > MIN_REDUCED_TOKENS) limits.push(Math.max(MIN_REDUCED_TOKENS, limits.at(-1)! >> 1));
    const candidates =
      this.budget.hasHighUnconfirmedUsage && !hasLongReplies
        ? limits.slice(-1)
        : limits.filter((limit) => limit > truncatedAt);
    const { input } = computeWorstCaseTokens(request);
    const amounts = candidates.map((maxTokens) => ({
      dollars: price?.getMaxCost({ ...request, maxTokens }) ?? 0,
      tokens: input + maxTokens,
    }));
    const reserved = await this.budget.reserve(amounts).catch((haltCause) => Promise.reject(this.halt(haltCause)));
    return { maxTokens: candidates[amounts.indexOf(reserved)], reserved };
  }

  private getConnection(config: ModelConfig): Promise<Connection> {
    const key = JSON.stringify(config);
    if (!this.connections.has(key)) this.connections.set(key, this.openConnection(config));
    return this.connections.get(key)!;
  }

  private async openConnection(config: ModelConfig): Promise<Connection> {
    const { cap: spendingLimit, concurrency, connect } = this.options;
    const price = await getModelPrice(config);
    if (
      isHostedModel(config) &&
      spendingLimit.tokens === undefined &&
      (!price || spendingLimit.dollars === undefined)
    ) {
      throw new BatchInterruptedError(
        "cap",
        `${config.name} needs a cap${price ? "" : " in tokens, since its price is unknown"}.`,
      );
    }
    const credentialScope = getCredentialScope(config);
    if (!this.limiters.has(credentialScope))
      this.limiters.set(credentialScope, new AdaptiveConcurrencyLimiter(concurrency));
    return { model: connect(config), price, limiter: this.limiters.get(credentialScope)!, hasLongReplies: false };
  }

  private async backOff(call: ActiveCall, delayMs: number): Promise<void> {
    if (this.halted) throw this.halted;
    call.startBackoff(delayMs);
    await new Promise<void>((resolve) => {
      const endBackoff = (): void => {
        clearTimeout(timer);
        this.backoffCallbacks.delete(endBackoff);
        resolve();
      };
      const timer = setTimeout(endBackoff, delayMs);
      this.backoffCallbacks.add(endBackoff);
    });
    call.endAttempt();
    if (this.halted) throw this.halted;
  }
}
