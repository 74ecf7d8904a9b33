// The output of `publish --json`.
import * as z from "zod/mini";
import type { SensitiveValueFinding } from "../../../publish/credential-scan";
import type { Withholding } from "../../../publish/withhold";

const withheldSchema = z.object({
  studies: z.array(
    z.object({
      title: z.string(),
      scenarios: z.number(),
      trajectories: z.number(),
      published_values: z.record(z.string(), z.array(z.union([z.string(), z.number(), z.boolean(), z.null()]))),
      metrics: z.array(z.string()),
      renamed_metrics: z.number(),
      omitted_columns: z.number(),
    }),
  ),
  added: z.array(
    z.object({
      name: z.string(),
      reason: z.enum(["identical_seed", "similar_seed", "quotes_seed"]),
      source: z.string(),
    }),
  ),
  shared_passages: z.array(z.object({ name: z.string(), source: z.string(), words: z.number() })),
});

const publishSchema = z.object({
  out: z.string(),
  studies: z.array(z.string()),
  bytes: z.optional(z.number()),
  home_directories: z.optional(z.array(z.string())),
  withheld: z.optional(withheldSchema),
  git_checkout: z.optional(z.string()),
});

export interface PublishResult {
  outputPath: string;
  studyIds: string[];
  /** Of a single file. */
  byteCount?: number;
  homeDirectories: SensitiveValueFinding[];
  withholding?: Withholding;
  gitCheckout?: string;
}

export function serializePublishResult(result: PublishResult): z.infer<typeof publishSchema> {
  const homeDirectories = [...new Set(result.homeDirectories.map(({ value }) => value))];
  return z.parse(publishSchema, {
    out: result.outputPath,
    studies: result.studyIds,
    bytes: result.byteCount,
    home_directories: homeDirectories.length > 0 ? homeDirectories : undefined,
    withheld: result.withholding && serializeWithholding(result.withholding),
    git_checkout: result.gitCheckout,
  });
}

function serializeWithholding({ reports, selection }: Withholding): z.infer<typeof withheldSchema> {
  return {
    studies: reports.map((report) => ({
      title: report.title,
      scenarios: report.scenarioCount,
      trajectories: report.trajectoryCount,
      published_values: Object.fromEntries(report.publishedValues),
      metrics: report.metricNames,
      renamed_metrics: report.renamedMetricCount,
      omitted_columns: report.omittedColumnCount,
    })),
    added: selection.additions.map(({ label, relation, sourceLabel }) => ({
      name: label,
      reason: relation,
      source: sourceLabel,
    })),
    shared_passages: selection.sharedPassages.map(({ label, sourceLabel, wordCount }) => ({
      name: label,
      source: sourceLabel,
      words: wordCount,
    })),
  };
}
