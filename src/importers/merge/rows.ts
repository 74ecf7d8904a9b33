// Assigns each source's rows to rows of the merged study, and stores each transcript once.
import { group } from "d3-array";
import { getScoreColumn } from "../../study/columns";
import { getNumberedFilePath } from "../../study/manifest";
import type { StudyReader } from "../../study/reader";
import { type Study, loadChecksums, readVerifiedFile } from "../../study/study";
import type { StudyWriter } from "../../study/writer";
import { formatCount, formatPlural, formatTrajectoryCount } from "../../util/format";
import {
  type IdentifiedRun,
  deriveId,
  formatEqualRecordsNote,
  isFailure,
  isIdReused,
  isWithdrawn,
  rankOutcome,
} from "../identity";
import { isInspectLog } from "../import-state";
import type { GetPathFactors } from "../path-factors";
import type { FindStoredId } from "../run-index";
import { validateTrajectoryCount } from "../study-limits";
import { EarlierTables, isTableLog, listStoredTables } from "../tables/repeated-rows";
import { isSameTablePath } from "../tables/rules";
import { formatOverlapQuestion } from "../tables/try-rows";
import {
  type RowOrigin,
  findEqualRows,
  rejectCopiedRows,
  getOriginValue,
  matchRowsByKey,
  matchRowsOfSameFiles,
} from "./content-rows";
import type { MergeSource, MappedMergeSource } from "./source";

type RunQuery = NonNullable<Parameters<FindStoredId>[1]>;

export class MergedRows {
  readonly ids: string[] = [];
  /** Numbered as in the merged study. */
  readonly shards: (number | null)[] = [];
  readonly sources: MappedMergeSource[] = [];
  /** Rows that the merged study omits: a failed attempt, or a run that the corrected logs no longer have. */
  readonly discardedRows = new Set<number>();
  /** Transcripts that the collector wrote for runs that turned out to be stored already. */
  readonly redundantTranscripts: { shard: number; id: string }[] = [];
  readonly notes: string[] = [];
  private readonly origins: RowOrigin[] = [];
  private readonly rowById = new Map<string, number>();
  private readonly rowByAlias = new Map<string | null | undefined, number>();
  private readonly earlierTables: EarlierTables;
  /** The logs of conversations, whose identifiers any harness may have chosen. */
  private readonly conversationLogs = new Set<unknown>();

  constructor(
    private readonly writer: StudyWriter,
    private readonly getPathFactors: GetPathFactors,
    private readonly deduplicate?: boolean,
  ) {
    this.earlierTables = new EarlierTables(getPathFactors);
  }

  readonly findStoredId: FindStoredId = async (id, run) => {
    const row = this.findRow(id, run?.alias);
    if (row === undefined) return undefined;
    const relation = run ? await this.compareRuns(row, run, async () => run.fingerprint) : "other";
    if (relation === "other") return "taken";
    return { id: this.ids[row], isStored: relation === "same" && this.shards[row] !== null };
  };

  /** The collector has already written the transcripts. */
  async addLogs(source: MergeSource): Promise<void> {
    const { targetRows } = await this.assignRows(source);
    const [ids, shards] = [source.imported.table.get("id") as string[], source.imported.table.get("shard")!];
    for (const [rowIndex, row] of targetRows.entries()) {
      const [id, shard] = [ids[rowIndex], shards[rowIndex] as number | null];
      if (shard === null) continue;
      if (this.ids[row] === id) this.shards[row] ??= shard;
      else {
        this.redundantTranscripts.push({ shard, id });
        // The study withheld this run's text, and the transcript must be stored under the study's id.
        this.shards[row] ??= await this.writer.addTranscript(
          this.ids[row],
          await this.writer.readTranscript(shard, id),
        );
      }
    }
  }

  /** Checks every file of the study, including the shards that it does not need. */
  async addStudy(
    source: MergeSource,
    study: Study,
    reader: StudyReader,
    onProgress: (fraction: number) => void,
  ): Promise<void> {
    const { targetRows } = await this.assignRows(source);
    const ids = source.imported.table.get("id")!;
    const shards = source.imported.table.get("shard") as (number | null)[];
    const rowsByPath = group(
      [...shards.keys()].filter((rowIndex) => shards[rowIndex] !== null),
      (rowIndex) => getNumberedFilePath("transcripts", shards[rowIndex]!),
    );
    const paths = [...new Set([...rowsByPath.keys(), ...Object.keys(await loadChecksums(study))])];
    for (const [pathIndex, path] of paths.entries()) {
      const bytes = await readVerifiedFile(study, path);
      const rowIndexes = rowsByPath.get(path) ?? [];
      const missingRows = rowIndexes.filter((rowIndex) => this.shards[targetRows[rowIndex]] === null);
      const isCopyable =
        missingRows.length > 0 &&
        missingRows.length === rowIndexes.length &&
        rowIndexes.every((rowIndex) => this.ids[targetRows[rowIndex]] === ids[rowIndex]);
      const copiedShard = isCopyable ? await this.writer.addShard(bytes) : undefined;
      for (const rowIndex of missingRows) {
        const row = targetRows[rowIndex];
        this.shards[row] =
          copiedShard ?? (await this.writer.addTranscript(this.ids[row], await reader.readTranscript(rowIndex)));
      }
      onProgress(pathIndex / paths.length);
    }
  }

