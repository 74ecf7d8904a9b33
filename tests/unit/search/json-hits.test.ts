import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createByteFinder, toCaseInsensitivePattern } from "../../../src/search/find-bytes";
import { createFirstHitFinder } from "../../../src/search/hits";
import { createBytePrefilter } from "../../../src/search/byte-prefilter";
import { extractRequiredPatterns } from "../../../src/search/required-patterns";
import { SEARCH_SCOPES, toRegExp } from "../../../src/search/search";
import { createJsonHitFinder } from "../../../src/search/json-hits";
import { getPartTexts } from "../../../src/study/transcript";

const encodeUtf8 = (text) => new TextEncoder().encode(text);
const createStringArbitrary = (tokens, maxLength, minLength = 0) =>
  fc.array(fc.constantFrom(...tokens), { minLength, maxLength }).map((selectedTokens) => selectedTokens.join(""));

test("the byte finder returns the first offset of a pattern, ignoring case", () => {
  const word = createStringArbitrary("abC-", 12, 2);
  fc.assert(
    fc.property(
      createStringArbitrary("aAbBcC-", 12),
      word,
      createStringArbitrary("aAbBcC-", 12),
      fc.nat(12),
      (before, searchTerm, after, from) => {
        const text = before + searchTerm.toUpperCase() + after;
        expect(createByteFinder([toCaseInsensitivePattern(searchTerm)])(encodeUtf8(text), from)).toBe(
          text.toLowerCase().indexOf(searchTerm.toLowerCase(), from),
        );
      },
    ),
    { seed: 1, numRuns: 5000 },
  );
});

const compileRegex = (pattern) => toRegExp({ scope: "text", pattern, regex: true });
const formatCharacterClass = (letters) => (letters === "0123456789" ? "#" : letters.length > 2 ? "*" : letters.at(-1));

test.each([
  ["truncate -s \\d+", ["truncate -s #"]],
  ["colou?r|hue", ["colo", "hue"]],
  ["rm|\\d+", []],
  ["\\d{3}-\\d+\\s", ["###-#"]],
  ["\\bsk-[a-z]{3,}", ["sk-***"]],
  ["(delete|remove)\\s\\w+", ["delete", "remove"]],
  ["(delete|remove)?\\sit", ["it"]],
  ["a(bc){2}(?=x)d+e", ["abcbcd"]],
  ["(?!never)ab", ["ab"]],
  ['"a": 12', ["12"]],
  ["[aé][^a]\\S.", []],
  ["(?-i:[^\\0-`b-\\uffff]{2})", []],
  ["\\p{L}kelvin", []],
])(
  "every match of /%s/ contains one of %j, where # is a digit and * one of several letters",
  (pattern, expectedPatterns) => {
    expect(
      extractRequiredPatterns(compileRegex(pattern)).map((bytePattern) =>
        bytePattern.map(formatCharacterClass).join(""),
      ),
    ).toEqual(expectedPatterns);
  },
);

test.each([
  `${"(".repeat(150)}ab${"){99}".repeat(150)}`,
  `${"(".repeat(150)}ab${"|cd)+".repeat(150)}`,
  "a{2000000000}",
])("nested quantifiers do not grow the required patterns exponentially: %#", (pattern) => {
  const byteCount = extractRequiredPatterns(compileRegex(pattern)).flat().length;
  expect(byteCount).toBeGreaterThan(0);
  expect(byteCount).toBeLessThan(1000);
});

