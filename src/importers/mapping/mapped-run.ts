// Builds a trajectory from the values of a mapping's `messages` and `columns`.
import { STATUSES, isCoreColumn } from "../../study/columns";
import { toColumnName, truncateText } from "../../util/format";
import { computeShortId } from "../../util/hash";
import { isRecord } from "../../util/json";
import { parseStatus } from "../column-aliases";
import { sanitizeError, sanitizeMetadata, sanitizeModelName, toFields } from "../fields";
import { fromConversation } from "../formats/conversation";
import { type ImportedTrajectory, isEpoch } from "../trajectory";
import { describeType } from "./expression";

const TEXT_COLUMNS = ["scenario", "model", "auditor", "judge", "task", "sample", "kind"] as const;
/** The import computes these. */
const COMPUTED_COLUMNS = ["log", "messages", "replies", "shard", "reasoning_kind"];
/** The collector fills these core columns from a trajectory's fields. */
const FIELD_COLUMNS = ["condition", "organism", "simulated"];

export function validateColumnName(name: string): void {
  if (name !== toColumnName(name)) throw new Error(`use lower-case words joined by _, as in "${toColumnName(name)}"`);
  if (COMPUTED_COLUMNS.includes(name)) throw new Error("the import computes that column; choose another name");
}

/** Throws if the column `name` cannot hold `value`, which is not null. */
export function validateColumnValue(name: string, value: unknown): void {
  const isScore = name.startsWith("score_");
  if (typeof value === "object" && (isScore || isCoreColumn(name))) {
    if (isScore && isRecord(value) && ("value" in value || "score" in value)) return;
    const keys = isRecord(value) ? ` with the keys ${Object.keys(value).slice(0, 12).join(", ")}` : "";
    throw new Error(`the result is ${describeType(value)}${keys}; expected one value`);
  }
  const text = truncateText(String(value), 40);
  if (name === "epoch" && !isEpoch(Number(value))) throw new Error(`the result is "${text}"; expected a whole number`);
  if (name === "status" && !parseStatus(String(value)))
    throw new Error(`the result is "${text}"; expected one of ${STATUSES.join(", ")}`);
}

/** A run with these `messages`. If they are undefined, it has only scores. */
export function createRun(messages: unknown[] | undefined): ImportedTrajectory {
  const run = fromConversation({ messages: messages ?? [] });
  return messages ? run : { ...run, status: "ok", statusReason: null, transcript: null };
}

/** `columns` holds no nulls. They take precedence over the values that `run` has. */
export function applyColumns(run: ImportedTrajectory, columns: Map<string, unknown>): ImportedTrajectory {
  const getText = (name: string): string | undefined => (columns.has(name) ? String(columns.get(name)) : undefined);
  const selectColumns = (isSelected: (name: string) => boolean): Record<string, unknown> =>
    Object.fromEntries([...columns].filter(([name]) => isSelected(name)));
  const isMetricJudge = (name: string): boolean => name.startsWith("judge_") && columns.has(`score_${name.slice(6)}`);

  const scored = fromConversation({
    messages: [],
    ...selectColumns((name) => name === "judge" || isMetricJudge(name)),
    scores: Object.fromEntries(
      [...columns].flatMap(([name, value]) => (name.startsWith("score_") ? [[name.slice(6), value]] : [])),
    ),
  });
  const factors = selectColumns(
    (name) =>
      !name.startsWith("score_") && !isMetricJudge(name) && (!isCoreColumn(name) || FIELD_COLUMNS.includes(name)),
  );
  const result: ImportedTrajectory = {
    ...run,
    sample: getText("id") ?? run.sample,
    epoch: columns.has("epoch") ? Number(columns.get("epoch")) : run.epoch,
    fields: [...run.fields.filter(({ key }) => !Object.hasOwn(factors, key)), ...toFields("meta", factors)],
    scores: [...run.scores.filter(({ scorer }) => !columns.has(`score_${scorer}`)), ...scored.scores],
    transcript: run.transcript && {
      ...run.transcript,
      judgments: [
        ...run.transcript.judgments.filter(({ scorer }) => !columns.has(`score_${scorer}`)),
        ...(scored.transcript?.judgments ?? []),
      ],
      metadata: { ...run.transcript.metadata, ...(sanitizeMetadata(factors) as object) },
    },
  };
  for (const name of TEXT_COLUMNS) if (columns.has(name)) result[name] = sanitizeModelName(getText(name)) ?? "";
  // A mapping cannot declare a run "ok" whose transcript is empty or was not understood.
  const status = parseStatus(getText("status") ?? "ok")!;
  if (status !== "ok") [result.status, result.statusReason] = [status, null];
  if (columns.has("status_reason")) result.statusReason = sanitizeError(getText("status_reason")!);
  return result;
}

/** Hashes everything but the scores, so that a relabelled run keeps its id. Only a stated `id` can merge two records. */
export function assignIdentity(run: ImportedTrajectory, statedId: unknown): ImportedTrajectory {
  const id = computeShortId(run.id, statedId, run.model, run.task, run.scenario, run.sample, run.epoch, run.fields);
  const identity =
    statedId === undefined ? { scope: "none" as const } : { scope: "local" as const, key: String(statedId) };
  return { ...run, id, retryKey: id, identity };
}