  private findRow(id: string, alias: string | null | undefined): number | undefined {
    const aliasRow = this.rowByAlias.get(alias);
    // A transcript is stored under its own id, so it cannot be supplied for a row that has another.
    return this.rowById.get(id) ?? (aliasRow !== undefined && this.shards[aliasRow] !== null ? aliasRow : undefined);
  }

  /** Whether `run`, which has the global identifier of merged row `row`, is that run, its retry or another run. */
  private async compareRuns(
    row: number,
    run: Omit<RunQuery, "fingerprint">,
    readFingerprint: () => Promise<IdentifiedRun["fingerprint"]>,
    isFromStudy = false,
  ): Promise<"same" | "retry" | "other"> {
    const origin = this.origins[row];
    const stored = this.describeRun(origin);
    if (isIdReused({ ...stored, fingerprint: null }, { ...run, fingerprint: null })) return "other";
    // A log that is read again may have been corrected, or the study may have a status from a joined table.
    const isReread = !isFromStudy && isSameTablePath(stored.log, run.log);
    const mayBeRetry = isFailure(stored) && rankOutcome(run) > rankOutcome(stored) && !isWithdrawn(run);
    if (!mayBeRetry && (isReread || !this.conversationLogs.has(stored.log))) return "same";

    const [storedText, text] = [await origin.source.readFingerprint(origin.rowIndex), await readFingerprint()];
    if (isIdReused({ ...stored, fingerprint: storedText }, { ...run, fingerprint: text })) return "other";
    if (!mayBeRetry || !storedText || !text) return "same";
    const isScored = origin.source.imported.metrics.some(
      ({ name }) => getOriginValue(origin, getScoreColumn(name)) !== null,
    );
    return storedText.text !== text.text || !isScored ? "retry" : "same";
  }

  private describeRun(origin: RowOrigin): Omit<RunQuery, "fingerprint"> {
    const { source, rowIndex } = origin;
    const log = String(getOriginValue(origin, "log"));
    const derivedModel = source.finished
      ? source.finished.table.get("model")![rowIndex]
      : this.getPathFactors(log).values.get("model");
    return {
      log,
      alias: source.state.aliases[rowIndex],
      model: getOriginValue(origin, "model") ?? derivedModel ?? null,
      status: getOriginValue(origin, "status"),
      status_reason: getOriginValue(origin, "status_reason"),
    };
  }

  /** Maps row indexes of `source` to the merged rows that evidence other than a global identifier gives. */
  private async matchContentRows(source: MergeSource): Promise<Map<number, number>> {
    if (this.ids.length === 0) return new Map();
    const { table } = source.imported;
    const matches = matchRowsOfSameFiles(source, this.origins, this.rowById);
    const usedRows = new Set(matches.values());
    const addMatch = (rowIndex: number, row: number): void => {
      if (matches.has(rowIndex) || usedRows.has(row)) return;
      matches.set(rowIndex, row);
      usedRows.add(row);
    };
    const conversationRows = [...table.get("shard")!.entries()].flatMap(([rowIndex, shard]) =>
      shard !== null && source.getContentId(rowIndex) && !matches.has(rowIndex) ? rowIndex : [],
    );
    for (const [rowIndex, row] of await matchRowsByKey(source, conversationRows, this.origins, this.getPathFactors))
      addMatch(rowIndex, row);
    const { deduplicate } = this;
    const unmatchedRows = conversationRows.filter((rowIndex) => !matches.has(rowIndex));
    const merged = { origins: this.origins, rowById: this.rowById, usedRows };
    const equalRows = findEqualRows(source, unmatchedRows, merged, this.getPathFactors);
    if (deduplicate) for (const [rowIndex, row] of equalRows) addMatch(rowIndex, row);
    if (deduplicate === undefined && equalRows.size > 0) {
      await rejectCopiedRows(source, unmatchedRows, equalRows, this.origins);
      this.notes.push(`${source.name}: ${formatEqualRecordsNote(equalRows.size)}`);
    }

    const ids = table.get("id") as string[];
    for (const runTable of listStoredTables(table, source.provenance.logs)) {
      const { existingIds, equalCount, conflict } = this.earlierTables.findRepeatedRows({ ...runTable, deduplicate });
      for (const [rowIndex, id] of existingIds) addMatch(rowIndex, this.rowById.get(id)!);
      const isMatched = (rowIndex: number): boolean =>
        matches.has(rowIndex) || (!source.getContentId(rowIndex) && this.rowById.has(ids[rowIndex]));
      if (equalCount === 0 || deduplicate !== undefined || runTable.rows.every(isMatched)) continue;
      // Rows that their ids matched are no open question, as in two saved sets of one study.
      if (conflict?.kind === "overlap" && !runTable.rows.some(isMatched))
        throw new Error(`${runTable.path}: ${formatOverlapQuestion(conflict)}`);
      this.notes.push(
        `${formatTrajectoryCount(equalCount)} from ${source.name} equal earlier table rows, and count as further runs; ` +
          "if they are the same runs, set up `deduplicate: true`",
      );
    }
    return matches;
  }

