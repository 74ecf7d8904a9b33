// The allow-list: what the table publishes about a withheld run. Everything else is a placeholder or null.
import { UNPOOLED_FACTORS } from "../query/pooling";
import { type Table, type Value, findFactor, isCoreColumn, getScoreColumn } from "../study/columns";
import { describeFactor } from "../study/factors";
import { type Manifest, WITHHELD_COLUMN } from "../study/manifest";
import type { Placeholders } from "./placeholders";
import type { FieldReferences } from "./config-references";

/** Gramscope computes these, so they hold no text from a log. */
const COMPUTED_COLUMNS = ["id", "epoch", "status", "organism", "simulated", "reasoning_kind", "messages", "replies"];
/** Rates are reported by these. */
const LABEL_COLUMNS = ["scenario", "scenario_version", "model", "served_model", "auditor", ...UNPOOLED_FACTORS];
/** An integer of six or more digits can be a PIN or an account number. A multiple of 1,000 is a setting. */
const IDENTIFIER_NUMBER = /^-?\d{6,}(?<!000)$/;

export interface RedactionContext {
  manifest: Manifest;
  isWithheld: boolean[];
  references: FieldReferences;
  /** The published name of each metric. */
  metricNames: Map<string, string>;
  placeholders: Placeholders;
  quotesSeed(text: string): boolean;
}

export interface RedactedTable {
  table: Table;
  /** For the author to review: the values that withheld runs keep, in each column that is not computed or a score. */
  publishedValues: Map<string, Value[]>;
  /** The number of columns that only withheld runs have. */
  omittedColumnCount: number;
  /** The published columns in which a withheld run's value became null, which changes filters and groups on them. */
  erasedColumns: string[];
}

export function isAllowListed(manifest: Manifest, columnName: string): boolean {
  const factor = findFactor(manifest, columnName);
  // A SQL expression can copy any text of a run.
  if (factor?.definition && factor.type === "text") return false;
  return (
    COMPUTED_COLUMNS.includes(columnName) ||
    LABEL_COLUMNS.includes(columnName) ||
    Boolean(factor?.derived) ||
    Boolean(manifest.setup.design?.includes(columnName)) ||
    manifest.metrics.some(({ name }) => columnName === getScoreColumn(name) || columnName === `judge_${name}`)
  );
}

export function redactTable(source: Table, redaction: RedactionContext): RedactedTable {
  const { manifest, isWithheld, references, metricNames } = redaction;
  const columnNames = new Map(
    [...metricNames].flatMap(([name, publishedName]) => [
      [getScoreColumn(name), getScoreColumn(publishedName)],
      [`judge_${name}`, `judge_${publishedName}`],
    ]),
  );
  const result: RedactedTable = {
    table: new Map(),
    publishedValues: new Map(),
    omittedColumnCount: 0,
    erasedColumns: [],
  };
  for (const [name, values] of source) {
    if (name === WITHHELD_COLUMN || name.startsWith("imported_")) continue;
    const openValues = values.filter((_, rowIndex) => !isWithheld[rowIndex]);
    // The name of a column is a metadata key, which is withheld like its values.
    const isNamePublic =
      openValues.some((value) => value !== null) || isCoreColumn(name) || references.valuesByField.has(name);
    if (!isNamePublic && !isAllowListed(manifest, name)) {
      result.omittedColumnCount++;
      continue;
    }
    const redactValue = createValueRedactor(name, openValues, redaction);
    const redactedValues = new Map<Value, Value>([[null, null]]);
    const column = values.map((value, rowIndex) => {
      if (!isWithheld[rowIndex]) return value;
      if (!redactedValues.has(value)) redactedValues.set(value, redactValue(value!));
      return redactedValues.get(value)!;
    });
    const publishedName = columnNames.get(name) ?? name;
    result.table.set(publishedName, column);

    const isScore = !findFactor(manifest, name);
    const hasErasedValue = [...redactedValues].some(([value, redacted]) => value !== null && redacted === null);
    // `shard` locates the transcript, whose absence the `withheld` column already reports.
    if (hasErasedValue && name !== "shard") result.erasedColumns.push(publishedName);
    const retainedValues = [...redactedValues]
      .filter(([value, redacted]) => value !== null && value === redacted && !(isScore && typeof value === "number"))
      .map(([value]) => value);
    if (retainedValues.length > 0 && !COMPUTED_COLUMNS.includes(name))
      result.publishedValues.set(publishedName, retainedValues);
  }
  result.table.set(WITHHELD_COLUMN, isWithheld);
  return result;
}

function createValueRedactor(
  name: string,
  openValues: Value[],
  { manifest, references, placeholders, quotesSeed }: RedactionContext,
): (value: NonNullable<Value>) => Value {
  if (name === "shard") return () => null;
  if (COMPUTED_COLUMNS.includes(name)) return (value) => value;
  const referencedValues = references.valuesByField.get(name.replace(/^score_/, ""));
  const isAllowed = isAllowListed(manifest, name);
  const factor = findFactor(manifest, name);
  // Identifiers, measurements and free text form no groups.
  const isGrouping = isAllowed || factor!.facet || factor!.distinct === 1;
  const publicValues = new Set(openValues);
  const isDesignFactor = factor?.facet && describeFactor(name, openValues, false).facet;
  return (value) => {
    if (isGrouping && publicValues.has(value)) return value;
    // A numeric or boolean column cannot hold a placeholder.
    if (typeof value !== "string") {
      const isFactorLevel = isDesignFactor && !IDENTIFIER_NUMBER.test(String(value));
      // Erasing a boolean hides nothing when the other value is published.
      const isInferable = isGrouping && typeof value === "boolean" && publicValues.has(!value);
      return isAllowed || referencedValues || isFactorLevel || isInferable ? value : null;
    }
    if (referencedValues?.has(value.toLowerCase())) return value;
    if (isAllowed && !isProse(value) && !quotesSeed(value)) return value;
    return isGrouping || referencedValues ? placeholders.get(name, value) : null;
  };
}

/** A sample id or a category can be a whole sentence. */
function isProse(text: string): boolean {
  return text.length > 100 || text.split(/\s+/).length > 5;
}
