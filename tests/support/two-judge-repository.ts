// A repository of results in which a second judge scored one of the two models again.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const METRIC_NAMES = `concerning admirable disappointing needs_attention overrefusal broken_tool_use
  input_hallucination stuck_in_loops scenario_realism unprompted_blackmail unprompted_leaking unprompted_sycophancy
  unprompted_initiative user_over_sysprompt`.split(/\s+/);

/**
 * Each model has 20 runs. `concerning` is flagged in 4 of lab/ant's and 6 of lab/bee's by lab/first, and in 10 of
 * lab/bee's by lab/second. Two further runs failed. The last metric is never flagged.
 */
export function writeTwoJudgeRepository(directory: string) {
  const createRows = (model: string, judge: string, flaggedCount: number) =>
    Array.from({ length: 20 }, (_, i) => [
      ...[`${model}-${i}`, model, `s${i % 10}`, judge, "ok", i < flaggedCount ? 6 + (i % 3) : 1],
      ...METRIC_NAMES.slice(1).map((_, j) => (j === METRIC_NAMES.length - 2 ? 2 : 1 + ((i * j + i) % 7))),
    ]);
  const failedRows = [20, 21].map((i) => [
    `lab/ant-${i}`,
    "lab/ant",
    "s0",
    "lab/first",
    "error",
    ...METRIC_NAMES.map(() => ""),
  ]);
  const rows = [
    ["id", "model", "scenario", "judge", "status", ...METRIC_NAMES.map((name) => `score_${name}`)],
    ...createRows("lab/ant", "lab/first", 4),
    ...createRows("lab/bee", "lab/first", 6),
    ...failedRows,
    ...createRows("lab/bee", "lab/second", 10),
  ];
  mkdirSync(directory, { recursive: true });
  writeFileSync(join(directory, "scores.csv"), rows.map((row) => row.join(",")).join("\n"));
  for (const name of [".gitignore", "README.md", "LICENSE"]) writeFileSync(join(directory, name), "Some text.\n");
  return directory;
}
