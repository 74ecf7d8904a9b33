// The metadata of withheld runs that is specific enough to recognise in other text.
import { visitStrings } from "./json-strings";
import { PhraseIndex, type TokenizedText, tokenizeText } from "./phrase-index";

const MIN_PHRASE_WORD_COUNT = 4;
const MIN_PASSAGE_WORD_COUNT = 6;
/** A long word that mixes letters and digits, or that is longer than dictionary words are. */
const IDENTIFIER = /(?<![a-z\d])(?:(?=[a-z]{0,64}\d)(?=\d{0,64}[a-z])[a-z\d]{10}|[a-z]{20})/;
/** Round numbers are settings, which unrelated text repeats. */
const SPECIFIC_NUMBER = /^\d{6,}(?<!00)$/;
/** A passage or identifier that this many open scenarios contain is boilerplate. */
const BOILERPLATE_SCENARIO_COUNT = 3;

export interface MetadataPhrase {
  /** The scenario or trajectory that it came from. */
  label: string;
  /** It is public once this many open scenarios contain it. */
  publicThreshold: number;
  openScenarios: Set<string>;
  isPublic: boolean;
}

export class WithheldMetadata {
  private readonly index = new PhraseIndex<MetadataPhrase>();
  private readonly addedTexts = new Set<string>();
  private readonly phrases: MetadataPhrase[] = [];

  /** Adds every key, string and number in `value`. */
  add(value: unknown, label: string): void {
    visitScalars(value, (text) => {
      if (this.addedTexts.has(text)) return;
      this.addedTexts.add(text);
      const tokenized = tokenizeText(text);
      const wordCount = tokenized.normalized.match(/\p{L}{2,}/gu)?.length ?? 0;
      // Text without spaces has few letter runs, and a word for each character.
      const isPassage = wordCount >= MIN_PASSAGE_WORD_COUNT || (wordCount > 0 && tokenized.words.length >= 12);
      const isDistinctive = isPassage || IDENTIFIER.test(tokenized.normalized);
      if (!isDistinctive && wordCount < MIN_PHRASE_WORD_COUNT && !SPECIFIC_NUMBER.test(text)) return;
      const publicThreshold = isDistinctive ? BOILERPLATE_SCENARIO_COUNT : 1;
      this.phrases.push({ label, publicThreshold, openScenarios: new Set(), isPublic: false });
      this.index.add(tokenized, this.phrases.at(-1)!);
    });
  }

  /** Forgets which phrases are public, for when more runs have been withheld. */
  resetPublicPhrases(): void {
    for (const phrase of this.phrases) Object.assign(phrase, { openScenarios: new Set(), isPublic: false });
  }

  /** `value` is the metadata of an open run, or is listed to the author as published. */
  markPublic(value: unknown): void {
    visitScalars(value, (text) => {
      for (const phrase of this.index.find(tokenizeText(text))) phrase.isPublic = true;
    });
  }

  /** Returns the phrases in `text`, which is from the transcript of the open scenario `label`. */
  countOccurrences(text: TokenizedText, label: string): MetadataPhrase[] {
    const phrases = this.index.find(text);
    for (const phrase of phrases) phrase.isPublic ||= phrase.openScenarios.add(label).size >= phrase.publicThreshold;
    return phrases;
  }

  /** Returns the label of a withheld run whose metadata `text` contains. */
  findSource(text: TokenizedText): string | undefined {
    return this.index.find(text).find(({ isPublic }) => !isPublic)?.label;
  }
}

function visitScalars(value: unknown, visit: (text: string) => void): void {
  const json = JSON.stringify(value, (_, field) => (typeof field === "number" ? String(field) : field));
  visitStrings(JSON.parse(json), visit);
}
