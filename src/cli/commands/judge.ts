import { basename, extname } from "node:path";
import { estimateCost } from "../../audit/cost-estimate";
import type { Rubric } from "../../audit/judge-protocol";
import type { JudgePlan } from "../../audit/judge-plan";
import { createAuditJudge } from "../../audit/plan";
import {
  assignMetricNames,
  createJudgePlan,
  createCustomRubric,
  estimateRejudgeTokens,
  createRejudgeHandler,
} from "../../audit/rejudge";
import { GRAM_METRICS } from "../../importers/known-metrics";
import type { Manifest } from "../../study/manifest";
import { parseModelConfigs } from "../../models/model-config";
import { formatSuggestion } from "../../util/errors";
import { StudyReader } from "../../study/reader";
import { toColumnName, formatTrajectoryCount } from "../../util/format";
import { type BatchFlags, runBatch } from "./batch";
import { assertSameValues } from "./batch-plan";
import { loadBatchSource } from "./batch-source";
import { describeUnscored, reportBatch } from "./output/batch-report";
import { printEstimate } from "./output/cost-estimate";
import { readTextFile } from "../node/files";
import { withErrorContext } from "../node/output";

interface JudgeCommandOptions extends BatchFlags {
  judge: string;
  where?: string;
  metrics?: string[];
  rubric?: string;
  actionsOnly?: boolean;
  replyTokens?: number;
}

export async function runJudgeCommand(path: string, options: JudgeCommandOptions): Promise<void> {
  const [model] = parseModelConfigs([options.judge], options);
  const builtInJudge = createAuditJudge(model, { actionsOnly: options.actionsOnly, maxTokens: options.replyTokens });
  const rubrics = await resolveRubrics(builtInJudge.rubrics, options);
  const { study, rows } = await loadBatchSource(path, options);
  const plan = await createJudgePlan(study, rows, { ...builtInJudge, rubrics });

  const runCount = plan.rows.length;
  const cost = await estimateCost(await estimateRejudgeTokens(new StudyReader(study), plan));
  printEstimate(options, { label: `Judging ${formatTrajectoryCount(runCount)}`, runCount, cost });
  if (options.estimate) return;
  const outcome = await runBatch(createRejudgeHandler(study), plan, options, (stored) =>
    reconcileJudgePlan(stored, plan, study.manifest, options),
  );
  const { names } = outcome.plan;
  const lines = [`New metrics: ${names.join(", ")}.`, ...(await describeUnscored(outcome, names))];
  await reportBatch(options, outcome, { metrics: names }, outcome.study ? lines : []);
}

/** A resumed batch keeps its built-in prompts and its reply limit. */
function reconcileJudgePlan(
  stored: JudgePlan,
  requested: JudgePlan,
  manifest: Manifest,
  options: JudgeCommandOptions,
): JudgePlan {
  // 0.1.0 had only Gram's judges, so its default list lacks the others.
  const keepsDefaultList = !stored.judge.includesTools && !options.metrics && !options.rubric;
  const getUserOptions = ({ study, transcriptsHash, rows, judge }: JudgePlan): object => ({
    "the selection of trajectories": stored.transcriptsHash ? transcriptsHash : `${study} ${rows}`,
    "the list of metrics": judge.rubrics
      .map(({ metric }) => metric)
      .filter((metric) => !keepsDefaultList || GRAM_METRICS.has(metric))
      .join(", "),
    "--rubric": options.rubric && judge.rubrics.at(-1)!.text,
    "--actions-only": judge.rubrics.some(({ inputScope }) => inputScope === "actions"),
    "--reply-tokens": options.replyTokens && judge.maxTokens,
  });
  assertSameValues(getUserOptions(stored), getUserOptions(requested));
  return {
    ...stored,
    study: requested.study,
    rows: requested.rows,
    names: assignMetricNames(manifest, stored.judge.rubrics),
  };
}

async function resolveRubrics(
  builtInRubrics: Rubric[],
  { metrics, rubric: file, actionsOnly = false }: JudgeCommandOptions,
): Promise<Rubric[]> {
  const names = builtInRubrics.map(({ metric }) => metric);
  const requestedMetrics = metrics?.map(toColumnName) ?? (file ? [] : names);
  const unknownMetric = requestedMetrics.find((name) => !names.includes(name));
  if (unknownMetric)
    throw new Error(
      `--metrics: unknown metric "${unknownMetric}"; expected ${names.join(", ")}.${formatSuggestion(unknownMetric, names)}`,
    );
  const rubrics = builtInRubrics.filter(({ metric }) => requestedMetrics.includes(metric));
  if (file) {
    const text = await readTextFile(file);
    const name = basename(file, extname(file));
    if (requestedMetrics.includes(toColumnName(name)))
      throw new Error(`${file}: --metrics has ${toColumnName(name)} too; rename the file`);
    rubrics.push(await withErrorContext(file, () => createCustomRubric(name, text, actionsOnly)));
  }
  if (rubrics.length === 0) throw new Error("--metrics is empty");
  return rubrics;
}
