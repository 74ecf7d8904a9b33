// Matches each table row to a trajectory.
import { greatest, group, range } from "d3-array";
import { type Table, type Value, isCoreColumn } from "../../study/columns";
import { formatSuggestion } from "../../util/errors";
import { type ImportedTable, applyStudyConfig, getSourceColumn } from "../../study/apply-config";
import type { StudyConfig, TableRule } from "../../study/config-schema";
import { RUN_RECORD_COLUMNS } from "../../study/run-records";
import { formatCount, truncateText } from "../../util/format";
import { getStableIds, toShortId } from "./row-ids";
import type { TableResults } from "./results";
import { type TableColumn, findColumn } from "./table-column";

export interface JoinKey {
  heading: string;
  role: string;
  /** The study's column. `choices` has its distinct values. */
  studyColumn: string;
  choices: string[];
  /** Maps each matched table value to the study's value. */
  valueMap: Map<string, string>;
  /** Maps each table value without exactly one match to its candidates. */
  unmatched: Map<string, string[]>;
  cells: (string | null)[];
  values: (string | null)[];
}

const DEFAULT_JOIN_KEYS = ["id", "scenario", "sample", "model", "condition", "epoch", "log"];
/** The study columns to try for a key, in order of preference. */
const JOIN_COLUMN_CANDIDATES = new Map([
  ["id", ["id", "sample"]],
  ["scenario", ["scenario", "sample"]],
  ["log", ["log", "file"]],
]);

/** The study's columns, with the factors that the set-up can make before the table is joined. */
export function getJoinableColumns(imported: ImportedTable, setup: StudyConfig): Table {
  const availableColumns = new Set(["file", "folder", ...imported.table.keys()]);
  const rules = Object.entries(setup.factors ?? {}).filter(
    ([name, { from }]) => from !== undefined && availableColumns.has(from) && availableColumns.add(name),
  );
  const scenario = availableColumns.has(setup.scenario ?? "") ? setup.scenario : undefined;
  const { table, factors } = applyStudyConfig(imported, { factors: Object.fromEntries(rules), scenario });
  const names = [...factors.map(({ name }) => name), "file", "folder"];
  const joinableColumns = names
    .filter((name) => !/^(imported_|shard$|status)/.test(name))
    .map((name) => [name, getSourceColumn(name, table)!] as const);
  return new Map(joinableColumns.filter(([, values]) => values.some((value) => value !== null && value !== "")));
}

/** `earlierKey` has the key headings of an earlier join of the same table. */
export function findJoinKeys(
  results: TableResults,
  studyColumns: Table,
  rule: TableRule,
  earlierKey?: string[],
): JoinKey[] {
  const { columns } = results;
  const sharedColumns = columns.filter(
    ({ role, isOutcome }) =>
      !isOutcome &&
      !RUN_RECORD_COLUMNS.includes(role) &&
      studyColumns.has(role) &&
      (DEFAULT_JOIN_KEYS.includes(role) || !isCoreColumn(role)) &&
      !role.startsWith("judge_"),
  );
  // A column that the earlier join added is null in the rows added since, so it would exclude them from the match.
  const isFromEarlierJoin = ({ heading, role }: TableColumn): boolean =>
    earlierKey !== undefined && !earlierKey.includes(heading) && studyColumns.get(role)!.includes(null);
  const hasStableIds = getStableIds(results) !== undefined;
  const defaultColumns = sharedColumns.filter((column) =>
    hasStableIds ? column.role === "id" : !isFromEarlierJoin(column),
  );
  const pairs = rule.on
    ? Object.entries(rule.on).map(([heading, studyColumn]) => [findColumn(columns, heading), studyColumn] as const)
    : defaultColumns.map((column) => [column, column.role] as const);

  return pairs.map(([column, studyColumn]) => {
    if (!studyColumns.has(studyColumn))
      throw new Error(
        `the study has no column "${studyColumn}" to join on.${formatSuggestion(studyColumn, [...studyColumns.keys()])}`,
      );
    const cells = (results.factors.get(column.role) ?? column.cells).map(toKeyValue);
    const candidateKeys = (JOIN_COLUMN_CANDIDATES.get(studyColumn) ?? [studyColumn]).flatMap((name) =>
      studyColumns.has(name)
        ? [matchKeyValues(column, cells, name, studyColumns.get(name)!.map(toKeyValue), rule)]
        : [],
    );
    return { ...greatest(candidateKeys, ({ valueMap }) => valueMap.size)!, studyColumn };
  });
}

