// Counts what a `sources` entry skipped or did not find, so that nothing is left out unreported.
import { sum } from "d3-array";
import type { ImportDiagnostic } from "../../study/manifest";
import type { SourceRule } from "../../study/source-schema";
import { formatCount, formatPlural } from "../../util/format";
import { sanitizeError } from "../fields";

interface Occurrences {
  count: number;
  firstLocation: string;
}

/** The use of one keyed attachment's entries. */
interface EntryUsage {
  useCount: number;
  usedKeys: Set<string>;
  /** By the side file's path. */
  entryCounts: Map<string, number>;
}

export class RuleStatistics {
  private runCount = 0;
  /** By the rule's key, as in "where" or "attach.verdict". */
  private readonly missing = new Map<string, Occurrences>();
  private droppedItemCount = 0;
  private readonly filledColumns = new Set<string>();
  private readonly entryUsage = new Map<string, EntryUsage>();
  /** The first message for each side file. */
  private readonly invalidLines = new Map<string, string>();

  constructor(
    private readonly rule: SourceRule,
    private readonly ruleKey: string,
  ) {}

  addRun(isSelected: boolean, location: string): void {
    this.runCount++;
    if (!isSelected) this.addMissing("where", location);
  }

  addMessages(messageCount: number, droppedItemCount: number, location: string): void {
    this.droppedItemCount += droppedItemCount;
    if (messageCount === 0) this.addMissing("messages", location);
  }

  addMissingAttachment(name: string, location: string): void {
    this.addMissing(`attach.${name}`, location);
  }

  /** `entryCount` is the number of entries in the side file at `path`. */
  addEntryUse(name: string, path: string, key: string, entryCount: number): void {
    const usage = this.entryUsage.get(name) ?? { useCount: 0, usedKeys: new Set(), entryCounts: new Map() };
    usage.useCount++;
    usage.usedKeys.add(`${path} ${key}`);
    usage.entryCounts.set(path, entryCount);
    this.entryUsage.set(name, usage);
  }

  addColumnValue(name: string): void {
    this.filledColumns.add(name);
  }

  addInvalidLine(path: string, message: string): void {
    if (!this.invalidLines.has(path)) this.invalidLines.set(path, sanitizeError(message));
  }

  listNotices(isSample: boolean): ImportDiagnostic[] {
    const { rule, ruleKey, runCount } = this;
    const notices = [...this.invalidLines].map(([file, text]): ImportDiagnostic => ({ level: "damaged", file, text }));
    const addNotice = (key: string, text: string, level: ImportDiagnostic["level"] = "note"): void =>
      void notices.push({ level, file: null, text: `${ruleKey}.${key} ${text}` });

    for (const [key, { count, firstLocation }] of this.missing) {
      const runs = `${formatCount(count)} of ${formatPlural(runCount, "run")}, such as ${firstLocation}`;
      if (key === "where") addNotice(key, `skipped ${runs}`);
      else if (key === "messages") addNotice(key, `gave no message for ${runs}; their status is error`, "damaged");
      else addNotice(key, `is missing for ${runs}`);
    }
    if (this.droppedItemCount > 0)
      addNotice("messages", `excluded ${formatPlural(this.droppedItemCount, "item")} for which it gave null or false`);
    for (const [name, { useCount, usedKeys, entryCounts }] of this.entryUsage) {
      const [sharedCount, unusedCount] = [useCount - usedKeys.size, sum(entryCounts.values()) - usedKeys.size];
      if (sharedCount > 0)
        addNotice(`attach.${name}`, `gave ${formatPlural(sharedCount, "run")} an entry that another run has too`);
      if (unusedCount > 0 && !isSample)
        addNotice(`attach.${name}`, `has ${formatPlural(unusedCount, "entry", "entries")} for no mapped run`);
    }
    const hasSelectedRun = runCount > (this.missing.get("where")?.count ?? 0);
    for (const [name, expression] of Object.entries(hasSelectedRun ? (rule.columns ?? {}) : {})) {
      if (this.filledColumns.has(name)) continue;
      const hint = /\b(run|root|path|attached)\b/.test(expression) ? "" : `; a record's field is run.${expression}`;
      addNotice(`columns.${name}`, `gave no value for any run${hint}`);
    }
    return notices;
  }

  private addMissing(key: string, location: string): void {
    const { count = 0, firstLocation = location } = this.missing.get(key) ?? {};
    this.missing.set(key, { count: count + 1, firstLocation });
  }
}
