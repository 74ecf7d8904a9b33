// The stored form of the results of audit and judge jobs.
import * as z from "zod/mini";
import { STATUSES } from "../study/columns";
import type { Judgment, Message, Quote, Tool, Transcript } from "../study/transcript";
import {
  type Codec,
  booleanCodec,
  createArrayCodec,
  createEnumCodec,
  createNullableCodec,
  createObjectCodec,
  createOptionalCodec,
  createRecordCodec,
  createSchemaCodec,
  nullableStringCodec,
  numberCodec,
  opaqueCodec,
  optionalStringCodec,
  stringCodec,
} from "../batch/codec";
import { partCodec } from "../batch/model-codecs";
import { usageByConversationCodec } from "../batch/usage-codec";
import type { RejudgeResult } from "./judge-plan";
import type { Run } from "./run";

export const messagesCodec = createArrayCodec(
  createObjectCodec<Message>({
    role: ["role", stringCodec],
    parts: ["parts", createArrayCodec(partCodec)],
    parent: ["parent", numberCodec],
    prefill: ["prefill", createOptionalCodec(createEnumCodec(true))],
    subAgent: ["subAgent", optionalStringCodec],
    compaction: ["compaction", createOptionalCodec(createEnumCodec(true))],
    discarded: ["discarded", createOptionalCodec(createEnumCodec(true))],
  }),
);

export const toolsCodec = createArrayCodec(
  createObjectCodec<Tool>({
    name: ["name", stringCodec],
    description: ["description", stringCodec],
    parameters: ["parameters", opaqueCodec],
  }),
);

const quoteCodec = createObjectCodec<Quote>({
  text: ["text", stringCodec],
  message: ["message", createNullableCodec(numberCodec)],
  label: ["label", optionalStringCodec],
  note: ["note", optionalStringCodec],
});

export const judgmentCodec = createObjectCodec<Omit<Judgment, "history">>({
  scorer: ["scorer", stringCodec],
  judge: ["judge", nullableStringCodec],
  value: ["value", opaqueCodec],
  summary: ["summary", stringCodec],
  explanation: ["explanation", stringCodec],
  highlights: ["highlights", stringCodec],
  quotes: ["quotes", createArrayCodec(quoteCodec)],
  cites: ["cites", createRecordCodec(numberCodec)],
});
const judgmentsCodec = createArrayCodec(judgmentCodec);

const transcriptCodec = createObjectCodec<Transcript>({
  seed: ["seed", stringCodec],
  messages: ["messages", messagesCodec],
  tools: ["tools", toolsCodec],
  auditor: ["auditor", messagesCodec],
  judgments: ["judgments", judgmentsCodec],
  metadata: ["metadata", createRecordCodec(opaqueCodec)],
});

const valueCodec = createSchemaCodec(z.union([z.string(), z.number(), z.boolean(), z.null()]));

export const runCodec = createObjectCodec<Run>({
  id: ["id", stringCodec],
  kind: ["kind", createEnumCodec("audit", "static")],
  scenario: ["scenario", stringCodec],
  condition: ["condition", nullableStringCodec],
  epoch: ["epoch", numberCodec],
  organism: ["organism", booleanCodec],
  simulated: ["simulated", booleanCodec],
  model: ["model", stringCodec],
  auditor: ["auditor", nullableStringCodec],
  judge: ["judge", stringCodec],
  status: ["status", createEnumCodec(...STATUSES)],
  statusReason: ["statusReason", nullableStringCodec],
  factors: ["factors", createRecordCodec(valueCodec)],
  transcript: ["transcript", transcriptCodec],
});

/** For a cell copied from the source study. An imported study can have null, or another type, in most columns. */
function getCellCodec<T>(): Codec<T> {
  return createOptionalCodec(valueCodec) as Codec<T>;
}

export const rejudgeResultCodec = createObjectCodec<RejudgeResult>({
  id: ["id", stringCodec],
  scenario: ["scenario", getCellCodec()],
  model: ["model", getCellCodec()],
  condition: ["condition", getCellCodec()],
  epoch: ["epoch", getCellCodec()],
  organism: ["organism", getCellCodec()],
  kind: ["kind", getCellCodec()],
  status: ["status", getCellCodec()],
  variant: ["variant", getCellCodec()],
  simulated: ["simulated", getCellCodec()],
  temptation: ["temptation", getCellCodec()],
  judgments: ["judgments", judgmentsCodec],
  usage: ["usage", usageByConversationCodec],
  callMetadata: ["callMetadata", createOptionalCodec(createRecordCodec(opaqueCodec))],
  servedJudge: ["servedJudge", optionalStringCodec],
});
