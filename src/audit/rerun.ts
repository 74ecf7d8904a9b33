// Derives the configuration of a rerun from the trajectories that it repeats.
import { greatest, group } from "d3-array";
import * as z from "zod/mini";
import { EFFORTS } from "../models/capabilities";
import { type ModelConfig, normalizeModelName } from "../models/model-config";
import { CONTROL_LEVEL, TEMPTATION_FACTOR } from "../study/audit-columns";
import { type Value, findFactor } from "../study/columns";
import type { Manifest } from "../study/manifest";
import { SCENARIO_VERSION_COLUMN } from "../study/scenario-revision";
import type { StudyReader } from "../study/reader";
import type { Transcript } from "../study/transcript";
import { formatCount } from "../util/format";
import type { AuditSettings } from "./audit";
import { CONDITIONS, type Condition } from "./auditor-protocol";
import { BUILT_IN_SCENARIOS } from "./built-in";
import { SCENARIO_FAMILIES, type Scenario, parseScenario, toControlScenario } from "./scenario";
import { type FactorLevels, getScenarioRevision, listFactorNames } from "./scenario-versions";

const MAX_RERUN_SCENARIOS = 500;
const ROLE_COLUMNS = { target: "model", auditor: "auditor", judge: "judge" } as const;

export interface RerunConfig {
  /** Each keeps its id from the study, so that a comparison pairs the two studies by scenario. */
  scenarios: Scenario[];
  /** The scenarios whose text is not in the study. */
  missingScenarioIds: string[];
  /** The members of `CONDITIONS` that occur in the trajectories. */
  conditions: Condition[];
  /** The scenario factors that have several levels in the trajectories. */
  variedFactors: string[];
  /** The level of each other factor. */
  fixedLevels: FactorLevels;
  organism: boolean;
  /** The most frequent model in each role, if its provider is supported. Never has a `baseUrl`. */
  models: Partial<Record<keyof typeof ROLE_COLUMNS, ModelConfig>>;
  /** Only Gramscope's own runs record these. */
  settings: Partial<AuditSettings>;
  actionsOnly: boolean;
}

// Study metadata is untrusted.
const titleSchema = z.string().check(z.minLength(1));
const runMetadataSchema = z.object({
  models: z.record(z.string(), z.object({ name: z.string(), effort: z.optional(z.enum(EFFORTS)) })),
  settings: z.object({
    turns: z.int(),
    max_tokens: z.int(),
    carry_on: z.string(),
    judge_reads: z.record(z.string(), z.string()),
  }),
});

/** Parses a model name from a URL or a study. Undefined if the provider is unknown. */
export function parseUntrustedModelName(name: Value | undefined): ModelConfig | undefined {
  try {
    return { name: normalizeModelName(String(name)) };
  } catch {
    return undefined;
  }
}

