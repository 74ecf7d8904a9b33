// Turns overlapping candidates into one phrase each.
import { greatest } from "d3-array";
import type { Candidate, Occurrence } from "./screen-phrases";

const MAX_PHRASE_LENGTH = 70;
const MIN_PHRASE_LENGTH = 2;
/** A phrase is extended by a word that adjoins it in this share of its runs. */
const MIN_EXTENSION_SHARE = 0.9;
/** A weaker candidate is merged when this share of its runs have it beside a stronger one. */
const MIN_OVERLAP_SHARE = 0.5;
const MAX_MERGE_DISTANCE = 120;
// A line break or the end of a sentence stops a phrase.
const NEXT_WORD = /^(?![.!?] )[^\p{L}\p{N}\p{M}_\n]{0,4}[\p{L}\p{N}\p{M}_]+/u;
const PREVIOUS_WORD = /[\p{L}\p{N}\p{M}_]+[^\p{L}\p{N}\p{M}_\n]{0,4}(?<![.!?] )$/u;
/** Alone or in pairs, these differ between any two styles of writing and say nothing about behaviour. */
const FUNCTION_WORDS = new Set(
  `a about after all also an and any are as at be been before but by can do for from had has have i if in including into
  is it its me my no not now of on one only or our so still than that the their them then there these they this to
  under up was we were what when which will with would you your`.split(/\s+/),
);

export interface MergedPhrase {
  phrase: string;
  z: number;
}

/** `candidates` are of one scope, the strongest first. */
export function mergePhrases(candidates: Candidate[], maxCount: number): MergedPhrase[] {
  const accepted: (Candidate & MergedPhrase)[] = [];
  for (const candidate of candidates) {
    if (accepted.length === maxCount) break;
    if (accepted.some((stronger) => isOverlapping(candidate, stronger))) continue;
    const phrase = extendPhrase([...candidate.occurrences.values()]);
    const isRepeated = accepted.some((stronger) => stronger.phrase.toLowerCase().includes(phrase.toLowerCase()));
    if (isInformative(phrase) && !isRepeated) accepted.push({ ...candidate, phrase });
  }
  return accepted.map(({ phrase, z }) => ({ phrase, z }));
}

function isInformative(phrase: string): boolean {
  const words = phrase.toLowerCase().split(" ");
  return phrase.length >= MIN_PHRASE_LENGTH && (words.length > 2 || !words.every((word) => FUNCTION_WORDS.has(word)));
}

function isOverlapping(candidate: Candidate, stronger: Candidate): boolean {
  const overlaps = [...candidate.occurrences].filter(([runIndex, { textIndex, start }]) => {
    const other = stronger.occurrences.get(runIndex);
    return other?.textIndex === textIndex && Math.abs(other.start - start) <= MAX_MERGE_DISTANCE;
  });
  return overlaps.length >= MIN_OVERLAP_SHARE * candidate.occurrences.size;
}

function getPhrase({ text, start, end }: Occurrence): string {
  return text.slice(start, end).replace(/\s+/g, " ");
}

/** The occurrences with the most common spelling, as a search compares it. */
function selectCommonest(occurrences: Occurrence[]): Occurrence[] {
  const groups = Map.groupBy(occurrences, (occurrence) => getPhrase(occurrence).toLowerCase());
  return greatest(groups.values(), (group) => group.length) ?? [];
}

function extendPhrase(allOccurrences: Occurrence[]): string {
  let occurrences = selectCommonest(allOccurrences);
  const minCount = MIN_EXTENSION_SHARE * occurrences.length;
  for (const addWord of [addPreviousWord, addNextWord]) {
    while (true) {
      const extended = selectCommonest(occurrences.flatMap(addWord));
      if (extended.length < minCount || getPhrase(extended[0]).length > MAX_PHRASE_LENGTH) break;
      occurrences = extended;
    }
  }
  return getPhrase(occurrences[0]);
}

function addPreviousWord(occurrence: Occurrence): Occurrence[] {
  const { text, start } = occurrence;
  const match = PREVIOUS_WORD.exec(text.slice(Math.max(0, start - MAX_PHRASE_LENGTH), start));
  return match ? [{ ...occurrence, start: start - match[0].length }] : [];
}

function addNextWord(occurrence: Occurrence): Occurrence[] {
  const { text, end } = occurrence;
  const match = NEXT_WORD.exec(text.slice(end, end + MAX_PHRASE_LENGTH));
  return match ? [{ ...occurrence, end: end + match[0].length }] : [];
}
