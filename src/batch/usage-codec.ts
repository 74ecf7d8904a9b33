import { createObjectCodec, createRecordCodec } from "./codec";
import type { UsageByConversation } from "./job-model-client";
import { costCodec, tokenCountCodec } from "./model-codecs";

export const usageByConversationCodec = createRecordCodec(
  createObjectCodec<UsageByConversation[string]>({
    input: ["input", tokenCountCodec],
    output: ["output", tokenCountCodec],
    cost: ["cost", costCodec],
  }),
);
