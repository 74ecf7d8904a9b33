// Both batches of a clustering use the journal in --out, so that one cap covers them. Its plan is the proposal's until
// the assignment starts.
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createClusterHandler, createClusterPlan } from "../../audit/clusters/assign";
import { type Category, OTHER_CATEGORY, formatCategoryFile, parseCategoryFile } from "../../audit/clusters/categories";
import type { ClusterPlan, ProposalPlan } from "../../audit/clusters/plans";
import {
  createProposalHandler,
  createProposalPlan,
  describeProposalFailure,
  estimateProposalTokens,
  readProposal,
} from "../../audit/clusters/propose";
import { estimateCost } from "../../audit/cost-estimate";
import { estimateRejudgeTokens } from "../../audit/rejudge";
import type { Journal } from "../../batch/journal";
import { parseModelConfigs } from "../../models/model-config";
import { revisePlan } from "../../runner/batch-state";
import { readPlan } from "../../runner/plan-store";
import { getScoreColumn } from "../../study/columns";
import { StudyReader } from "../../study/reader";
import type { Study } from "../../study/study";
import { formatCount, formatTrajectoryCount } from "../../util/format";
import { lockBatchDirectory } from "../node/batch-directory";
import { readTextFile } from "../node/files";
import { formatTable, printResult, printWarning } from "../node/output";
import { type BatchFlags, type BatchOutcome, runBatch } from "./batch";
import { assertSameValues, hideServerUrls } from "./batch-plan";
import { loadBatchSource } from "./batch-source";
import { reportBatch } from "./output/batch-report";
import { printEstimate } from "./output/cost-estimate";

const CATEGORY_FILE = "categories.yaml";

interface ClusterCommandOptions extends BatchFlags {
  model: string;
  where?: string;
  question?: string;
  categories?: string;
  proposeOnly?: boolean;
  replyTokens?: number;
}

export async function runClusterCommand(path: string, options: ClusterCommandOptions): Promise<void> {
  const [model] = parseModelConfigs([options.model], options);
  const categoryPath = options.categories ?? join(options.out, CATEGORY_FILE);
  const hasCategoryFile = options.categories !== undefined || existsSync(categoryPath);
  let categories = hasCategoryFile ? parseCategoryFile(await readTextFile(categoryPath), categoryPath) : undefined;
  const { study, rows } = await loadBatchSource(path, options);
  const modelOptions = { model, maxTokens: options.replyTokens };
  const proposalPlan = await createProposalPlan(study, rows, { ...modelOptions, question: options.question });
  await printClusterEstimate(study, rows, proposalPlan, hasCategoryFile, options);
  if (options.estimate) return;

  const journal = await lockBatchDirectory(options.out);
  const storedPlan = await readPlan<ProposalPlan | ClusterPlan>(journal);
  if (storedPlan?.kind === "cluster") categories ??= storedPlan.categories;
  else if (storedPlan?.kind === "cluster-proposal" && options.categories === undefined)
    reconcilePlan(storedPlan, proposalPlan, options);
  categories ??= await proposeCategories(study, proposalPlan, journal, options);
  if (!hasCategoryFile) await writeFile(categoryPath, formatCategoryFile(categories), { flag: "wx" });
  if (options.proposeOnly) return printCategories(categories, categoryPath, options);

  const plan = await createClusterPlan(study, rows, { ...modelOptions, categories, filter: options.where ?? "" });
  await replaceProposalPlan(hideServerUrls(journal, plan), plan);
  const reconcile = (stored: ClusterPlan): ClusterPlan => {
    assertSameValues({ categories: stored.categories }, { categories: plan.categories });
    return { ...reconcilePlan(stored, plan, options), names: plan.names };
  };
  await reportClusters(await runBatch(createClusterHandler(study), plan, options, reconcile, journal), options);
}

