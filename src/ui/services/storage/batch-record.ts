// The records of the `batches` object store in the IndexedDB database `gramscope-batches`.
import type { BatchProgress } from "../../../batch/batch";
import type { SpendingLimit, Spending } from "../../../batch/budget";
import {
  booleanCodec,
  createArrayCodec,
  createEnumCodec,
  createObjectCodec,
  createOptionalCodec,
  createRecordCodec,
  createSchemaCodec,
  numberCodec,
  optionalNumberCodec,
  optionalStringCodec,
  stringCodec,
} from "../../../batch/codec";
import type { InterruptReason } from "../../../batch/interrupted-error";
import type { SpendingAmount } from "../../../batch/journal";
import { modelConfigCodec } from "../../../batch/model-codecs";
import type { ModelConfig } from "../../../models/model-config";
import type { RouteParams } from "../../../view-state/route";
import type { GeneratedStudy } from "../../../runner/study-edits";
import { computeShortId } from "../../../util/hash";
import { type StudyConfig, studyConfigSchema } from "../../../study/config-schema";
import { toSlug } from "../../../util/format";
import type { BatchLimits } from "../batch-limits";

/** How a run of a batch ended. It is plain data, since Comlink drops an error's fields. */
export interface BatchRunOutcome {
  reason: InterruptReason | "finished" | "failed";
  message: string;
}

/** What a list of batches shows, and what resuming needs besides the journal. It never holds an API key. */
export interface StoredBatch {
  id: string;
  kind: string;
  title: string;
  startedAt: number;
  models: ModelConfig[];
  limits: BatchLimits;
  /** The study that it reads. */
  source?: { id: string; hash: string };
  /** Route parameters that the view that started it needs afterwards. */
  routeParams: RouteParams;
  /** The last snapshot. The journal is authoritative. */
  progress?: BatchProgress;
  /** Absent while it runs, and after its tab was closed. */
  outcome?: BatchRunOutcome;
  /** Absent until the first write of its study. */
  studyId?: string;
  /** The number of runs in its study. Absent if the journal may have changed since the study was written. */
  writtenRunCount?: number;
  generatedStudy?: GeneratedStudy;
}

const amountCodec = createObjectCodec<SpendingAmount>({
  dollars: ["dollars", numberCodec],
  tokens: ["tokens", numberCodec],
});

const spendingCodec = createObjectCodec<Spending>({
  dollars: ["dollars", numberCodec],
  tokens: ["tokens", numberCodec],
  calls: ["calls", numberCodec],
  unpriced: ["unpriced", booleanCodec],
  unconfirmedUsage: ["lost", amountCodec],
});

const progressCodec = createObjectCodec<BatchProgress>({
  total: ["total", numberCodec],
  done: ["done", numberCodec],
  failed: ["failed", optionalNumberCodec],
  retrying: ["retrying", numberCodec],
  spent: ["spent", spendingCodec],
});

const spendingLimitCodec = createObjectCodec<SpendingLimit>({
  dollars: ["dollars", optionalNumberCodec],
  tokens: ["tokens", optionalNumberCodec],
});

const limitsCodec = createObjectCodec<BatchLimits>({
  cap: ["cap", spendingLimitCodec],
  concurrency: ["concurrency", numberCodec],
});

const sourceCodec = createObjectCodec<NonNullable<StoredBatch["source"]>>({
  id: ["study", stringCodec],
  hash: ["h", stringCodec],
});

const outcomeCodec = createObjectCodec<BatchRunOutcome>({
  reason: ["reason", createEnumCodec("paused", "stopped", "cap", "account", "unreachable", "finished", "failed")],
  message: ["message", stringCodec],
});

const generatedStudyCodec = createObjectCodec<GeneratedStudy>({
  setup: ["setup", createSchemaCodec<StudyConfig>(studyConfigSchema)],
  trajectoryCount: ["trajectories", numberCodec],
});

const batchCodec = createObjectCodec<StoredBatch>({
  id: ["id", stringCodec],
  kind: ["kind", stringCodec],
  title: ["title", stringCodec],
  startedAt: ["started", numberCodec],
  models: ["models", createArrayCodec(modelConfigCodec)],
  limits: ["limits", limitsCodec],
  source: ["source", createOptionalCodec(sourceCodec)],
  routeParams: ["notes", createRecordCodec(stringCodec)],
  progress: ["progress", createOptionalCodec(progressCodec)],
  outcome: ["outcome", createOptionalCodec(outcomeCodec)],
  studyId: ["studyId", optionalStringCodec],
  writtenRunCount: ["written", optionalNumberCodec],
  generatedStudy: ["generatedStudy", createOptionalCodec(generatedStudyCodec)],
});

export function createStudyId(title: string, seed: string): string {
  return `${toSlug(title)}-${computeShortId(seed).slice(0, 6)}`;
}

export function encodeBatch(batch: StoredBatch): unknown {
  return batchCodec.encode(batch);
}

export function decodeBatch(record: unknown): StoredBatch {
  const batch = batchCodec.decode(record, "stored batch");
  // The first release stored no study id, and derived it from a title that could not change.
  if (batch.writtenRunCount !== undefined) batch.studyId ??= createStudyId(batch.title, batch.id);
  return batch;
}