  private async assignRows(source: MergeSource): Promise<MappedMergeSource> {
    const firstNewRow = this.ids.length;
    const matches = await this.matchContentRows(source);
    const ids = source.imported.table.get("id") as string[];
    const sourceIds = new Set(ids);
    const targetRows: number[] = [];
    let retryCount = 0;
    for (const [rowIndex, ownId] of ids.entries()) {
      const origin = { source, rowIndex };
      let row = matches.get(rowIndex);
      for (let occurrence = 0; row === undefined; occurrence++) {
        const id = occurrence === 0 ? ownId : deriveId(source.getContentId(rowIndex) ?? ownId, occurrence);
        const storedRow = this.findRow(id, occurrence === 0 ? source.state.aliases[rowIndex] : null);
        if (storedRow === undefined) {
          if (occurrence === 0 || !sourceIds.has(id)) row = this.addRow(id, origin);
          continue;
        }
        if (storedRow >= firstNewRow || source.getContentId(rowIndex)) continue;
        const readFingerprint = (): ReturnType<MergeSource["readFingerprint"]> => source.readFingerprint(rowIndex);
        const relation = await this.compareRuns(
          storedRow,
          this.describeRun(origin),
          readFingerprint,
          !!source.finished,
        );
        if (relation === "other") continue;
        row = storedRow;
        if (relation === "same" || source.isCopyOfLogs) break;
        this.discardedRows.add(storedRow);
        retryCount++;
        row = this.addRow(id, origin);
      }
      if (source.state.aliases[rowIndex]) this.rowByAlias.set(source.state.aliases[rowIndex], row);
      targetRows.push(row);
    }
    validateTrajectoryCount(this.ids.length);
    if (retryCount > 0)
      this.notes.push(`${formatPlural(retryCount, "failed run")} replaced by the retry in ${source.name}`);

    const mapped = { ...source, targetRows, firstNewRow };
    if (source.isCopyOfLogs) this.discardOutdatedRows(mapped);
    const mergedIds = targetRows.map((row) => this.ids[row]);
    const tableWithMergedIds = new Map(source.imported.table).set("id", mergedIds);
    for (const runTable of listStoredTables(tableWithMergedIds, source.provenance.logs))
      this.earlierTables.add(runTable);
    for (const log of source.provenance.logs)
      if (!isInspectLog(log) && !isTableLog(log)) this.conversationLogs.add(log.path);
    this.sources.push(mapped);
    return mapped;
  }

  private addRow(id: string, origin: RowOrigin): number {
    this.rowById.set(id, this.ids.length);
    this.origins.push(origin);
    this.shards.push(null);
    return this.ids.push(id) - 1;
  }

  /** A study below the log directory that shares runs with the logs is a copy, which they may have corrected since. */
  private discardOutdatedRows({ name, imported, targetRows, firstNewRow }: MappedMergeSource): void {
    const logSource = this.sources.find(({ finished }) => !finished);
    const logRows = new Set(logSource?.targetRows);
    const sharedCount = targetRows.filter((row) => logRows.has(row)).length;
    if (sharedCount === 0) return;
    const logs = imported.table.get("log")!;
    const ownRowsByLog = group(
      [...targetRows.keys()].filter((rowIndex) => targetRows[rowIndex] >= firstNewRow),
      (rowIndex) => String(logs[rowIndex]),
    );
    const outdatedRows = [...ownRowsByLog].flatMap(([log, rowIndexes]) =>
      logSource!.provenance.logs.some(({ path }) => isSameTablePath(path, log)) ? rowIndexes : [],
    );
    for (const rowIndex of outdatedRows) this.discardedRows.add(targetRows[rowIndex]);
    const addedCount = targetRows.length - sharedCount - outdatedRows.length;
    this.notes.push(
      `the study in ${name} shares ${formatTrajectoryCount(sharedCount)} with the logs and adds ${formatCount(addedCount)}; ` +
        "the logs take precedence" +
        (outdatedRows.length > 0
          ? `, so ${formatCount(outdatedRows.length)} that its logs no longer hold are omitted`
          : ""),
    );
  }
}
