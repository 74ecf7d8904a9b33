import type { Value } from "../../study/columns";
import { MAX_NESTING_DEPTH, createNestingDepthError } from "../../util/limits";
import { isRecord } from "../../util/json";
import { stripCompressionSuffix } from "../compression";
import { type SourceTable, validateTableSize, countKnownColumns } from "./source-table";

/** Builds a table from records whose keys may differ. Nested keys are joined by "_". */
export class RecordTableBuilder {
  private readonly columns = new Map<string, Value[]>();
  private readonly lineNumbers: number[] = [];
  private failure: unknown;

  constructor(private readonly path: string) {}

  /** Errors are deferred to `toSourceTable`, since the records may not be a table. */
  add(record: Record<string, unknown>, location: string): void {
    if (this.failure) return;
    try {
      this.addFields(record, "", 0);
      validateTableSize(this.lineNumbers.push(Number(/\d+/.exec(location) ?? 1)), this.columns.size);
    } catch (error) {
      this.failure = error;
    }
  }

  /** Distinguishes results from other JSON objects, such as settings and listings. */
  isResultsTable(): boolean {
    const knownColumnCount = countKnownColumns([...this.columns.keys()]);
    return /\.(jsonl|ndjson)$/i.test(stripCompressionSuffix(this.path))
      ? knownColumnCount >= 1
      : knownColumnCount >= 2 && this.lineNumbers.length > 1;
  }

  toSourceTable(): SourceTable {
    if (this.failure) throw this.failure;
    const { path, lineNumbers } = this;
    const columns = [...this.columns.values()].map((values) => lineNumbers.map((_, row) => values[row] ?? null));
    return { path, columnNames: [...this.columns.keys()], columns, lineNumbers };
  }

  private addFields(record: Record<string, unknown>, prefix: string, depth: number): void {
    if (depth > MAX_NESTING_DEPTH) throw createNestingDepthError();
    for (const [key, value] of Object.entries(record)) {
      const columnName = prefix + key;
      const isScore = prefix === "score_" && isRecord(value) && "value" in value;
      if (isRecord(value) && !isScore) {
        this.addFields(
          value,
          columnName === "scores" ? "score_" : columnName === "metadata" ? "" : `${columnName}_`,
          depth + 1,
        );
        continue;
      }
      if (!this.columns.has(columnName)) validateTableSize(0, this.columns.set(columnName, []).size);
      this.columns.get(columnName)![this.lineNumbers.length] ??= toCellValue(isScore ? value.value : value);
    }
  }
}

export function toCellValue(value: unknown): Value {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value === "number") return Number.isFinite(value) ? value : null;
  if (value instanceof Date) return value.toJSON();
  if (typeof value !== "object" || value === null) return (value ?? null) as Value;
  return JSON.stringify(value, (_, fieldValue) =>
    typeof fieldValue === "bigint" ? toCellValue(fieldValue) : fieldValue,
  );
}
