// Assigns ids to the records of one import, and links the records of one run.
import { group } from "d3-array";
import type { Judgment } from "../study/transcript";
import { computeCrc32 } from "../util/digests";
import {
  type Fingerprint,
  type IdentifiedRun,
  deriveId,
  isFailure,
  isIdReused,
  matchContentRecords,
  rankOutcome,
} from "./identity";
import type { GetPathFactors } from "./path-factors";
import type { ImportRow } from "./row";
import type { IdentityEvidence, ImportedField } from "./trajectory";

export interface LogRunRecord {
  row: ImportRow;
  /** The id that the reader gave. `row.id` differs if another run has this one. */
  statedId: string;
  identity: IdentityEvidence;
  fingerprint: Fingerprint | null;
  /** Empty unless the record's transcript may give way to another's. */
  judgments: Judgment[];
  /** Another record of the same run, which the study keeps instead. */
  replacement?: LogRunRecord;
}

/**
 * Looks up `id` in the studies that the logs are added to. Gives "taken" if another run has it, which is always so
 * without `run`. `isStored` means that the run's transcript need not be written.
 */
export type FindStoredId = (
  id: string,
  run?: IdentifiedRun & { alias: string | null; log: string },
) => Promise<{ id: string; isStored: boolean } | "taken" | undefined>;

export function getRetainedRecord(record: LogRunRecord): LogRunRecord {
  return record.replacement ? getRetainedRecord(record.replacement) : record;
}

/** Whether a retry replaced `record`, whose scores then do not describe the run. */
export function isFailedAttempt(record: LogRunRecord): boolean {
  return isFailure(record.row) && rankOutcome(record.row) < rankOutcome(getRetainedRecord(record).row);
}

export class RunIndex {
  /** In read order. */
  readonly records: LogRunRecord[] = [];
  runCount = 0;
  /** The first record of each run, by its global identifier or else by its assigned id. */
  private readonly runsByStatedId = new Map<string, LogRunRecord[]>();
  private readonly runByAlias = new Map<string | null, LogRunRecord>();
  private readonly usedIds = new Set<string>();
  private readonly occurrenceCounts = new Map<string, number>();

  constructor(
    private readonly getPathFactors: GetPathFactors,
    private readonly findStoredId?: FindStoredId,
  ) {}

  /** Sets `record.row.id`. Returns whether another record already supplies the transcript. */
  async add(record: LogRunRecord): Promise<boolean> {
    const { row, statedId } = record;
    this.records.push(record);
    const isGlobal = record.identity.scope === "global";
    const run = { ...this.describeRun(record), alias: row.alias, log: row.log as string };
    const candidates = (isGlobal && this.runsByStatedId.get(statedId)) || [];
    const earlier =
      candidates.map(getRetainedRecord).find((other) => !isIdReused(this.describeRun(other), run)) ??
      this.runByAlias.get(row.alias);
    if (earlier) {
      const retained = getRetainedRecord(earlier);
      setId(record, retained.row.id as string);
      if (!isBetterRecord(record, retained)) {
        record.replacement = retained;
        return true;
      }
      retained.replacement = record;
      const stored = await this.findStoredId?.(row.id as string, run);
      return typeof stored === "object" && stored.isStored;
    }

    this.runCount++;
    if (isGlobal) this.runsByStatedId.set(statedId, [...candidates, record]);
    if (row.alias) this.runByAlias.set(row.alias, record);
    // A study can have the run under any id that derives from its global identifier.
    const firstGlobalOccurrence = this.findStoredId ? 0 : candidates.length;
    const firstOccurrence = isGlobal ? firstGlobalOccurrence : (this.occurrenceCounts.get(statedId) ?? 0);
    for (let occurrence = firstOccurrence; ; occurrence++) {
      const id = deriveId(statedId, occurrence);
      if (!isGlobal) this.occurrenceCounts.set(statedId, occurrence + 1);
      // An export states the id that its run's content gave.
      const exported = isGlobal ? undefined : this.runsByStatedId.get(id)?.[0];
      if (exported?.identity.scope === "global") {
        record.replacement = exported;
        return true;
      }
      const stored = this.usedIds.has(id) ? "taken" : await this.findStoredId?.(id, isGlobal ? run : undefined);
      if (stored === "taken") continue;
      if (!isGlobal) this.runsByStatedId.set(id, [record]);
      setId(record, stored?.id ?? id);
      this.usedIds.add(row.id as string);
      return stored?.isStored ?? false;
    }
  }

