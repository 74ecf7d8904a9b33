// Decides which content hashes are versions of one study. A title or URL alone is never enough: both get reused.
import { quickselect, range } from "d3-array";
import * as z from "zod/mini";
import { findFactor, getScoreColumn } from "./columns";
import { computeShortId } from "../util/hash";
import type { Manifest } from "./manifest";
import type { StudyReader } from "./reader";
import type { Study } from "./study";

const SAMPLE_SIZE = 256;
const MIN_ID_OVERLAP = 0.5;
/** Higher than for ids, since unrelated tables have equal rows by chance. */
const MIN_ROW_OVERLAP = 0.8;
/** Columns that describe the import and not the run. */
const IMPORT_COLUMNS = ["id", "log", "shard"];

export const fingerprintSchema = z.object({
  title: z.string(),
  /** The number of trajectories, or of claims in a study that has only reported figures. */
  itemCount: z.number(),
  /** The smallest item ids. Ids start with a hash, so this is a uniform sample. */
  idSample: z.array(z.string()),
  /** Hashes of the leading rows that have no transcript. An edit to a table changes all of its rows' ids. */
  rowSample: z.array(z.string()),
});

export type Fingerprint = z.infer<typeof fingerprintSchema>;

export interface StudyContent {
  fingerprint: Fingerprint;
  itemIds: ReadonlySet<string>;
}

export async function readStudyContent({ manifest }: Study, reader: StudyReader): Promise<StudyContent> {
  const hasRows = manifest.trajectories > 0;
  const itemIds = hasRows
    ? await readTrajectoryKeys(manifest, reader)
    : (manifest.setup.claims ?? []).map(({ text, metric, where }) => computeShortId(text, metric, where));
  const fingerprint = {
    title: manifest.title,
    itemCount: itemIds.length,
    idSample: quickselect([...itemIds], SAMPLE_SIZE)
      .slice(0, SAMPLE_SIZE)
      .sort(),
    rowSample: hasRows ? await hashLeadingRows(manifest, reader) : [],
  };
  return { fingerprint, itemIds: new Set(itemIds) };
}

/** Unrelated logs can state equal ids, such as "run-1", so the model is part of the key. */
async function readTrajectoryKeys(manifest: Manifest, reader: StudyReader): Promise<string[]> {
  const modelColumn = findFactor(manifest, "imported_model")?.name ?? "model";
  const [ids, models] = await Promise.all([reader.readColumn("id"), reader.readColumn(modelColumn)]);
  return ids.map((id, rowIndex) => `${id} ${models[rowIndex]}`);
}

async function hashLeadingRows({ factors, metrics, trajectories }: Manifest, reader: StudyReader): Promise<string[]> {
  if ((await reader.readColumn("shard")).some((shard) => shard !== null)) return [];
  const importedFactors = factors.filter(({ name, derived }) => !derived && !IMPORT_COLUMNS.includes(name));
  const names = [
    ...importedFactors.map(({ name }) => name),
    ...metrics.flatMap(({ name, derived }) => (derived ? [] : getScoreColumn(name))),
  ].sort();
  const rows = await Promise.all(range(Math.min(trajectories, SAMPLE_SIZE)).map((row) => reader.readRow(row)));
  const occurrences = new Map<string, number>();
  return rows.map((row) => {
    const rowHash = computeShortId(names, ...names.map((name) => row.get(name)));
    occurrences.set(rowHash, (occurrences.get(rowHash) ?? 0) + 1);
    return `${rowHash}${occurrences.get(rowHash)}`;
  });
}

/**
 * From 0 (unrelated) to 1. Under one title, half of the smaller study's trajectories must be in the other, which
 * allows for added and removed logs. Under different titles, half of the trajectories of both must be shared.
 */
export function scoreVersionMatch(knownFingerprint: Fingerprint, { fingerprint, itemIds }: StudyContent): number {
  const hasSameTitle = knownFingerprint.title === fingerprint.title;
  const sharedCount =
    (knownFingerprint.idSample.filter((id) => itemIds.has(id)).length / knownFingerprint.idSample.length) *
    knownFingerprint.itemCount;
  const jaccardIndex = sharedCount / (knownFingerprint.itemCount + fingerprint.itemCount - sharedCount);
  const idOverlap = hasSameTitle
    ? sharedCount / Math.min(knownFingerprint.itemCount, fingerprint.itemCount)
    : jaccardIndex;
  if (idOverlap >= MIN_ID_OVERLAP) return Math.min(jaccardIndex, 1);
  if (!hasSameTitle) return 0;

  const rowHashes = new Set(fingerprint.rowSample);
  const sharedRowCount = knownFingerprint.rowSample.filter((rowHash) => rowHashes.has(rowHash)).length;
  const rowOverlap = sharedRowCount / Math.min(knownFingerprint.rowSample.length, rowHashes.size);
  return rowOverlap >= MIN_ROW_OVERLAP
    ? sharedRowCount / Math.max(knownFingerprint.rowSample.length, rowHashes.size)
    : 0;
}
