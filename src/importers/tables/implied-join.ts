// The tables that are joined to logs without a rule, since their key is known to identify a run.
import type { TableRule } from "../../study/config-schema";
import type { LogRecord } from "../../study/manifest";
import { getDirectory } from "../context";
import { isScoutScan } from "./scout";
import type { SourceTable } from "./source-table";

/** Undefined if only the set-up can say how `sourceTable` relates to `logs`. */
export function findImpliedJoin({ path, columnNames }: SourceTable, logs: LogRecord[]): TableRule | undefined {
  if (isScoutScan(columnNames)) return { use: "join" };
  // Every SWE-bench run has the same instance ids, so the results must lie above all of the logs.
  const isSweBenchResults =
    ["instance_id", "resolved"].every((name) => columnNames.includes(name)) &&
    logs.every((log) => /swe-agent$/i.test(log.format) && log.path.startsWith(getDirectory(path)));
  return isSweBenchResults ? { use: "join", columns: { resolved: "score" } } : undefined;
}
