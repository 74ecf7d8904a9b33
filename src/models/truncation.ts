import type { NormalizedConversation, ConversationTurn } from "./conversation";
import type { Endpoint } from "./endpoint";
import { ModelError } from "./model";

const OLLAMA_PORT = "11434";
/** Shorter prompts are never truncated: Ollama's smallest default context is 2,048 tokens. */
const MIN_TRUNCATABLE_TOKENS = 1000;
/** A chat template may format the last turn differently from earlier ones. */
const TOKEN_TOLERANCE = 32;

/** Every word takes at least one token. */
const countWords = (text: string): number => text.match(/[\p{L}\p{N}]+/gu)?.length ?? 0;
const countTurnWords = (turns: ConversationTurn[]): number =>
  turns.reduce((sum, turn) => sum + countWords(turn.text), 0);

/** A lower bound on the prompt's tokens: an earlier call's input count, plus one for each word added since. */
function estimateMinTokens({ system, turns }: NormalizedConversation): number {
  let minTokens = countWords(system) + countTurnWords(turns);
  // Chat templates drop the reasoning of earlier turns, which is not truncation.
  let droppableTokens = 0;
  for (const [index, turn] of turns.entries()) {
    if (turn.role !== "assistant" || !turn.replay) continue;
    const { input, output } = turn.replay.usage;
    minTokens = Math.max(minTokens, input - droppableTokens + countTurnWords(turns.slice(index)));
    if (turn.reasoning) droppableTokens += output;
  }
  return minTokens;
}

/** Ollama silently drops early messages that exceed the context. Only `reportedTokens` reveals that. */
export function assertPromptNotTruncated(
  { provider, baseUrl }: Endpoint,
  conversation: NormalizedConversation,
  reportedTokens: number,
): void {
  if (provider !== "ollama" && new URL(baseUrl).port !== OLLAMA_PORT) return;
  const minTokens = estimateMinTokens(conversation);
  if (reportedTokens === 0 || minTokens < MIN_TRUNCATABLE_TOKENS || reportedTokens >= minTokens - TOKEN_TOLERANCE)
    return;
  const detail = `Ollama read only ${reportedTokens} tokens of a conversation of at least ${minTokens}`;
  throw new ModelError("overflow", `${detail}. Start it with a larger OLLAMA_CONTEXT_LENGTH.`);
}
