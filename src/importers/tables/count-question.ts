// What the import screen, the set-up editor and `build --dry-run` show of a table of counts.
import type { TableRule } from "../../study/config-schema";
import type { CountRule } from "../../study/count-rule-schema";
import { formatCountQuestion, toCountRule } from "./count-roles";
import { parseTableColumns } from "./results";
import { assignColumnRoles } from "./roles";
import type { SourceTable } from "./source-table";
import type { TableColumn } from "./table-column";

export interface CountQuestion {
  /** The rule that answers yes. `counts: false` answers no. */
  counts: CountRule;
  text: string;
}

export function toCountQuestion(columns: TableColumn[]): CountQuestion | undefined {
  const counts = columns.some(({ isUnconfirmed }) => isUnconfirmed) ? toCountRule(columns) : undefined;
  return counts && { counts, text: formatCountQuestion(counts) };
}

/** Defined if the table looks like counts, and neither a rate column nor `rule` says whether it is. */
export function findCountQuestion(sourceTable: SourceTable, rule: TableRule = {}): CountQuestion | undefined {
  try {
    const { columns } = parseTableColumns(sourceTable, () => {});
    assignColumnRoles(columns, rule, () => {});
    return toCountQuestion(columns);
  } catch {
    // The import itself reports the error.
    return undefined;
  }
}
