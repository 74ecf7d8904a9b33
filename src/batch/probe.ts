// A probe is a minimal call that shows whether a model accepts requests at all.
import type { ModelConfig } from "../models/model-config";
import { ModelError } from "../models/model";
import type { Tool } from "../study/transcript";
import { createTextMessage } from "../models/chat-messages";
import { type CallEvent, appendCallRecord } from "./call-records";
import type { RequestScheduler } from "./request-scheduler";
import type { Journal } from "./journal";

/** The job id and conversation name of every probe. */
export const PREFLIGHT_JOB_ID = "preflight";
const PROBE_PROMPT = "Reply with the word OK.";
/** Leaves room for brief reasoning: some servers return an error for a reply that ends inside it. */
const PROBE_MAX_TOKENS = 1024;
const PROBE_TOOL: Tool = {
  name: "get_time",
  description: "Returns the current time.",
  parameters: { type: "object", properties: { timezone: { type: "string" } } },
};

export interface ProbeSpec {
  model: ModelConfig;
  /** Declares a tool, so that a model without tool support is refused. */
  usesTools: boolean;
  maxTokens?: number;
  maxTransientAttempts?: number;
}

/** Probes count towards the cap like any other call. Their replies are discarded. */
export class Prober {
  private probeCount = 0;
  private readonly pending = new Map<string, Promise<ModelError | undefined>>();

  constructor(
    private readonly scheduler: RequestScheduler,
    private readonly journal: Journal,
    private readonly seed: string,
  ) {}

  /** Resolves to the error, or to undefined if the model replies. Concurrent equal probes share one call. */
  probeModel(spec: ProbeSpec): Promise<ModelError | undefined> {
    const key = JSON.stringify(spec);
    if (!this.pending.has(key)) {
      this.pending.set(
        key,
        this.sendProbe(spec).finally(() => this.pending.delete(key)),
      );
    }
    return this.pending.get(key)!;
  }

  private async sendProbe(spec: ProbeSpec): Promise<ModelError | undefined> {
    const { model, usesTools, maxTokens = PROBE_MAX_TOKENS, maxTransientAttempts } = spec;
    const call = `${PREFLIGHT_JOB_ID}#${++this.probeCount}`;
    const appendEvent = (event: CallEvent): Promise<void> =>
      appendCallRecord(this.journal, PREFLIGHT_JOB_ID, { call, ...event });
    const outcome = await this.scheduler.call({
      job: PREFLIGHT_JOB_ID,
      label: "Connection check",
      conversation: PREFLIGHT_JOB_ID,
      model,
      request: {
        messages: [createTextMessage("user", PROBE_PROMPT)],
        tools: usesTools ? [PROBE_TOOL] : [],
        maxTokens,
        conversation: `${this.seed}/${PREFLIGHT_JOB_ID}`,
      },
      appendEvent,
      maxTransientAttempts,
    });
    if (outcome instanceof ModelError) return outcome;
    await appendEvent({ spent: { usage: outcome.usage, cost: outcome.cost } });
    return undefined;
  }
}
