// The stored form of model configurations and replies.
import * as z from "zod/mini";
import { EFFORTS } from "../models/capabilities";
import type { ModelConfig } from "../models/model-config";
import type { ReplayData } from "../models/conversation";
import type { CustomPrice } from "../models/custom-price";
import type { ChatMessage, Reply, Usage } from "../models/model";
import { type Part, REASONING_KINDS } from "../study/transcript";
import {
  createArrayCodec,
  createEnumCodec,
  createObjectCodec,
  createOptionalCodec,
  createRecordCodec,
  createSchemaCodec,
  createUnionCodec,
  numberCodec,
  opaqueCodec,
  optionalNumberCodec,
  optionalStringCodec,
  stringCodec,
} from "./codec";

const priceCodec = createObjectCodec<CustomPrice>({
  input: ["input", numberCodec],
  output: ["output", numberCodec],
  cacheRead: ["cacheRead", optionalNumberCodec],
  cacheWrite: ["cacheWrite", optionalNumberCodec],
});

export const modelConfigCodec = createObjectCodec<ModelConfig>({
  name: ["name", stringCodec],
  effort: ["effort", createOptionalCodec(createEnumCodec(...EFFORTS))],
  baseUrl: ["baseUrl", optionalStringCodec],
  price: ["price", createOptionalCodec(priceCodec)],
  idleTimeoutSeconds: ["idleTimeoutSeconds", optionalNumberCodec],
});

export const partCodec = createUnionCodec<Part, "type">(["type", "type"], {
  text: createObjectCodec({ type: ["type", createEnumCodec("text")], text: ["text", stringCodec] }),
  reasoning: createObjectCodec({
    type: ["type", createEnumCodec("reasoning")],
    kind: ["kind", createEnumCodec(...REASONING_KINDS)],
    text: ["text", stringCodec],
  }),
  call: createObjectCodec({
    type: ["type", createEnumCodec("call")],
    id: ["id", stringCodec],
    name: ["name", stringCodec],
    arguments: ["arguments", createRecordCodec(opaqueCodec)],
    error: ["error", optionalStringCodec],
  }),
  result: createObjectCodec({
    type: ["type", createEnumCodec("result")],
    id: ["id", stringCodec],
    name: ["name", stringCodec],
    text: ["text", stringCodec],
    error: ["error", optionalStringCodec],
  }),
  media: createObjectCodec({
    type: ["type", createEnumCodec("media")],
    kind: ["kind", stringCodec],
    source: ["source", stringCodec],
  }),
  other: createObjectCodec({ type: ["type", createEnumCodec("other")], text: ["text", stringCodec] }),
});

// These come from a server. One malformed number must not make a journal unreadable.
export const tokenCountCodec = createSchemaCodec(z.catch(z.number(), 0));
export const costCodec = createSchemaCodec(z.catch(z.nullable(z.number()), null));

export const usageCodec = createObjectCodec<Usage>({
  input: ["input", tokenCountCodec],
  output: ["output", tokenCountCodec],
  cacheRead: ["cacheRead", tokenCountCodec],
  cacheWrite: ["cacheWrite", tokenCountCodec],
  reasoning: ["reasoning", tokenCountCodec],
});

const replayCodec = createObjectCodec<ReplayData>({
  model: ["model", stringCodec],
  native: ["native", opaqueCodec],
  usage: ["usage", usageCodec],
});

const chatMessageCodec = createObjectCodec<ChatMessage>({
  role: ["role", createEnumCodec("system", "user", "assistant", "tool")],
  parts: ["parts", createArrayCodec(partCodec)],
  replay: ["replay", createOptionalCodec(replayCodec)],
});

export const replyCodec = createObjectCodec<Reply>({
  message: ["message", chatMessageCodec],
  stop: ["stop", createEnumCodec("end", "length", "unknown")],
  finishReason: ["finishReason", optionalStringCodec],
  servedModel: ["servedModel", optionalStringCodec],
  usage: ["usage", usageCodec],
  cost: ["cost", costCodec],
});
