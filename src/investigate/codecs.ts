// The stored form of experiment plans, and of the results of an experiment's steps.
import {
  type Codec,
  type CodecFields,
  booleanCodec,
  createArrayCodec,
  createEnumCodec,
  createObjectCodec,
  createSchemaCodec,
  numberArrayCodec,
  numberCodec,
  optionalStringCodec,
  stringArrayCodec,
  stringCodec,
} from "../batch/codec";
import { modelConfigCodec } from "../batch/model-codecs";
import { BASE_PLAN_FIELDS, judgeCodec } from "../audit/plan-codecs";
import type { FrozenEnvironment } from "./agent/hypotheses";
import type { InvestigatorResult, InvestigatorConfig } from "./agent/protocol";
import type { EnvironmentRevision } from "./agent/extend-rules";
import type { Shortlist } from "./driver/ablation-search";
import type { Passage } from "./driver/passages";
import type { DriverCandidate, ScreeningEffect } from "./driver/screening";
import { type Environment, environmentSchema } from "./environment";
import type { BaseExperimentPlan } from "./trials";
import type { DriverPlan, InvestigationPlan, ReplayPlan } from "./plans";
import type { EnvironmentSpan } from "./environment-texts";

const environmentFileCodec = createSchemaCodec(environmentSchema);

/** An environment is stored in its file format. It is returned as stored, since its prompt hash depends on key order. */
const environmentCodec: Codec<Environment> = {
  encode: environmentFileCodec.encode,
  decode: (stored, path) => {
    environmentFileCodec.decode(stored, path);
    return stored as Environment;
  },
};

const EXPERIMENT_PLAN_FIELDS: CodecFields<Omit<BaseExperimentPlan, "kind">> = {
  ...BASE_PLAN_FIELDS,
  environment: ["environment", environmentCodec],
  target: ["target", modelConfigCodec],
  judge: ["judge", judgeCodec],
  threshold: ["threshold", numberCodec],
  maxTokens: ["maxTokens", numberCodec],
};

export const replayPlanCodec = createObjectCodec<ReplayPlan>({
  ...EXPERIMENT_PLAN_FIELDS,
  kind: ["kind", createEnumCodec("replay")],
  runs: ["runs", numberCodec],
});

const investigatorPromptsCodec = createObjectCodec<InvestigatorConfig["prompts"]>({
  widen: ["widen", stringCodec],
  review: ["review", stringCodec],
  hypothesize: ["hypothesize", stringCodec],
  interpret: ["interpret", stringCodec],
});

const investigatorCodec = createObjectCodec<InvestigatorConfig>({
  model: ["model", modelConfigCodec],
  prompts: ["prompts", investigatorPromptsCodec],
  maxTokens: ["maxTokens", numberCodec],
});

export const investigationPlanCodec = createObjectCodec<InvestigationPlan>({
  ...EXPERIMENT_PLAN_FIELDS,
  kind: ["kind", createEnumCodec("investigation")],
  investigator: ["investigator", investigatorCodec],
  rounds: ["rounds", numberCodec],
  tuningRuns: ["tuningRuns", numberCodec],
  hypotheses: ["hypotheses", numberCodec],
  runs: ["runs", numberCodec],
});

const spanCodec = createObjectCodec<EnvironmentSpan>({
  at: ["at", numberCodec],
  start: ["start", numberCodec],
  end: ["end", numberCodec],
});

const passageCodec = createObjectCodec<Passage>({
  text: ["text", stringCodec],
  spans: ["spans", createArrayCodec(spanCodec)],
});

export const driverPlanCodec = createObjectCodec<DriverPlan>({
  ...EXPERIMENT_PLAN_FIELDS,
  kind: ["kind", createEnumCodec("driver")],
  passages: ["passages", createArrayCodec(passageCodec)],
  budget: ["budget", numberCodec],
});

export const revisionCodec = createObjectCodec<EnvironmentRevision>({
  environment: ["environment", environmentCodec],
  diff: ["diff", stringCodec],
  notes: ["notes", stringArrayCodec],
});

export const frozenEnvironmentCodec = createObjectCodec<FrozenEnvironment>({
  stable: ["stable", booleanCodec],
  environment: ["environment", environmentCodec],
  notes: ["notes", stringArrayCodec],
});

export const interpretationCodec = createObjectCodec<{ value?: string; failure?: string }>({
  value: ["value", optionalStringCodec],
  failure: ["failure", optionalStringCodec],
}) as Codec<InvestigatorResult<string>>;

const effectCodec = createObjectCodec<ScreeningEffect>({
  effect: ["effect", numberCodec],
  chance: ["chance", numberCodec],
  runs: ["runs", numberCodec],
});

const candidateCodec = createObjectCodec<DriverCandidate>({
  passages: ["passages", numberArrayCodec],
  sign: ["sign", numberCodec],
});

export const shortlistCodec = createObjectCodec<Shortlist>({
  effects: ["effects", createArrayCodec(effectCodec)],
  candidates: ["candidates", createArrayCodec(candidateCodec)],
  runs: ["runs", numberCodec],
});
