// Derives from a regular expression the byte patterns that the JSON of any matching transcript must contain.
import { type AST, parseRegExpLiteral } from "@eslint-community/regexpp";
import { greatest, min, range, sum } from "d3-array";
import type { BytePattern } from "./find-bytes";

/** Characters that JSON stores literally or as a \u escape. Surrogates and U+FFFD have no fixed byte sequence. */
const UNESCAPED_CHARACTERS = /[\w!#$%&'()*+\-.;<=>?@^`|~ \x80-\ud7ff\ue000-\ufffc]/g;
/** About how many different bytes are common in text. */
const COMMON_BYTE_COUNT = 80;

/** The steps kept from each end of a quantifier. Nested quantifiers would otherwise grow exponentially. */
const MAX_REPEAT_STEPS = 24;

/** One byte from a set (a string), or a variable-length span that contains one of the patterns, if any are listed. */
type PatternStep = string | BytePattern[];
const UNKNOWN_STEP: PatternStep = [];

const encoder = new TextEncoder();
/** Created lazily, since every command imports this module and few use it. */
let alphabet: { allCharacters: string; escapedCharacters: string } | undefined;

function createAlphabet(): NonNullable<typeof alphabet> {
  const allCharacters = range(256)
    .map((high) => String.fromCharCode(...range(256 * high, 256 * high + 256)))
    .join("");
  return { allCharacters, escapedCharacters: allCharacters.replace(UNESCAPED_CHARACTERS, "") };
}

/** One step per UTF-8 byte of the character that `source` matches, if all its matches have the same length. */
function getCharacterSteps(source: string): PatternStep[] {
  const pattern = new RegExp(source, "gi");
  const { allCharacters, escapedCharacters } = (alphabet ??= createAlphabet());
  const characters = escapedCharacters.search(pattern) < 0 && allCharacters.match(pattern);
  if (!characters) return [UNKNOWN_STEP];
  const [bytes, byteLength] = [encoder.encode(characters.join("")), encoder.encode(characters[0]).length];
  // The first character has the shortest encoding.
  if (bytes.length > byteLength * characters.length) return [UNKNOWN_STEP];
  return range(byteLength).map((byteIndex) =>
    String.fromCharCode(...new Set(bytes.filter((_, i) => i % byteLength === byteIndex))),
  );
}

function getQuantifierSteps({ element, min, max }: AST.Quantifier): PatternStep[] {
  const elementSteps = getElementSteps(element);
  const requiredSteps = range(Math.min(min, MAX_REPEAT_STEPS + 1)).flatMap(() => elementSteps);
  if (min === max && requiredSteps.length <= MAX_REPEAT_STEPS) return requiredSteps;
  return [...requiredSteps.slice(0, MAX_REPEAT_STEPS), UNKNOWN_STEP, ...requiredSteps.slice(-MAX_REPEAT_STEPS)];
}

function getElementSteps(element: AST.Element): PatternStep[] {
  switch (element.type) {
    case "Character":
      return getCharacterSteps(`\\u${element.value.toString(16).padStart(4, "0")}`);
    case "CharacterClass":
    case "CharacterSet":
      return getCharacterSteps(element.raw);
    case "Assertion":
      return [];
    case "Quantifier":
      return getQuantifierSteps(element);
    case "Group":
    case "CapturingGroup":
      if (element.type === "Group" && element.modifiers) return [UNKNOWN_STEP];
      if (element.alternatives.length > 1) return [getAlternationPatterns(element.alternatives)];
      return (element.alternatives[0].elements as AST.Element[]).flatMap(getElementSteps);
    default:
      return [UNKNOWN_STEP];
  }
}

/** The negative log probability of a chance match of the most common of `patterns`. */
function scoreRarity(patterns: BytePattern[]): number {
  return (
    min(patterns, (bytePattern) =>
      sum(bytePattern, ({ length }) => Math.log(COMMON_BYTE_COUNT / Math.max(2, length))),
    ) ?? -1
  );
}

function selectRarestPatterns({ elements }: AST.Alternative): BytePattern[] {
  const candidates: BytePattern[][] = [];
  const runs: BytePattern[] = [[]];
  for (const step of (elements as AST.Element[]).flatMap(getElementSteps)) {
    const run = runs.at(-1)!;
    if (typeof step !== "string") candidates.push(step);
    // Indentation in tool arguments is searched but not stored. It never directly follows a non-space character.
    if (typeof step !== "string" || (step.includes(" ") && (run.at(-1) ?? " ").includes(" "))) runs.push([]);
    else run.push(step);
  }
  return greatest([...runs.filter(({ length }) => length > 1).map((run) => [run]), ...candidates], scoreRarity) ?? [];
}

function getAlternationPatterns(alternatives: AST.Alternative[]): BytePattern[] {
  const patternsByAlternative = alternatives.map(selectRarestPatterns);
  return patternsByAlternative.every(({ length }) => length > 0) ? patternsByAlternative.flat() : [];
}

/** Patterns of which every match contains at least one. Empty if none can be derived. */
export function extractRequiredPatterns(pattern: RegExp): BytePattern[] {
  // In Unicode mode, k and s also match letters outside ASCII.
  return pattern.unicode ? [] : getAlternationPatterns(parseRegExpLiteral(pattern).pattern.alternatives);
}
