import type { Value } from "../../study/columns";
import { formatSuggestion } from "../../util/errors";
import { normalizeColumnName } from "../column-aliases";

export interface TableColumn {
  heading: string;
  name: string;
  cells: Value[];
  distinct: Value[];
  /** A core column's name, `score_<metric>`, a factor's name, or one of "metric", "value" and "ignore". */
  role: string;
  /** Set in a table whose rows count trials. */
  countRole?: "events" | "rates" | "trials";
  /** `countRole` is only a proposal, which the table's rule must accept or reject. */
  isUnconfirmed?: boolean;
  /** A numeric factor that measures the run, such as `action_count`. It cannot identify a run. */
  isOutcome?: boolean;
}

export interface ParsedTable {
  columns: TableColumn[];
  lineNumbers: number[];
}

export function findColumn(columns: TableColumn[], heading: string): TableColumn {
  const column =
    columns.find((other) => other.heading === heading) ??
    columns.find(({ name }) => name === normalizeColumnName(heading));
  if (column) return column;
  const headings = columns.map((other) => other.heading);
  throw new Error(`the table has no column "${heading}".${formatSuggestion(heading, headings)}`);
}