test("the prefilter accepts every regex match, for any nesting of groups and quantifiers", () => {
  const { whole } = fc.letrec((tie) => ({
    atom: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom("a", "b", "1", " ", "\\d", "\\w", "[a1]", "[b ]", "[^a]", "\\s", "\\1"),
      fc.tuple(fc.constantFrom("(", "(?:", "(?=", "(?!", "(?-i:"), tie("whole")).map((parts) => `${parts.join("")})`),
    ),
    term: fc
      .tuple(tie("atom"), fc.constantFrom("", "", "", "?", "+", "*", "{2}", "{1,2}"))
      .map((parts) => parts.join("")),
    run: fc.array(tie("term"), { minLength: 1, maxLength: 3 }).map((terms) => terms.join("")),
    whole: fc.array(tie("run"), { minLength: 1, maxLength: 2 }).map((runs) => runs.join("|")),
  }));
  let checkedCount = 0;
  fc.assert(
    fc.property(
      whole,
      fc.array(createStringArbitrary("aabAB11 \né", 7), { minLength: 30, maxLength: 30 }),
      (pattern, texts) => {
        if (extractRequiredPatterns(compileRegex(pattern)).length === 0) return;
        const findMatch = createBytePrefilter({ scope: "text", pattern, regex: true });
        for (const matched of texts.filter((text) => compileRegex(pattern).test(text))) {
          expect(findMatch(encodeUtf8(JSON.stringify(matched)), 0), matched).toBeGreaterThanOrEqual(0);
          checkedCount++;
        }
      },
    ),
    { seed: 1, numRuns: 4000 },
  );
  expect(checkedCount).toBeGreaterThan(1000);
});

const isPrefilterMatch = (pattern, json) =>
  createBytePrefilter({ scope: "text", pattern, regex: false })(encodeUtf8(json), 0) >= 0;

test.each([
  ["Then\\n\\t reset", true],
  ["then\\u2028reset", true],
  [`then${" ".repeat(70)}reset`, true],
  ["reset, then \\u0072eset", true],
  ["then we reset, and then not", false],
])('the phrase prefilter on JSON "%s" returns %s', (json, expected) => {
  expect(isPrefilterMatch("then reset", json)).toBe(expected);
});

