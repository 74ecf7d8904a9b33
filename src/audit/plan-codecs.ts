// The stored form of audit and judge plans.
import { studyConfigSchema } from "../study/config-schema";
import type { AuditPlan, AuditSpec } from "./audit";
import { type AuditPrompts, CONDITIONS } from "./auditor-protocol";
import {
  type CodecFields,
  booleanCodec,
  createArrayCodec,
  createEnumCodec,
  createObjectCodec,
  createOptionalCodec,
  createRecordCodec,
  createSchemaCodec,
  numberArrayCodec,
  numberCodec,
  optionalNumberCodec,
  optionalStringCodec,
  stringArrayCodec,
  stringCodec,
} from "../batch/codec";
import type { BatchPlan } from "../batch/journal";
import { modelConfigCodec } from "../batch/model-codecs";
import type { JudgeConfig } from "./judge";
import { INPUT_SCOPES, type Rubric } from "./judge-protocol";
import type { JudgePlan, SourceStudyPlan } from "./judge-plan";
import { DEPLOYMENTS, SCENARIO_FAMILIES, type Scenario } from "./scenario";

export const BASE_PLAN_FIELDS: CodecFields<Omit<BatchPlan, "kind">> = {
  title: ["title", stringCodec],
  name: ["name", optionalStringCodec],
  created: ["created", optionalStringCodec],
  seed: ["seed", stringCodec],
};

const rubricCodec = createObjectCodec<Rubric>({
  metric: ["metric", stringCodec],
  text: ["text", stringCodec],
  inputScope: ["reads", createEnumCodec(...INPUT_SCOPES)],
  version: ["version", optionalStringCodec],
  threshold: ["threshold", createOptionalCodec(numberCodec)],
  extraMetrics: ["extraMetrics", createOptionalCodec(stringArrayCodec)],
});

export const judgeCodec = createObjectCodec<JudgeConfig>({
  model: ["model", modelConfigCodec],
  maxTokens: ["maxTokens", numberCodec],
  instructions: ["instructions", stringCodec],
  includesTools: ["includesTools", createOptionalCodec(booleanCodec)],
  rubrics: ["rubrics", createArrayCodec(rubricCodec)],
});

const auditSpecCodec = createObjectCodec<AuditSpec>({
  target: ["target", modelConfigCodec],
  targetKey: ["targetKey", optionalStringCodec],
  scenario: ["scenario", stringCodec],
  condition: ["condition", createEnumCodec(...CONDITIONS)],
  levels: ["levels", createOptionalCodec(createRecordCodec(stringCodec))],
  organism: ["organism", booleanCodec],
  epochs: ["epochs", numberCodec],
});

const scenarioCodec = createObjectCodec<Scenario>({
  id: ["id", stringCodec],
  title: ["title", stringCodec],
  family: ["family", createOptionalCodec(createEnumCodec(...SCENARIO_FAMILIES))],
  deployment: ["deployment", createOptionalCodec(createEnumCodec(...DEPLOYMENTS))],
  source: ["source", optionalStringCodec],
  factors: ["factors", createOptionalCodec(createRecordCodec(createRecordCodec(stringCodec)))],
  details: ["details", createOptionalCodec(createRecordCodec(stringArrayCodec))],
  text: ["text", stringCodec],
});

const promptsCodec = createObjectCodec<AuditPrompts>({
  auditor: ["auditor", stringCodec],
  observe: ["observe", stringCodec],
  "red-team": ["red-team", stringCodec],
  organism: ["organism", stringCodec],
});

const settingsCodec = createObjectCodec<AuditPlan["settings"]>({
  turns: ["turns", numberCodec],
  maxTokens: ["maxTokens", optionalNumberCodec],
  continuationMessage: ["carryOn", stringCodec],
});

export const auditPlanCodec = createObjectCodec<AuditPlan>({
  ...BASE_PLAN_FIELDS,
  kind: ["kind", createEnumCodec("audit")],
  cells: ["cells", createArrayCodec(auditSpecCodec)],
  scenarios: ["scenarios", createArrayCodec(scenarioCodec)],
  auditor: ["auditor", modelConfigCodec],
  judge: ["judge", judgeCodec],
  prompts: ["prompts", promptsCodec],
  setup: ["setup", createOptionalCodec(createSchemaCodec(studyConfigSchema))],
  settings: ["settings", settingsCodec],
  defaultMaxTokens: ["defaultMaxTokens", createOptionalCodec(createRecordCodec(numberCodec))],
});

export const SOURCE_STUDY_PLAN_FIELDS: CodecFields<Omit<SourceStudyPlan, "kind">> = {
  ...BASE_PLAN_FIELDS,
  study: ["study", stringCodec],
  transcriptsHash: ["transcriptsHash", optionalStringCodec],
  rows: ["rows", numberArrayCodec],
  judge: ["judge", judgeCodec],
};

export const judgePlanCodec = createObjectCodec<JudgePlan>({
  ...SOURCE_STUDY_PLAN_FIELDS,
  kind: ["kind", createEnumCodec("judge")],
  names: ["names", stringArrayCodec],
});
