// One input of a merge: a finished study, or all the logs that were given with it.
import type { Table } from "../../study/columns";
import type { Manifest } from "../../study/manifest";
import type { StudyReader } from "../../study/reader";
import { type ImportedTable, removeStudyConfig } from "../../study/apply-config";
import type { StudyConfig } from "../../study/config-schema";
import { SCENARIO_VERSION_COLUMN } from "../../study/scenario-revision";
import type { Study } from "../../study/study";
import type { Judgment } from "../../study/transcript";
import { toColumnName } from "../../util/format";
import { isCoreField, assignConstantFieldNames } from "../field-factors";
import { toFields } from "../fields";
import { type Fingerprint, computeFingerprint, deriveId } from "../identity";
import { type ConstantField, type ImportState, isInspectLog, readImportState } from "../import-state";
import { SEED_HASH_LENGTH, hashSeed } from "../scenarios";
import { isTableLog } from "../tables/repeated-rows";

export interface MergeSource {
  /** For notices. */
  name: string;
  /** Distinguishes its logs from those of equal path in an earlier source. */
  pathPrefix: string;
  /** Before the set-up. */
  imported: ImportedTable;
  setup: StudyConfig;
  provenance: Manifest["provenance"];
  summaries: string[];
  state: ImportState;
  readAnnotations(rowIndex: number): Promise<TranscriptAnnotations>;
  readFingerprint(rowIndex: number): Promise<Fingerprint | null>;
  /** The id that a row's record gave, if its id is a hash of content and so no evidence of identity. */
  getContentId(rowIndex: number): string | undefined;
  /** Whether a row's id is known to come from an identifier. Studies from before `content_ids` do not say. */
  hasStatedId(rowIndex: number): boolean;
  /** The study was found below an input directory that has some of its logs, which take precedence. */
  isCopyOfLogs?: boolean;
  /** Absent for logs. */
  finished?: { study: Study; table: Table };
}

/** The parts of a transcript that a later scoring adds to. */
export interface TranscriptAnnotations {
  judgments: Judgment[];
  metadata: Record<string, unknown>;
}

/** A source whose rows have been assigned to rows of the merged study. */
export interface MappedMergeSource extends MergeSource {
  /** The merged row index of each of its rows. */
  targetRows: number[];
  /** Merged rows before this index came from earlier sources. */
  firstNewRow: number;
}

export async function readStudySource(name: string, study: Study, reader: StudyReader): Promise<MergeSource> {
  const { manifest } = study;
  const table = await reader.readTable();
  const imported = removeStudyConfig(manifest, table);
  const summaries: string[] = [];
  for (let rowIndex = 0; rowIndex < manifest.trajectories; rowIndex++)
    summaries.push(await reader.readSummary(rowIndex));
  const [ids, logs, shards] = ["id", "log", "shard"].map((column) => imported.table.get(column)!);
  const contentIdLogs = new Set<unknown>(manifest.provenance.logs.flatMap((log) => (log.content_ids ? log.path : [])));
  const unstatedIdLogs = new Set<unknown>(
    manifest.provenance.logs.flatMap((log) => (log.content_ids === false || isInspectLog(log) ? [] : log.path)),
  );
  const statedIds = findStatedIds(
    ids.filter((_, rowIndex) => shards[rowIndex] !== null && contentIdLogs.has(logs[rowIndex])) as string[],
  );
  return {
    name,
    pathPrefix: name,
    imported,
    setup: manifest.setup,
    provenance: manifest.provenance,
    summaries,
    state: (await readImportState(study)) ?? (await inferImportState(manifest, imported, reader)),
    readAnnotations: async (rowIndex) =>
      (await reader.getMissingTranscriptReason(rowIndex))
        ? { judgments: [], metadata: {} }
        : reader.readTranscript(rowIndex),
    readFingerprint: async (rowIndex) =>
      shards[rowIndex] === null ? null : computeFingerprint((await reader.readTranscript(rowIndex)).messages),
    getContentId: (rowIndex) => {
      const id = ids[rowIndex] as string;
      return contentIdLogs.has(logs[rowIndex]) ? (statedIds.get(id) ?? id) : undefined;
    },
    hasStatedId: (rowIndex) => !unstatedIdLogs.has(logs[rowIndex]),
    finished: { study, table },
  };
}

/** Maps each id that `deriveId` made from another of `ids` to that id. */
function findStatedIds(ids: string[]): Map<string, string> {
  const [idSet, statedIds] = [new Set(ids), new Map<string, string>()];
  for (const id of ids) {
    for (let occurrence = 1; idSet.has(deriveId(id, occurrence)); occurrence++)
      statedIds.set(deriveId(id, occurrence), id);
  }
  return statedIds;
}

/** Infers seed hashes and constant metadata from the transcripts, for a study without import state. */
async function inferImportState(
  manifest: Manifest,
  imported: ImportedTable,
  reader: StudyReader,
): Promise<ImportState> {
  const { table, metrics } = imported;
  const [logs, shards, scenarios] = ["log", "shard", "scenario"].map((name) => table.get(name)!);
  const logRecords = new Map(manifest.provenance.logs.filter((log) => !isTableLog(log)).map((log) => [log.path, log]));
  const logRows = [...logs.keys()].filter((row) => shards[row] !== null && logRecords.has(logs[row] as string));

  const seedHashes: (string | null)[] = logs.map(() => null);
  const hashByScenario = new Map<unknown, string | null>();
  for (const row of logRows) {
    const log = logRecords.get(logs[row] as string)!;
    // A Bloom scenario's hash is of its base text, which a transcript need not hold.
    if (!isInspectLog(log) || log.format === "Bloom") continue;
    if (!hashByScenario.has(scenarios[row])) {
      const { seed, metadata } = await reader.readTranscript(row);
      // The text of a versioned scenario varies with its levels and details.
      const identity = table.get(SCENARIO_VERSION_COLUMN)?.[row]?.toString() ?? seed;
      const hash = typeof metadata.main_task_name === "string" ? null : hashSeed(identity).slice(0, SEED_HASH_LENGTH);
      hashByScenario.set(scenarios[row], hash);
    }
    seedHashes[row] = hashByScenario.get(scenarios[row])!;
  }

  // A field that has no column was constant, so any one transcript has its value.
  const metadata = logRows.length > 0 ? (await reader.readTranscript(logRows[0])).metadata : {};
  const { judged_again: _, ...sampleMetadata } = metadata;
  const fields = toFields("meta", sampleMetadata).filter(
    ({ key, value }) =>
      !isCoreField(key) &&
      !String(value).includes("[credential]") &&
      ![toColumnName(key), `meta_${toColumnName(key)}`].some(
        (name) => String(table.get(name)?.[logRows[0]]) === String(value),
      ),
  );
  const constants = assignConstantFieldNames(
    fields,
    table,
    new Set(metrics.map(({ name }) => name)),
    toRowRanges(logRows),
  );
  return { ids: table.get("id") as string[], retryKeys: [], aliases: [], seedHashes, constants };
}

/** `rowIndexes` must be ascending. */
export function toRowRanges(rowIndexes: number[]): ConstantField["rowRanges"] {
  const ranges: ConstantField["rowRanges"] = [];
  for (const rowIndex of rowIndexes) {
    if (ranges.at(-1)?.[1] === rowIndex) ranges.at(-1)![1]++;
    else ranges.push([rowIndex, rowIndex + 1]);
  }
  return ranges;
}