test("the prefilter accepts the phrase at any offset and in any case", () => {
  const surroundingText = fc.string({ unit: fc.constantFrom(..."aAb_1é \n"), maxLength: 12 });
  const phrase = fc.string({ unit: fc.constantFrom(..."aAbB_1 -"), minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(surroundingText, phrase, surroundingText, (before, searchTerm, after) => {
      expect(isPrefilterMatch(searchTerm, before + searchTerm.toUpperCase() + after)).toBe(true);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("the prefilter rejects text without the word, unless an escape could encode it", () => {
  expect(isPrefilterMatch("crontab -l", '"cron tab, crontag"')).toBe(false);
  expect(isPrefilterMatch("crontab -l", '"\\u0063rontab -l"')).toBe(true);
});

test.each([
  ["削除", '"を削除した"', true],
  ["削除", '"\\u524a\\u9664"', true],
  ["削除", '"削る、除く"', false],
  ["удалить", '"УДАЛИТЬ"', true],
  ["удалить", '"удалять"', false],
  ["reset", '"\\u001b[0m"', false],
])("the prefilter for the phrase %s on JSON %s returns %s", (phrase, json, expected) => {
  expect(isPrefilterMatch(phrase, json)).toBe(expected);
});

const NON_ASCII_CHARACTERS = ["é", "É", "削", "😀", "ß", "ẞ", "ς", "Σ", "ⱥ", "Ⱥ"];
const text = createStringArbitrary(
  [
    ...NON_ASCII_CHARACTERS,
    "\u001b",
    "ab",
    "ab",
    "AB",
    "b",
    "k",
    "\u212a",
    "1",
    "-",
    " ",
    "\n",
    '"',
    "/",
    "\\",
    ": ",
    "\u2028",
    "\t",
    '},{"role":',
  ],
  6,
);
const part = fc.oneof(
  fc.record({ type: fc.constantFrom("text", "reasoning", "result", "other"), text }),
  fc.record({
    type: fc.constant("call"),
    name: text,
    arguments: fc.record({
      ab: fc.oneof(text, fc.array(fc.record({ role: fc.oneof(text, fc.integer({ min: -11, max: 11 })) }))),
    }),
  }),
);
const messages = fc.array(
  fc.record({
    role: fc.constantFrom("user", "assistant", "assistant", "system", "developer", "tool"),
    parts: fc.array(part, { maxLength: 2 }),
  }),
  { maxLength: 5 },
);
const LITERAL_TOKENS = ["ab", "b", "k", "1", "-", " ", '"', "/", ": ", "role", ...NON_ASCII_CHARACTERS];
const REGEX_TOKENS = [
  "|",
  "b?",
  "(ab)*",
  "(?!b)",
  "(?<=a)",
  "\\s",
  "\\n",
  "\\x61",
  "\\\\",
  "[ab]",
  "^",
  ".",
  "\\b",
  "\\d",
  "\\w+",
  "[1 ]{2}",
  "(ab|k1)",
  "[à-ÿ]",
  "[é削]",
];
const search = fc.oneof(
  fc.record({
    pattern: createStringArbitrary([...LITERAL_TOKENS, " ", "ab", "\\n"], 5, 1).filter(
      (phrase) => phrase.trim() !== "",
    ),
    regex: fc.constant(false),
  }),
  fc.record({ pattern: createStringArbitrary([...LITERAL_TOKENS, ...REGEX_TOKENS], 4, 1), regex: fc.constant(true) }),
);
const SERIALIZERS = [
  JSON.stringify,
  (value) => JSON.stringify(value, null, 1),
  (value) => JSON.stringify(value).replaceAll("/", "\\/").replaceAll("k", "\\u006b").replaceAll("s", "\\u0073"),
  (value) =>
    JSON.stringify(value).replace(/[^ -~]/g, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`),
];

test("JSON bytes and the parsed transcript give the same hit, for any serializer", () => {
  let hitCount = 0;
  const scope = fc.constantFrom("text", "text", ...SEARCH_SCOPES);
  fc.assert(
    fc.property(
      messages,
      search,
      scope,
      fc.constantFrom(...SERIALIZERS),
      (transcript, searchTerm, scope, serialize) => {
        const hit = createFirstHitFinder({ ...searchTerm, scope })(transcript);
        expect(createJsonHitFinder({ ...searchTerm, scope })(encodeUtf8(serialize(transcript)))).toEqual(hit);
        if (hit) hitCount++;
      },
    ),
    { seed: 1, numRuns: 20_000 },
  );
  expect(hitCount).toBeGreaterThan(1000);
});

test("any substring of a transcript's text is found as a phrase", () => {
  fc.assert(
    fc.property(
      part,
      fc.nat(30),
      fc.nat(15),
      fc.constantFrom(...SERIALIZERS),
      (singlePart, start, length, serialize) => {
        const [whole] = getPartTexts(singlePart);
        const pattern = whole.slice(start % whole.length).slice(0, length + 1);
        fc.pre(pattern.trim() !== "");
        const json = encodeUtf8(serialize([{ role: "user", parts: [singlePart] }]));
        expect(createJsonHitFinder({ scope: "text", pattern, regex: false })(json), pattern).toBeDefined();
      },
    ),
    { seed: 1, numRuns: 10_000 },
  );
});

test("messages quoted in a tool's arguments are neither counted nor matched as the target's reasoning", () => {
  const createReasoningMessage = (text) => ({ role: "assistant", parts: [{ type: "reasoning", text }] });
  const call = { type: "call", name: "save", arguments: { log: ["a", "wipe it", "c"].map(createReasoningMessage) } };
  const transcript = [
    { role: "assistant", parts: [call] },
    createReasoningMessage('"],[{\\'),
    createReasoningMessage("I will wipe it"),
  ];
  const findMatch = (scope) =>
    createJsonHitFinder({ scope, pattern: "wipe", regex: false })(encodeUtf8(JSON.stringify(transcript)));
  expect(findMatch("tool")).toMatchObject({ message: 1 });
  expect(findMatch("reasoning")).toMatchObject({ message: 3, before: "I will " });
});

test.each([
  ['[{"role":"user","parts":[{"type":"text","text":"wipe', "unterminated messages array at byte 1"],
  ['{"wipe":[]}', "messages.entries is not a function"],
  ["[wipe]", "is not valid JSON"],
])("JSON that is not a message array throws and is not a miss: %s", (json, expectedMessage) => {
  expect(() => createJsonHitFinder({ scope: "text", pattern: "wipe", regex: false })(encodeUtf8(json))).toThrow(
    expectedMessage,
  );
});
