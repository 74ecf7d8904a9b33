// Decides whether a failed call is the request's fault, which fails one run, or the provider's, which pauses the
// batch. An error's wording cannot decide that, so the policy uses a probe and the outcomes of other calls.
import { isSimulatedModel } from "../models/model-config";
import { ModelError, type Reply } from "../models/model";
import { getRoleName } from "./call-records";
import type { CallSpec, RequestScheduler } from "./request-scheduler";
import { BatchInterruptedError, createProviderInterruptError } from "./interrupted-error";
import type { Prober } from "./probe";

/** The number of jobs that can fail in one role with no reply in between before the batch pauses. */
const MAX_DEFERRED_STREAK = 3;
/** Higher, since the runs of one scenario are often all blocked or all too long. */
const MAX_REFUSED_STREAK = 8;
const PROBE_ATTEMPTS = 3;

/** Thrown through a job to leave it unfinished. `Batch.run` replays the job after the others. */
export class JobDeferredError extends Error {}

/** The failure history of one job. */
export interface JobFailureState {
  /** The journal shows that the job was deferred before this resume. */
  wasDeferredEarlier: boolean;
  /** The sequence number of the call that deferred the job in this session. */
  deferredSequence?: number;
  isLastPass: boolean;
}

/** The recent outcomes of one model in one role. */
interface RoleHealth {
  /** The highest sequence number of a call that got a reply. */
  lastReplySequence: number;
  /** The jobs that have failed since the last reply. */
  failedJobIds: Set<string>;
  pendingCalls: Set<Promise<unknown>>;
}

export class FailurePolicy {
  private sequence = 0;
  private readonly healthByRole = new Map<string, RoleHealth>();

  constructor(
    private readonly scheduler: RequestScheduler,
    private readonly prober: Prober,
  ) {}

  /** Resolves once a reply or a final failure is stored. Throws `JobDeferredError`, or the cause of a halt. */
  async call(spec: CallSpec, job: JobFailureState): Promise<Reply | ModelError> {
    const health = this.getHealth(spec);
    const sequence = ++this.sequence;
    const pending = this.scheduler.call(spec).then((outcome) => {
      if (outcome instanceof ModelError) return outcome;
      health.lastReplySequence = Math.max(health.lastReplySequence, sequence);
      health.failedJobIds.clear();
      return outcome;
    });
    health.pendingCalls.add(pending);
    const outcome = await pending.finally(() => health.pendingCalls.delete(pending));
    if (!(outcome instanceof ModelError)) await spec.appendEvent({ reply: outcome });
    else if (outcome.kind === "blocked" || outcome.kind === "overflow") await this.handleRefusal(spec, outcome);
    else await this.handleError(spec, outcome, job, sequence);
    return outcome;
  }

  /** A refusal is final at once, unless a probe gets the same one. */
  private async handleRefusal(spec: CallSpec, error: ModelError): Promise<void> {
    await spec.appendEvent({ failure: { kind: error.kind, message: error.message } });
    const probeError = await this.probeModel(spec).catch(async (cause: unknown) => {
      // With no probe, the refusal may be part of the outage that halted the batch, so a resume sends the call again.
      if (cause instanceof BatchInterruptedError) await spec.appendEvent({ invalidated: "outage" });
      throw cause;
    });
    if (probeError?.kind === error.kind) {
      await spec.appendEvent({ invalidated: "outage" });
      throw this.haltOnProviderError(spec, error);
    }
    if (await this.extendStreak(spec, MAX_REFUSED_STREAK)) this.haltOnProviderError(spec, error);
  }

  private async handleError(spec: CallSpec, error: ModelError, job: JobFailureState, sequence: number): Promise<void> {
    const { kind, message } = error;
    if ((kind === "account" || kind === "rate_limit") && !job.wasDeferredEarlier) {
      // These nearly always apply to every call. If this one does not, the marker lets the next resume find that out.
      const cause = this.haltOnProviderError(spec, error);
      await spec.appendEvent({ deferred: true });
      throw cause;
    }
    if (await this.probeModel(spec)) throw this.haltOnProviderError(spec, error);

    if (!job.isLastPass) {
      job.deferredSequence ??= sequence;
      await spec.appendEvent({ deferred: true });
      // A job that has been deferred before does not count, or a few such jobs would pause every resume.
      if (!job.wasDeferredEarlier && (await this.extendStreak(spec, MAX_DEFERRED_STREAK)))
        throw this.haltOnProviderError(spec, error);
      throw new JobDeferredError(message);
    }
    // An overloaded server can answer a probe and nothing larger, so a server error needs more evidence.
    const hasLaterReply = this.getHealth(spec).lastReplySequence > job.deferredSequence!;
    if (kind !== "rejected" && !hasLaterReply && !job.wasDeferredEarlier) throw this.haltOnProviderError(spec, error);
    await spec.appendEvent({ failure: { kind, message } });
  }

  /** Returns whether the streak has reached `maxLength`. */
  private async extendStreak(spec: CallSpec, maxLength: number): Promise<boolean> {
    const { failedJobIds, pendingCalls } = this.getHealth(spec);
    failedJobIds.add(spec.job);
    // Errors arrive sooner than replies, so a call in flight may yet end the streak.
    if (failedJobIds.size >= maxLength) await Promise.allSettled(pendingCalls);
    return failedJobIds.size >= maxLength;
  }

  /** Keeps the reply limit of the failed request, because a gateway checks its budget against that. */
  private async probeModel({ model, request }: CallSpec): Promise<ModelError | undefined> {
    if (isSimulatedModel(model)) return undefined;
    const { tools, maxTokens } = request;
    return this.prober.probeModel({
      model,
      usesTools: tools.length > 0,
      maxTokens,
      maxTransientAttempts: PROBE_ATTEMPTS,
    });
  }

  private haltOnProviderError({ model }: CallSpec, error: ModelError): unknown {
    return this.scheduler.halt(createProviderInterruptError(model.name, error));
  }

  private getHealth({ model, conversation }: CallSpec): RoleHealth {
    const key = `${getRoleName(conversation)} ${model.name}`;
    if (!this.healthByRole.has(key))
      this.healthByRole.set(key, { lastReplySequence: 0, failedJobIds: new Set(), pendingCalls: new Set() });
    return this.healthByRole.get(key)!;
  }
}
