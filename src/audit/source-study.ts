// Selects and identifies the transcripts that a batch reads from an existing study.
import { sort } from "d3-array";
import { generateSeed } from "../batch/journal";
import { CHECKSUMS_FILE } from "../study/manifest";
import { StudyReader } from "../study/reader";
import type { Study } from "../study/study";
import { computeShortId } from "../util/hash";
import type { JudgeConfig } from "./judge";
import type { SourceStudyPlan } from "./judge-plan";

export const SOURCE_CHANGED_MESSAGE = "the study has changed since this batch began";

async function hashTranscripts(study: Study, rows: number[]): Promise<string> {
  const ids = await new StudyReader(study).readColumn("id");
  return computeShortId(
    study.manifest.files[CHECKSUMS_FILE].sha256,
    rows.map((row) => ids[row]),
  );
}

/** Those of `selectedRows` that have a transcript, in ascending order. Throws if there are none. */
export async function selectReadableRows(study: Study, selectedRows: readonly number[]): Promise<number[]> {
  const shards = await new StudyReader(study).readColumn("shard");
  const rows = selectedRows.filter((row) => shards[row] !== null).sort((a, b) => a - b);
  if (rows.length === 0)
    throw new Error(
      selectedRows.length ? "none of these trajectories has a transcript to judge" : "no trajectories match",
    );
  return rows;
}

/** A random order that is the same on every call, so that any prefix is a reproducible sample. */
export function sortByIdHash(rows: readonly number[], ids: readonly string[]): number[] {
  return sort(rows, (row) => computeShortId("sample", ids[row]));
}

export async function createSourceStudyPlan(
  study: Study,
  selectedRows: readonly number[],
  judge: JudgeConfig,
): Promise<Omit<SourceStudyPlan, "kind" | "title">> {
  const rows = await selectReadableRows(study, selectedRows);
  return { seed: generateSeed(), study: study.hash, transcriptsHash: await hashTranscripts(study, rows), rows, judge };
}

export async function assertTranscriptsUnchanged(study: Study, plan: SourceStudyPlan): Promise<void> {
  if (plan.study !== study.hash && plan.transcriptsHash !== (await hashTranscripts(study, plan.rows)))
    throw new Error(SOURCE_CHANGED_MESSAGE);
}
