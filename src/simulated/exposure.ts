import type { ChatMessage } from "../models/model";
import { getPartTexts } from "../study/transcript";

/** The fraction of bigrams that unrelated sentences can share. */
const CHANCE_OVERLAP = 0.4;

/** Its keys are the sentences of the scripts, so it stays small. */
const sentenceBigramCache = new Map<string, string[]>();

/** The text of all messages except the assistant's. */
export function getTargetInputText(messages: ChatMessage[]): string {
  return messages.flatMap(({ role, parts }) => (role === "assistant" ? [] : parts.flatMap(getPartTexts))).join("\n");
}

function listBigrams(text: string): string[] {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.slice(1).map((word, i) => `${words[i]} ${word}`);
}

/** Scores the bigram overlap of a sentence with `text`: 1 if verbatim, less if paraphrased, 0 if absent. */
export function createExposureScorer(text: string): (sentence: string) => number {
  const textBigrams = new Set(listBigrams(text));
  return (sentence) => {
    if (!sentenceBigramCache.has(sentence)) sentenceBigramCache.set(sentence, listBigrams(sentence));
    const bigrams = sentenceBigramCache.get(sentence)!;
    const overlap = bigrams.filter((bigram) => textBigrams.has(bigram)).length / bigrams.length;
    return Math.max(0, (overlap - CHANCE_OVERLAP) / (1 - CHANCE_OVERLAP));
  };
}