  /** Call after the last `add`: whether a key identifies a run depends on every record that has it. */
  async matchContentRecords(getFields: (index: number) => ImportedField[]): Promise<void> {
    // Only `add` uses these, and they take about 200 bytes a record.
    for (const index of [this.runsByStatedId, this.runByAlias, this.usedIds, this.occurrenceCounts]) index.clear();
    const contentRecords = this.listMatchableRecords().map((record) => ({
      record,
      file: record.row.log as string,
      key: this.getContentKey(record),
      isKeyComplete: hasCompleteKey(record),
      judge: record.row.judge,
      getFields: () => new Map(getFields(record.row.index).map(({ key, value }) => [key, value])),
      getFingerprint: async () => record.fingerprint,
    }));
    for (const [{ record }, earlier] of await matchContentRecords(contentRecords)) {
      const retained = getRetainedRecord(earlier.record);
      if (isBetterRecord(record, retained)) retained.replacement = record;
      else record.replacement = retained;
    }
  }

  /** Links each record to an equal one in an earlier file, one to one. Call after `matchContentRecords`. */
  matchEqualRecords(): void {
    const records = this.records.filter(({ identity, replacement }) => identity.scope !== "global" && !replacement);
    const getKey = ({ statedId, row }: LogRunRecord): string => statedId + this.getPathFactors(row.log as string).key;
    for (const recordsByPath of group(records, getKey, ({ row }) => row.log).values()) {
      const runs: LogRunRecord[] = [];
      for (const fileRecords of recordsByPath.values()) {
        for (const [index, record] of fileRecords.entries()) {
          if (index < runs.length) record.replacement = runs[index];
          else runs.push(record);
        }
      }
    }
  }

  /** Omits the records that `matchContentRecords` would skip, which in a large import are nearly all. */
  private listMatchableRecords(): LogRunRecord[] {
    const records = this.records.filter(({ identity }) => identity.scope !== "global");
    const hasSeveral = (name: "log" | "judge"): boolean =>
      records.some(({ row }) => row[name] !== records[0].row[name]);
    if (!hasSeveral("log")) return [];
    const comparable = hasSeveral("judge") ? records : records.filter(hasCompleteKey);
    const checksums = comparable.map((record) => computeCrc32(this.getContentKey(record)));
    const isRepeated = new Map<number, boolean>();
    for (const checksum of checksums) isRepeated.set(checksum, isRepeated.has(checksum));
    return comparable.filter((_, index) => isRepeated.get(checksums[index]));
  }

  private getContentKey({ row, identity }: LogRunRecord): string {
    const ownId = identity.scope === "local" ? identity.key : null;
    const pathKey = this.getPathFactors(row.log as string).key;
    return JSON.stringify([ownId, row.task, row.scenario, row.sample, row.epoch, row.model, pathKey]);
  }

  private describeRun({ row, fingerprint }: LogRunRecord): IdentifiedRun {
    const model = row.model ?? this.getPathFactors(row.log as string).values.get("model") ?? null;
    return { model, status: row.status, status_reason: row.status_reason, fingerprint };
  }
}

function hasCompleteKey({ row, identity }: LogRunRecord): boolean {
  return identity.scope === "local" || (row.scenario !== null && row.epoch !== null);
}

function setId({ row, statedId }: LogRunRecord, id: string): void {
  // A run that has a derived id is no retry of the run that has the stated one.
  if (row.retryKey === statedId) row.retryKey = id;
  row.id = id;
}

/** On a tie, the earlier record is kept. */
function isBetterRecord(later: LogRunRecord, earlier: LogRunRecord): boolean {
  const countReplies = ({ fingerprint }: LogRunRecord): number => fingerprint?.replyCount ?? -1;
  // Two formats of one run, matched by alias, can differ in length.
  const isLonger = later.statedId === earlier.statedId && countReplies(later) > countReplies(earlier);
  return (rankOutcome(later.row) - rankOutcome(earlier.row) || Number(isLonger)) > 0;
}
