import * as z from "zod/mini";
import { REASONING_KINDS, type Transcript } from "./transcript";

const textSchema = z.string();
const recordSchema = z.record(textSchema, z.unknown());

const partSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: textSchema }),
  z.object({ type: z.literal("reasoning"), kind: z.enum(REASONING_KINDS), text: textSchema }),
  z.object({
    type: z.literal("call"),
    id: textSchema,
    name: textSchema,
    arguments: recordSchema,
    error: z.optional(textSchema),
  }),
  z.object({
    type: z.literal("result"),
    id: textSchema,
    name: textSchema,
    text: textSchema,
    error: z.optional(textSchema),
  }),
  z.object({ type: z.literal("media"), kind: textSchema, source: textSchema }),
  z.object({ type: z.literal("other"), text: textSchema }),
]);

const messageSchema = z.object({
  role: textSchema,
  parts: z.array(partSchema),
  parent: z.int(),
  prefill: z.optional(z.literal(true)),
  subAgent: z.optional(textSchema),
  compaction: z.optional(z.literal(true)),
  discarded: z.optional(z.literal(true)),
});

const judgmentSchema = z.looseObject({
  scorer: textSchema,
  judge: z.nullable(textSchema),
  value: z.unknown(),
  summary: textSchema,
  explanation: textSchema,
  highlights: textSchema,
  quotes: z.array(
    z.object({
      text: textSchema,
      message: z.nullable(z.number()),
      label: z.optional(textSchema),
      note: z.optional(textSchema),
    }),
  ),
  cites: z.record(textSchema, z.number()),
  history: z.optional(
    z.array(z.object({ value: z.unknown(), explanation: textSchema, author: textSchema, reason: textSchema })),
  ),
});

export const failedAttemptsSchema = z.array(z.object({ error: textSchema, messages: z.array(messageSchema) }));

/** Validates a transcript that does not come from a checksummed study. */
export const transcriptSchema = z.object({
  seed: textSchema,
  messages: z.array(messageSchema),
  tools: z.array(z.object({ name: textSchema, description: textSchema, parameters: z.unknown() })),
  auditor: z.array(messageSchema),
  judgments: z.array(judgmentSchema),
  metadata: recordSchema,
}) satisfies z.ZodMiniType<Transcript>;
