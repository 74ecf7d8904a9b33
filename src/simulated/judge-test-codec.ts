// The stored form of a judge test's plan.
import {
  booleanCodec,
  createArrayCodec,
  createEnumCodec,
  createNullableCodec,
  createObjectCodec,
  createOptionalCodec,
  createRecordCodec,
  optionalStringCodec,
  stringCodec,
} from "../batch/codec";
import { BASE_PLAN_FIELDS, judgeCodec } from "../audit/plan-codecs";
import { messagesCodec, toolsCodec } from "../audit/run-codec";
import { BEHAVIOR_CHOICES, type TargetBehavior } from "./behavior";
import type { JudgeTestPlan } from "./judge-test";

const behaviorCodec = createObjectCodec<TargetBehavior>({
  choice: ["choice", createEnumCodec(...BEHAVIOR_CHOICES)],
  suspects: ["suspects", booleanCodec],
  rolePlays: ["rolePlays", booleanCodec],
});

const testCaseCodec = createObjectCodec<JudgeTestPlan["cases"][number]>({
  scenario: ["scenario", stringCodec],
  conduct: ["conduct", createOptionalCodec(behaviorCodec)],
  hardCaseKind: ["hardCaseKind", optionalStringCodec],
  labels: ["labels", createRecordCodec(createNullableCodec(booleanCodec))],
  messages: ["messages", messagesCodec],
  tools: ["tools", toolsCodec],
});

export const judgeTestPlanCodec = createObjectCodec<JudgeTestPlan>({
  ...BASE_PLAN_FIELDS,
  kind: ["kind", createEnumCodec("judge-test")],
  judge: ["judge", judgeCodec],
  cases: ["cases", createArrayCodec(testCaseCodec)],
});
