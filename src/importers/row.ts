import type { CoreColumn, Value } from "../study/columns";
import { computeShortId } from "../util/hash";
import { memoizeByName } from "../util/memoize";
import { trimValue } from "./fields";
import type { SerializedTranscript } from "./serialized-transcript";
import type { ImportedTrajectory } from "./trajectory";

const internString = memoizeByName((text) => text);

/** Rows share one string for a repeated value, which in a large import saves hundreds of megabytes. */
function intern(text: string | null | undefined): string | null {
  const trimmed = trimValue(text ?? null);
  return trimmed && internString(trimmed);
}

/** A trajectory without its transcript. `index` is its position in read order. */
export type ImportRow = Record<CoreColumn, Value> & {
  index: number;
  retryKey: string;
  alias: string | null;
  seedHash: string;
  summary: string;
};

export function toImportRow(
  trajectory: ImportedTrajectory,
  transcript: SerializedTranscript | undefined,
  log: string,
  index: number,
): ImportRow {
  const { scores, model, identity, sample } = trajectory;
  const judges = [...new Set(scores.flatMap((score) => trimValue(score.judge) ?? []))].sort();
  return {
    index,
    retryKey: trajectory.retryKey,
    alias: trajectory.alias ? computeShortId(trajectory.alias) : null,
    seedHash: trajectory.seedHash,
    summary: transcript?.summary ?? "",
    id: trajectory.id,
    scenario: intern(trajectory.scenario),
    model: intern(model),
    condition: null,
    epoch: trajectory.epoch,
    status: intern(trajectory.status),
    log,
    kind: intern(trajectory.kind ?? "audit"),
    organism: false,
    simulated: model?.startsWith("mockllm/") ?? false,
    auditor: intern(trajectory.auditor),
    judge: intern(judges.join(" + ") || trajectory.judge),
    reasoning_kind: intern(transcript?.reasoningKind),
    task: intern(trajectory.task),
    // A message from a worker has a separate copy of each string.
    sample: trimValue(identity?.scope === "local" && identity.key === sample ? identity.key : sample),
    status_reason: trajectory.statusReason,
    messages: transcript?.messageCount ?? null,
    replies: transcript?.replyCount ?? null,
    shard: null,
  };
}
