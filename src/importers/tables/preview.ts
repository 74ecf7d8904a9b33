// The per-table preview that the set-up editor displays.
import type { Value } from "../../study/columns";
import type { StudyConfig } from "../../study/config-schema";
import type { CountRule } from "../../study/count-rule-schema";
import { truncateText } from "../../util/format";
import { type ImportSources, type TableImportOutcome, tryTables } from "./add-tables";
import { type CountQuestion, toCountQuestion } from "./count-question";
import { toCountRule } from "./count-roles";
import { findTableRule } from "./rules";

const MAX_PREVIEW_VALUES = 24;
const MAX_PREVIEW_CHOICES = 300;

export interface TablePreview extends Pick<
  TableImportOutcome,
  "use" | "studyColumns" | "match" | "notes" | "problem" | "setupProblem"
> {
  path: string;
  rowCount: number;
  isText: boolean;
  columns: { heading: string; role: string; examples: string[] }[];
  /** `unmatchedValues` have no match in the study, or match only through `aliases`. */
  keys: { heading: string; studyColumn: string; unmatchedValues: string[]; choices: string[] }[];
  /** Set if its rows are read as counts of trials. */
  counts?: CountRule;
  /** Set instead if they only look like counts. */
  countQuestion?: CountQuestion;
  /** The distinct values of its status column. */
  statuses: string[];
}

export function previewTables({ base, sourceTables }: ImportSources, setup: StudyConfig): TablePreview[] {
  const { outcomes } = tryTables(base, sourceTables, setup);
  const outcomesByTable = new Map(outcomes.map((outcome) => [outcome.sourceTable, outcome]));
  return sourceTables.map((sourceTable) => {
    const { columns, keys, sourceTable: _, ...outcome } = outcomesByTable.get(sourceTable)!;
    const aliases = findTableRule(setup, sourceTable.path)?.aliases ?? {};
    const countQuestion = toCountQuestion(columns);
    return {
      ...outcome,
      countQuestion,
      counts: countQuestion ? undefined : toCountRule(columns),
      path: sourceTable.path,
      rowCount: sourceTable.lineNumbers.length,
      isText: sourceTable.delimiter !== undefined,
      columns: columns.map(({ heading, role, distinct }) => ({
        heading,
        role,
        examples: listDistinctTexts(distinct, 4).map((text) => truncateText(text, 40)),
      })),
      keys: keys.map(({ heading, studyColumn, unmatched, choices, cells }) => {
        const unmatchedValues = [...new Set(cells)].filter(
          (text) => unmatched.has(text!) || Object.hasOwn(aliases, text!),
        );
        // Ids are too numerous for a selection list.
        return {
          heading,
          studyColumn,
          unmatchedValues: studyColumn === "id" ? [] : listDistinctTexts(unmatchedValues, MAX_PREVIEW_VALUES),
          choices: listDistinctTexts(choices, MAX_PREVIEW_CHOICES),
        };
      }),
      statuses: listDistinctTexts(columns.find(({ role }) => role === "status")?.distinct ?? [], MAX_PREVIEW_VALUES),
    };
  });
}

function listDistinctTexts(distinct: Value[], maxCount: number): string[] {
  return distinct
    .filter((cell) => cell !== null)
    .slice(0, maxCount)
    .map(String);
}