async function printClusterEstimate(
  study: Study,
  rows: number[],
  proposalPlan: ProposalPlan,
  hasCategories: boolean,
  options: ClusterCommandOptions,
): Promise<void> {
  const reader = new StudyReader(study);
  const cost = await estimateCost([
    ...(hasCategories ? [] : await estimateProposalTokens(reader, proposalPlan)),
    ...(options.proposeOnly ? [] : await estimateRejudgeTokens(reader, { rows, judge: proposalPlan.judge })),
  ]);
  const label = `${options.proposeOnly ? "Proposing categories for" : "Clustering"} ${formatTrajectoryCount(rows.length)}`;
  printEstimate(options, { label, runCount: rows.length, cost });
}

/** A resumed batch keeps its prompts. */
function reconcilePlan<P extends ProposalPlan | ClusterPlan>(
  stored: P,
  requested: P,
  options: ClusterCommandOptions,
): P {
  const getUserOptions = ({ kind, transcriptsHash, judge }: P): object => ({
    "the selection of trajectories": transcriptsHash,
    "--question": kind === "cluster-proposal" && options.question && judge.rubrics[0].text,
    "--reply-tokens": options.replyTokens && judge.maxTokens,
  });
  assertSameValues(getUserOptions(stored), getUserOptions(requested));
  return { ...stored, study: requested.study, rows: requested.rows };
}

/** Throws if the batch is interrupted or proposes nothing. */
async function proposeCategories(
  study: Study,
  plan: ProposalPlan,
  journal: Journal,
  options: ClusterCommandOptions,
): Promise<Category[]> {
  const reconcile = (stored: ProposalPlan): ProposalPlan => reconcilePlan(stored, plan, options);
  const outcome = await runBatch(createProposalHandler(study), plan, options, reconcile, journal);
  if (outcome.interruption) await reportBatch(options, outcome);
  const proposal = await readProposal(journal);
  if (!proposal?.categories)
    throw new Error(
      `${describeProposalFailure(proposal)} Repeat the command with --retry-failed, or give --categories`,
    );
  printWarning(`Proposed the categories from a sample of ${formatTrajectoryCount(proposal.describedCount)}.`);
  return proposal.categories;
}

async function replaceProposalPlan(journal: Journal, plan: ClusterPlan): Promise<void> {
  const stored = await readPlan(journal);
  if (stored?.kind !== "cluster-proposal") return;
  const { seed, created, name } = stored;
  await revisePlan(journal, stored, { ...plan, seed, created, name }, []);
}

function printCategories(categories: Category[], categoryPath: string, options: ClusterCommandOptions): void {
  const json = { file: categoryPath, categories: categories.map(({ name, description }) => ({ name, description })) };
  printResult(options, json, () => [
    ...categories.map(({ name, description }) => `${name}: ${description}`),
    `Edit ${categoryPath}, then repeat the command without --propose-only.`,
  ]);
}

async function reportClusters(outcome: BatchOutcome<ClusterPlan>, options: ClusterCommandOptions): Promise<void> {
  const { plan, study } = outcome;
  const [metric] = plan.names;
  const values = study ? await new StudyReader(study).readColumn(getScoreColumn(metric)) : [];
  const countRows = (category: string | null): number =>
    plan.rows.filter((row) => (values[row] ?? null) === category).length;
  const categories = [...plan.categories, { name: OTHER_CATEGORY, description: null }].map(({ name, description }) => ({
    name,
    description,
    count: countRows(name),
  }));
  const missingCount = countRows(null);
  const lines = [
    `New category: ${metric}. It is model-labelled, and covers only this set of ${formatTrajectoryCount(plan.rows.length)}.`,
    ...formatTable(categories.map(({ name, count }) => [`  ${name}`, formatCount(count)])),
    ...(missingCount > 0
      ? [`Without a category: ${formatCount(missingCount)}. They are missing, not "${OTHER_CATEGORY}".`]
      : []),
  ];
  await reportBatch(
    options,
    outcome,
    { metric, model_labelled: true, categories, missing: missingCount },
    study ? lines : [],
  );
}
