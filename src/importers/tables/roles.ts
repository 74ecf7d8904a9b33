// Assigns each column a role: from the table's rule, or else inferred from its heading and cells.
import { isCoreColumn, isIntegerColumn } from "../../study/columns";
import { QUALIFICATIONS_COLUMN } from "../../study/qualification-schema";
import type { TableRule } from "../../study/config-schema";
import { toColumnName } from "../../util/format";
import { CORE_COLUMN_ALIASES, parseMetricName, normalizeColumnName } from "../column-aliases";
import { FAILURE_TEXT_PATTERN } from "../score-values";
import { hasOnlyNumericValues, isNestedScoreCell, listTextValues } from "./cells";
import { detectCounts } from "./count-detection";
import { assignCountRoles } from "./count-roles";
import { isNonScoreHeading, isOutcomeHeading } from "./headings";
import { type TableColumn, findColumn } from "./table-column";
import { METRIC_COLUMN_NAMES, VALUE_COLUMN_NAMES, isRowIndexColumn } from "./source-table";
import type { AddNote } from "../notes";

/** What Inspect's `samples_df` adds that is neither a factor nor a score. Its `target` is the expected answer. */
const SAMPLES_DF_IGNORED = ["eval_id", "input", "choices", "target", "model_usage", "messages"];

/** Sets each column's `role`. Calls `addNote` for a role inferred from more than a known heading. */
export function assignColumnRoles(columns: TableColumn[], rule: TableRule, addNote: AddNote): void {
  const listUnassigned = (): TableColumn[] => columns.filter(({ role }) => !role);
  const hasRole = (role: string): boolean => columns.some((column) => column.role === role);
  const findUnassigned = (names: string[], predicate = (_: TableColumn): boolean => true): TableColumn | undefined =>
    names.map((name) => listUnassigned().find((column) => column.name === name && predicate(column))).find(Boolean);
  const assignRole = (role: string, column: TableColumn | undefined): void =>
    void (column && !hasRole(role) && (column.role = role));
  const isTextColumn = ({ distinct }: TableColumn): boolean => !hasOnlyNumericValues(distinct);

  for (const [heading, role] of Object.entries(rule.columns ?? {})) {
    const column = findColumn(columns, heading);
    column.role =
      role === "score"
        ? `score_${parseMetricName(column.name) ?? column.name}`
        : role === "factor"
          ? toFactorRole(column)
          : toColumnName(role);
  }
  const isSamplesDf = ["sample_id", "eval_id", "id"].every((name) => findUnassigned([name]));
  if (isSamplesDf) {
    assignRole("id", findUnassigned(["sample_id"]));
    assignRole("scenario", findUnassigned(["id"]));
    for (const column of listUnassigned()) {
      const unprefixedName = column.name.replace(/^metadata_/, "");
      if (!columns.some(({ name }) => name === unprefixedName)) column.name = unprefixedName;
    }
  }
  for (const column of listUnassigned()) {
    const isIndex =
      isRowIndexColumn(column.heading) &&
      (hasOnlyNumericValues(column.distinct) || column.distinct.every((cell) => cell === null));
    if (
      isIndex ||
      ["shard", QUALIFICATIONS_COLUMN].includes(column.name) ||
      (isSamplesDf && SAMPLES_DF_IGNORED.includes(column.name))
    )
      column.role = "ignore";
  }

  for (const [role, names] of Object.entries(CORE_COLUMN_ALIASES)) {
    assignRole(
      role,
      findUnassigned(names, (column) => !isIntegerColumn(role) || column.name === "epoch" || !isTextColumn(column)),
    );
  }
  // Petri's column names.
  for (const [role, name] of [
    ["scenario", "seed"],
    ["model", "target"],
  ]) {
    const column = hasRole(role) ? undefined : findUnassigned([name], isTextColumn);
    assignRole(role, column);
    if (column) addNote(`the column "${column.heading}" is read as the ${role}`);
  }

  const detection = detectCounts(columns, rule);
  if (detection) assignCountRoles(columns, detection, addNote);
  // A frequency table has ordinary scores. Any other table of counts has only its events.
  const hasEvents = columns.some(({ countRole }) => countRole === "events" || countRole === "rates");
  if (hasEvents) for (const column of listUnassigned()) column.role = toFactorRole(column);
  else {
    if (hasRole("value") || findUnassigned(VALUE_COLUMN_NAMES))
      assignRole("metric", findUnassigned(METRIC_COLUMN_NAMES, isMetricNameColumn));
    if (hasRole("metric")) assignRole("value", findUnassigned(VALUE_COLUMN_NAMES));
    if (hasRole("metric") !== hasRole("value"))
      throw new Error('a long table needs both a "metric" and a "value" column');
  }

  assignRole(
    "score_scores",
    findUnassigned(["scores"], ({ distinct }) => distinct.some((cell) => isNestedScoreCell(cell))),
  );
  const isPrefixed = hasRole("score_scores") || listUnassigned().some(({ name }) => name.startsWith("score_"));
  for (const column of listUnassigned())
    if (parseMetricName(column.name)) column.role = `score_${parseMetricName(column.name)}`;
  const keys = Object.keys(rule.on ?? {}).map(normalizeColumnName);
  const candidateColumns =
    isPrefixed || hasRole("metric") || !["id", "scenario", "model", "condition"].some(hasRole) ? [] : listUnassigned();
  const numericColumns = candidateColumns.filter(
    (column) => !isNonScoreHeading(column.name) && !keys.includes(column.name) && isNumericScoreColumn(column),
  );
  for (const column of numericColumns) column.role = `score_${column.name}`;
  if (numericColumns.length > 0) {
    addNote(
      `read as scores, being numbers: ${numericColumns.map(({ heading }) => `"${heading}"`).join(", ")}; the set-up's "columns" can make one a factor`,
    );
  }
  const outcomeColumns = listUnassigned().filter(
    ({ name, distinct }) => isOutcomeHeading(name) && !keys.includes(name) && hasOnlyNumericValues(distinct),
  );
  for (const column of outcomeColumns) column.isOutcome = true;
  const offeredHeadings = outcomeColumns.filter(({ distinct }) => distinct.length > 1).map(({ heading }) => heading);
  if (offeredHeadings.length > 0) {
    addNote(
      `read as factors, though they measure each run: "${offeredHeadings.join('", "')}"; "columns: {${offeredHeadings[0]}: score}" in the table's set-up makes one a metric`,
    );
  }
  for (const column of listUnassigned()) column.role = toFactorRole(column);

  for (const [i, { role, heading }] of columns.entries()) {
    const duplicateColumn = columns.slice(0, i).find((other) => other.role === role && role !== "ignore");
    if (duplicateColumn)
      throw new Error(
        `the columns "${duplicateColumn.heading}" and "${heading}" are both read as ${role}; rename or ignore one`,
      );
  }
}