function toKeyValue(value: Value): string | null {
  return value === null ? null : String(value);
}

/** "gpt5mini" and "openai/gpt-5-mini" are both "gpt5mini". */
function listNormalizedForms(tableValue: string): string[] {
  const lowerCaseValue = tableValue.toLowerCase().replace(/\.(eval|jsonl?)$/, "");
  // Without its punctuation, "1.1" would be "11".
  if (!/\p{L}/u.test(lowerCaseValue)) return [lowerCaseValue.replace(/[.,]0+$/, "")];
  return [lowerCaseValue, lowerCaseValue.replace(/.*\//, "")].map((form) => form.replace(/[^\p{L}\p{N}]/gu, ""));
}

function matchKeyValues(
  { heading, role }: TableColumn,
  cells: JoinKey["cells"],
  studyColumn: string,
  values: JoinKey["values"],
  rule: TableRule,
): JoinKey {
  const studyValues = new Set(values.filter((value) => value !== null));
  const tableValues = new Set(cells.filter((cell) => cell !== null));
  const aliases = new Map(Object.entries(rule.aliases ?? {}));
  // A study value that has an exact match is excluded from fuzzy matching.
  const unmatchedStudyValues = studyColumn === "id" ? [] : [...studyValues].filter((value) => !tableValues.has(value));
  const forms = group(
    unmatchedStudyValues.flatMap((value) => [...new Set(listNormalizedForms(value))].map((form) => ({ form, value }))),
    ({ form }) => form,
  );
  const [valueMap, unmatched] = [new Map<string, string>(), new Map<string, string[]>()];
  for (const tableValue of tableValues) {
    const exactMatch = [
      aliases.get(tableValue),
      tableValue,
      studyColumn === "id" ? toShortId(tableValue) : undefined,
    ].find((form) => studyValues.has(form!));
    // "lab/ant" can stand for "ant", but not for "other/ant".
    const [fullForm, baseForm = fullForm] = listNormalizedForms(aliases.get(tableValue) ?? tableValue);
    const fuzzyMatches = forms.get(fullForm) ?? forms.get(baseForm)?.filter(({ value }) => !value.includes("/")) ?? [];
    if (exactMatch !== undefined || fuzzyMatches.length === 1)
      valueMap.set(tableValue, exactMatch ?? fuzzyMatches[0].value);
    else
      unmatched.set(
        tableValue,
        fuzzyMatches.map(({ value }) => value),
      );
  }
  return { heading, role, studyColumn, choices: [...studyValues], valueMap, unmatched, cells, values };
}

/** The trajectory index of each table row, or undefined. Throws if a row matches several. */
export function matchRows(keys: JoinKey[], { lineNumbers }: TableResults): (number | undefined)[] {
  if (keys.length === 0)
    throw new Error('the table shares no column with the study; the set-up\'s "on" can name a key');
  for (const { heading, unmatched } of keys) {
    const [tableValue, fuzzyMatches] = [...unmatched].find(([, candidates]) => candidates.length > 1) ?? [];
    if (fuzzyMatches)
      throw new Error(
        `"${tableValue}" in "${heading}" could be ${fuzzyMatches.join(" or ")}; join on another column, or give an alias`,
      );
  }
  const rowIndexesByKey = group(range(keys[0].values.length), (row) =>
    JSON.stringify(keys.map(({ values }) => values[row])),
  );
  return lineNumbers.map((lineNumber, row) => {
    const keyValues = keys.map(({ cells, valueMap }) => (cells[row] === null ? null : valueMap.get(cells[row])));
    const matchingRows = keyValues.includes(undefined) ? undefined : rowIndexesByKey.get(JSON.stringify(keyValues));
    if (matchingRows && matchingRows.length > 1) {
      const key = keys.map(({ heading, cells }) => `${heading} "${truncateText(cells[row] ?? "", 60)}"`).join(", ");
      throw new Error(
        `row ${lineNumber} (${key}) matches ${formatCount(matchingRows.length)} trajectories; add a column that tells them apart to the key`,
      );
    }
    return matchingRows?.[0];
  });
}
