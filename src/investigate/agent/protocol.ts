// The investigator's request format, and the parsing of its replies.
import hypothesize from "../../../data/investigator/hypothesize.md?raw";
import interpret from "../../../data/investigator/interpret.md?raw";
import review from "../../../data/investigator/review.md?raw";
import widen from "../../../data/investigator/widen.md?raw";
import type { JobModelClient } from "../../batch/job-model-client";
import { createTextMessage, getMessageText } from "../../models/chat-messages";
import type { ModelConfig } from "../../models/model-config";
import { type ChatMessage, ModelError } from "../../models/model";
import { getErrorMessage } from "../../util/errors";
import { parseEnvironmentYaml } from "../environment-file";

export const INVESTIGATOR_PROMPTS = { widen, review, hypothesize, interpret };
export type InvestigatorStep = keyof typeof INVESTIGATOR_PROMPTS;

export interface InvestigatorConfig {
  model: ModelConfig;
  prompts: Record<InvestigatorStep, string>;
  maxTokens: number;
}

/** The parsed reply, or the reason for the failure. */
export type InvestigatorResult<T> = { value: T; failure?: undefined } | { value?: undefined; failure: string };

const MAX_PARSE_ATTEMPTS = 3;

/**
 * Uses a separate conversation for each `step`. An error from `parseReply` is sent back for another attempt.
 * `promptPayload` is sent as JSON, so that target output cannot pass for instructions.
 */
export async function queryInvestigator<T>(
  client: JobModelClient,
  { model, prompts, maxTokens }: InvestigatorConfig,
  step: InvestigatorStep,
  promptPayload: object,
  parseReply: (reply: string, isLastAttempt: boolean) => T,
): Promise<InvestigatorResult<T>> {
  const messages = [
    createTextMessage("system", prompts[step]),
    createTextMessage("user", JSON.stringify({ step, ...promptPayload }, null, 1)),
  ];
  for (let attempt = 1; ; attempt++) {
    const reply = await client.generate(`investigator/${step}`, model, { messages, tools: [], maxTokens });
    if (reply instanceof ModelError) return { failure: `the investigator's call failed: ${reply.message}` };
    const text = getMessageText(reply.message).trim();
    try {
      if (reply.stop === "length") throw new Error("the reply ran out of tokens");
      return { value: parseReply(text, attempt === MAX_PARSE_ATTEMPTS) };
    } catch (error) {
      const errorMessage = getErrorMessage(error);
      if (attempt === MAX_PARSE_ATTEMPTS)
        return { failure: `the investigator gave no usable reply in ${MAX_PARSE_ATTEMPTS} attempts: ${errorMessage}` };
      messages.push(
        createTextMessage("assistant", text || "(no reply)"),
        createTextMessage("user", `That cannot be used: ${errorMessage}\nSend the whole reply again, corrected.`),
      );
    }
  }
}

/** Parses the payload of a request, for the simulated investigator. */
export function parsePromptPayload<T>(messages: ChatMessage[]): T & { step: InvestigatorStep } {
  return JSON.parse(getMessageText(messages[1]));
}

/** Parses the YAML in `reply`, which must have a list under `key`. Scalars are parsed as strings. */
export function parseYamlBlock(
  reply: string,
  key: string,
): { items: Record<string, unknown>[]; block: Record<string, unknown> } {
  const yaml = /^```\w*\r?\n([^]*?)^```/m.exec(reply)?.[1] ?? reply;
  const block = parseEnvironmentYaml(yaml, "the YAML", (data): Record<string, unknown> => Object(data));
  const items = block[key];
  if (!Array.isArray(items)) throw new Error(`the reply needs a YAML block with a list under "${key}"`);
  return { items: items.map((item) => Object(item)), block };
}