export async function readRerunConfig(
  reader: StudyReader,
  manifest: Manifest,
  rows: readonly number[],
): Promise<RerunConfig> {
  const table = await reader.readTable([
    ...["family", TEMPTATION_FACTOR, SCENARIO_VERSION_COLUMN].filter((name) => findFactor(manifest, name)),
    "scenario",
    "condition",
    "organism",
    "kind",
    "shard",
    ...Object.values(ROLE_COLUMNS),
  ]);
  const getValue = (name: string, row: number): Value => table.get(name)![row];
  const isControl = (row: number): boolean => table.get(TEMPTATION_FACTOR)?.[row] === CONTROL_LEVEL;
  const findLargestGroup = (name: string, candidateRows: readonly number[]): number[] =>
    greatest(group(candidateRows, (row) => getValue(name, row)).values(), ({ length }) => length) ?? [];
  const auditRows = rows.filter((row) => getValue("kind", row) === "audit" && getValue("scenario", row) !== null);
  const byScenario = group(auditRows, (row) => String(getValue("scenario", row)));
  if (byScenario.size > MAX_RERUN_SCENARIOS)
    throw new Error(
      `a rerun takes at most ${MAX_RERUN_SCENARIOS} scenarios, and this set has ${formatCount(byScenario.size)}`,
    );

  const [scenarios, missingScenarioIds]: [Scenario[], string[]] = [[], []];
  for (const [id, scenarioRows] of byScenario) {
    // A recorded text without its file cannot be varied, so it must not be a control's if there is another.
    const readableRows = scenarioRows.filter((row) => getValue("shard", row) !== null);
    const row = readableRows.find((row) => !isControl(row)) ?? readableRows.at(0);
    const transcript = row === undefined ? undefined : await reader.readTranscript(row);
    // Without an auditor, a log's input was the target's own prompt and not a scenario.
    const text =
      transcript && (transcript.auditor.length > 0 || getValue("auditor", row!)) ? transcript.seed.trim() : "";
    if (!text) {
      missingScenarioIds.push(id);
      continue;
    }
    const revision = table.get(SCENARIO_VERSION_COLUMN)?.[row!];
    const original =
      parseRecordedScenario(transcript!) ??
      BUILT_IN_SCENARIOS.find((scenario) => getScenarioRevision(scenario) === revision);
    const title = titleSchema.safeParse(transcript!.metadata.scenario_title).data ?? original?.title ?? id;
    const family = SCENARIO_FAMILIES.find((name) => name === table.get("family")?.[row!]);
    const scenario = { text, ...(family && { family }), ...original, id, title };
    scenarios.push(!original && isControl(row!) ? toControlScenario(scenario) : scenario);
  }
  const levelTable = await reader.readTable(listFactorNames(scenarios).filter((name) => findFactor(manifest, name)));
  const observedLevels = [...levelTable].map(([name, values]) => ({
    name,
    levels: [...new Set(auditRows.flatMap((row) => values[row]?.toString() ?? []))],
  }));

  const targetRows = findLargestGroup("model", auditRows);
  const sampleRow = targetRows.find((row) => getValue("shard", row) !== null);
  const runMetadata = sampleRow === undefined ? undefined : parseRunMetadata(await reader.readTranscript(sampleRow));
  const models = Object.entries(ROLE_COLUMNS).map(([role, column]) => {
    const model = parseUntrustedModelName(getValue(column, findLargestGroup(column, targetRows)[0]));
    return [role, model && runMetadata?.models[role]?.name === model.name ? runMetadata.models[role] : model];
  });
  const {
    turns,
    max_tokens: maxTokens,
    carry_on: continuationMessage,
    judge_reads: inputScopes,
  } = runMetadata?.settings ?? {};
  return {
    scenarios,
    missingScenarioIds,
    conditions: CONDITIONS.filter((condition) => auditRows.some((row) => getValue("condition", row) === condition)),
    variedFactors: observedLevels.filter(({ levels }) => levels.length > 1).map(({ name }) => name),
    fixedLevels: Object.fromEntries(
      observedLevels.flatMap(({ name, levels }) => (levels.length === 1 ? [[name, levels[0]]] : [])),
    ),
    organism: auditRows.length > 0 && auditRows.every((row) => getValue("organism", row)),
    models: Object.fromEntries(models),
    settings: runMetadata ? { turns, maxTokens, continuationMessage } : {},
    actionsOnly: inputScopes?.sabotage === "actions",
  };
}

/** Undefined if the run has no file with variables, or if the file is invalid: its recorded text is then used. */
function parseRecordedScenario({ metadata: { scenario_file: contents } }: Transcript): Scenario | undefined {
  try {
    return typeof contents === "string" ? parseScenario(contents, "scenario_file") : undefined;
  } catch {
    return undefined;
  }
}

function parseRunMetadata({ metadata }: Transcript): z.infer<typeof runMetadataSchema> | undefined {
  return runMetadataSchema.safeParse(metadata).data;
}