/** Allows a few cells of text, unless they look like the levels of a factor: words that repeat. */
function isNumericScoreColumn({ cells, distinct }: TableColumn): boolean {
  const texts = new Set(listTextValues(distinct));
  if (!hasOnlyNumericValues(distinct.filter((cell) => !texts.has(cell)))) return false;
  if (texts.size === 0) return true;
  const textCells = cells.filter((cell) => texts.has(cell));
  const labels = textCells.filter((cell) => !FAILURE_TEXT_PATTERN.test(String(cell)));
  const cellCount = cells.filter((cell) => cell !== null).length;
  const hasRepeatedLabel = new Set(labels).size < labels.length;
  return labels.length <= cellCount / (hasRepeatedLabel ? 20 : 3) && textCells.length < cellCount;
}

/** "name" is what R's pivot_longer calls it, but can as well be the name of a run. */
function isMetricNameColumn({ name, distinct }: TableColumn): boolean {
  return name === "name"
    ? distinct.some((cell) => parseMetricName(normalizeColumnName(String(cell))))
    : !hasOnlyNumericValues(distinct);
}

/** Prefixes a name that would otherwise be read as a reserved role. */
function toFactorRole({ name }: TableColumn): string {
  return isCoreColumn(name) || /^(metric|value|ignore|score_.*)$/.test(name) ? `table_${name}` : name;
}
