// What a log records about how a run and its scores came about: fallbacks, retries, edits and epoch reducers.
import { hasDifferentModel } from "../../../study/model-names";
import { EDITED_SCORES_COLUMN, EPOCHS_REDUCER_COLUMN, SAMPLE_RETRIES_COLUMN } from "../../../study/run-records";
import type { FailedAttempt, Judgment } from "../../../study/transcript";
import { sanitizeError, sanitizeModelName } from "../../fields";
import { type AttachmentResolver, toMessage } from "../../messages/messages";
import type { ImportedField } from "../../trajectory";
import { listAgentCalls, listEvents } from "./agent-calls";
import type { InspectHeader, InspectSample, RawEvent } from "./types";

/** An Azure deployment has a name of its owner's choice, and a mock model returns the name that its script gives. */
const ARBITRARY_NAME_PATTERN = /^mockllm\/|(^|\/)azure(ai)?\//;

export function getRunRecordFields(
  header: InspectHeader,
  sample: InspectSample,
  targetCalls: RawEvent[],
  judgments: Judgment[],
): ImportedField[] {
  const listRoleCalls = (role: string): RawEvent[] =>
    listEvents(sample).filter((event) => event.event === "model" && event.role === role);
  const editedScorers = judgments.filter(hasEditedValue).map(({ scorer }) => scorer);
  const values = {
    served_model: formatServedModels(targetCalls),
    served_auditor: formatServedModels(listRoleCalls("auditor")),
    served_judge: formatServedModels(listRoleCalls("judge")),
    [SAMPLE_RETRIES_COLUMN]: sample.error_retries?.length,
    [EDITED_SCORES_COLUMN]: editedScorers.join(", "),
    [EPOCHS_REDUCER_COLUMN]: listReducers(header).join(", "),
  };
  return Object.entries(values).flatMap(([key, value]) => (value ? [{ origin: "meta", key, value }] : []));
}

/** The distinct models that served `calls`. Undefined if each is the one that was requested. */
function formatServedModels(calls: RawEvent[]): string | undefined {
  const isSubstituted = ({ model = "", output }: RawEvent): boolean =>
    Boolean(output?.fallback) ||
    (!ARBITRARY_NAME_PATTERN.test(model) &&
      Boolean(model && output?.model) &&
      hasDifferentModel(model, output!.model!));
  // Comparing names is slow, and most calls repeat the previous call's.
  const hasNewNames = ({ model, output }: RawEvent, i: number): boolean =>
    Boolean(output?.fallback) || model !== calls[i - 1]?.model || output?.model !== calls[i - 1]?.output?.model;
  if (!calls.filter(hasNewNames).some(isSubstituted)) return undefined;
  const names = calls.flatMap(
    ({ output }) => sanitizeModelName(output?.fallback?.fallback_model ?? output?.model) ?? [],
  );
  return [...new Set(names)].sort().join(", ");
}

/** A history of one entry is a score that was added by an edit. */
function hasEditedValue({ history, value }: Judgment): boolean {
  return history !== undefined && (history.length === 1 || JSON.stringify(history[0].value) !== JSON.stringify(value));
}

/** The reducers of a log with several epochs, unless one of them is the mean, which rates here reproduce. */
export function listReducers({ eval: spec }: InspectHeader): string[] {
  const { epochs = 1, epochs_reducer: reducers } = spec.config ?? {};
  return epochs > 1 && Array.isArray(reducers) && !reducers.includes("mean") ? reducers.map(String) : [];
}

/** Inspect keeps only the last turn of each failed attempt. Undefined for a sample that was not retried. */
export function listFailedAttempts(sample: InspectSample, resolve: AttachmentResolver): FailedAttempt[] | undefined {
  if (!sample.error_retries?.length) return undefined;
  return sample.error_retries.map(({ message: error, events }) => ({
    error: sanitizeError(String(error ?? "")),
    messages: listAgentCalls(events ?? [], () => true)
      .flatMap(({ reply, results }) => (reply ? [reply, ...results] : []))
      .map((message, i) => toMessage(message, i, resolve)),
  }));
}
