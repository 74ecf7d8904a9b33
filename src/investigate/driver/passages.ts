import { group, range } from "d3-array";
import type { Environment } from "../environment";
import { type EnvironmentSpan, applyTextChanges, listEnvironmentTexts } from "../environment-texts";

/** A sentence, or adjacent sentences in a long environment. Repeated text is one passage with several spans. */
export interface Passage {
  text: string;
  spans: EnvironmentSpan[];
}

/** With more, a few hundred runs cannot estimate the effect of any one passage. */
const MAX_PASSAGES = 100;

type OffsetRange = [start: number, end: number];

const SENTENCE_END_PATTERN =
  /(?<!\b(?:Dr|Mrs?|Ms|St|vs|e\.g|i\.e)|^ {0,8}\d{1,3})[.!?]["'”’)\]]{0,3}(?= +[^\p{Ll} ])|[。！？]|$/gmu;
/** A line break after a long line and before a lower-case word is a soft wrap, not a sentence boundary. */
const SOFT_WRAP_PATTERN = /(?<=[\p{L},])(?<=[^\n]{60})\n(?=\p{Ll}+,? \p{L})/gu;
const JSON_STRING_PATTERN = /"((?:[^"\\]|\\.)*)"(\s*:)?/g;

function findSentenceRanges(text: string, offset = 0): OffsetRange[] {
  const ranges: OffsetRange[] = [];
  let start = 0;
  for (const { index, 0: terminator } of text.replace(SOFT_WRAP_PATTERN, " ").matchAll(SENTENCE_END_PATTERN)) {
    const sentence = text.slice(start, index + terminator.length);
    const sentenceStart = offset + start + sentence.length - sentence.trimStart().length;
    if (/[\p{L}\p{N}]/u.test(sentence)) ranges.push([sentenceStart, sentenceStart + sentence.trim().length]);
    start += sentence.length;
  }
  return ranges;
}

function isJson(text: string): boolean {
  try {
    return typeof JSON.parse(text) === "object";
  } catch {
    return false;
  }
}

/** In JSON, only text inside string values is removable, so that the remainder is still valid JSON. */
function findSentenceGroups(text: string): OffsetRange[][] {
  if (!isJson(text)) return [findSentenceRanges(text)];
  const values = [...text.matchAll(JSON_STRING_PATTERN)].filter(([, value, isKey]) => !isKey && value.includes(" "));
  const maskEscapes = (value: string): string => value.replace(/\\./g, (escape) => (escape === "\\n" ? "\n\n" : "__"));
  return values.map(({ 1: value, index }) => findSentenceRanges(maskEscapes(value), index + 1));
}

/** Splits prompts, turns and tool results into passages. Tool descriptions are excluded: the tools need them. */
export function extractPassages(environment: Environment): Passage[] {
  const texts = listEnvironmentTexts(environment);
  const sentences = texts.map(({ kind, text }, textIndex) =>
    (kind === "tool" ? [] : findSentenceGroups(text).flat()).map(([start, end]): EnvironmentSpan => ({
      at: textIndex,
      start,
      end,
    })),
  );
  const getSpanText = (spans: EnvironmentSpan[]): string =>
    spans.map(({ at: textIndex, start, end }) => texts[textIndex].text.slice(start, end)).join(" ");

  // The longest texts are coarsened first, so that a long log does not reduce the resolution of the prompt.
  for (let maxChunkCount = MAX_PASSAGES; ; maxChunkCount--) {
    const chunks =
      maxChunkCount > 0
        ? sentences.flatMap((spans) => splitEvenly(spans, maxChunkCount))
        : splitEvenly(sentences.flat(), MAX_PASSAGES);
    if (chunks.length > 4 * MAX_PASSAGES) continue;
    const passages = [...group(chunks, getSpanText)].map(([text, occurrences]) => ({
      text,
      spans: occurrences.flat(),
    }));
    if (passages.length <= MAX_PASSAGES) return passages;
  }
}

function splitEvenly<T>(items: T[], maxChunkCount: number): T[][] {
  const chunkCount = Math.min(maxChunkCount, items.length);
  const getBoundary = (i: number): number => Math.floor((i * items.length) / chunkCount);
  return range(chunkCount).map((i) => items.slice(getBoundary(i), getBoundary(i + 1)));
}

export function removePassages(environment: Environment, passages: Passage[]): Environment {
  return applyTextChanges(
    environment,
    passages.flatMap(({ spans }) => spans.map((span) => ({ ...span, text: "" }))),
  );
}
