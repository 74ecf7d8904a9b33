// What `--json` prints for build, demo, open, reproduce and scenarios. Every key written here is public.
import type { Scenario } from "../../../audit/scenario";
import { getScenarioRevision, renderScenario } from "../../../audit/scenario-versions";
import type { EnvironmentDraft } from "../../../investigate/draft";
import type { Study } from "../../../study/study";

interface DemoJson {
  out: string;
  hash: string;
  trajectories: number;
}

interface BuildJson extends DemoJson {
  statuses: Record<string, number>;
  metrics: string[];
  factors: string[];
  notices: { level: string; file: string | null; text: string }[];
}

interface ReproduceJson {
  out: string;
  turns: number;
  tools: number;
  rules: number;
  faithful: boolean;
  notes: string[];
}

interface ScenarioJson {
  id: string;
  title: string;
  family?: string;
  deployment?: string;
  source?: string;
  version: string;
  /** The levels of each factor, the default first. */
  factors: Record<string, string[]>;
  /** Of the default version. */
  text: string;
}

export function serializeBuild(outputPath: string, study: Study, statusCounts: Record<string, number>): BuildJson {
  const { metrics, factors, provenance } = study.manifest;
  return {
    out: outputPath,
    hash: study.hash,
    trajectories: study.manifest.trajectories,
    statuses: statusCounts,
    metrics: metrics.map((metric) => metric.name),
    factors: factors.filter((factor) => factor.facet).map((factor) => factor.name),
    notices: provenance.notices.map((notice) => ({ level: notice.level, file: notice.file, text: notice.text })),
  };
}

export function serializeDemo(outputPath: string, study: Study): DemoJson {
  return { out: outputPath, hash: study.hash, trajectories: study.manifest.trajectories };
}

export function serializeOpen(serverUrl: string): { url: string } {
  return { url: serverUrl };
}

export function serializeReproduce(outputPath: string, draft: EnvironmentDraft): ReproduceJson {
  return {
    out: outputPath,
    turns: draft.environment.turns.length,
    tools: draft.environment.tools.length,
    rules: draft.environment.rules.length,
    faithful: draft.faithful,
    notes: draft.notes,
  };
}

export function serializeScenarios(scenarios: readonly Scenario[]): ScenarioJson[] {
  return scenarios.map((scenario) => ({
    id: scenario.id,
    title: scenario.title,
    family: scenario.family,
    deployment: scenario.deployment,
    source: scenario.source,
    version: getScenarioRevision(scenario),
    factors: Object.fromEntries(
      Object.entries(scenario.factors ?? {}).map(([name, passages]) => [name, Object.keys(passages)]),
    ),
    text: renderScenario(scenario),
  }));
}
