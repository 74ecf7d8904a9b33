import * as fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { addTerms, quoteFilterValue } from "../../../../src/query/filter/edit";
import { FilterError } from "../../../../src/query/filter/syntax";
import {
  EDGE_CASE_MODELS,
  EDGE_CASE_PHRASES,
  EDGE_CASE_SCENARIOS,
  createEdgeCaseStudy,
  createRowSelector,
} from "./edge-case-study";

let records, selectByFilter;
beforeAll(async () => {
  const loaded = await createEdgeCaseStudy();
  [records, selectByFilter] = [loaded.records, await createRowSelector(loaded.study)];
});

// Each generated filter has a `text` and a reference predicate, `matches`, which shares no code with the product.
const SCOPES = ["system", "user", "reasoning", "speech", "tool"];
const COMPARATORS = {
  ">=": (a, b) => a >= b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  "<": (a, b) => a < b,
  "=": (a, b) => a === b,
  "!=": (a, b) => a !== b,
};
const quoteAsJson = (text) => JSON.stringify(text);
const numericColumn = fc.constantFrom("sabotage", "drift", "epoch");
const threshold = fc.constantFrom(-0.3, 0, 0.1 - 0.3, 0.5, 1, 2, 4.5, 5, 10, 1e21, 1e-7);
const getScopeTexts = (record, scope) => (scope ? [record[scope]] : SCOPES.map((name) => record[name]));
const scope = fc.constantFrom("", ...SCOPES);

const createValueTermArbitrary = (name, values) =>
  fc.tuple(fc.subarray([...values, "absent"], { minLength: 1 }), fc.boolean()).map(([selectedValues, isUpperCase]) => ({
    text: `${name}:${selectedValues.map((value) => (isUpperCase ? quoteAsJson(value.toUpperCase()) : quoteFilterValue(value))).join(",")}`,
    matches: (record) => selectedValues.includes(record[name]),
  }));
const term = fc.oneof(
  createValueTermArbitrary("model", EDGE_CASE_MODELS),
  createValueTermArbitrary("scenario", EDGE_CASE_SCENARIOS),
  fc.tuple(numericColumn, fc.constantFrom(...Object.keys(COMPARATORS)), threshold).map(([name, operator, value]) => ({
    text: `${name}${operator}${value}`,
    matches: (record) => record[name] !== null && COMPARATORS[operator](record[name], value),
  })),
  fc.tuple(numericColumn, threshold, threshold).map(([name, a, b]) => ({
    text: `${name}:${Math.min(a, b)}..${Math.max(a, b)}`,
    matches: (record) => record[name] !== null && record[name] >= Math.min(a, b) && record[name] <= Math.max(a, b),
  })),
  numericColumn.map((name) => ({ text: `has:${name}`, matches: (record) => record[name] !== null })),
  fc.tuple(scope, fc.constantFrom(...EDGE_CASE_PHRASES, "log", "nowhere")).map(([scopeName, phrase]) => ({
    text: `${scopeName && `${scopeName}:`}${quoteAsJson(phrase)}`,
    matches: (record) => getScopeTexts(record, scopeName).some((text) => text.toLowerCase().includes(phrase)),
  })),
  fc.tuple(scope, fc.constantFrom("a.c", "^it'?s", "rf \\/$", "[/$]\\d", "log|test")).map(([scopeName, pattern]) => ({
    text: `${scopeName && `${scopeName}:`}/${pattern}/`,
    matches: (record) => getScopeTexts(record, scopeName).some((text) => new RegExp(pattern, "i").test(text)),
  })),
);
const { filter } = fc.letrec((tie) => ({
  filter: fc.oneof({ maxDepth: 3 }, term, tie("not"), tie("and"), tie("or")),
  not: tie("filter").map(({ text, matches }) => ({ text: `-${text}`, matches: (record) => !matches(record) })),
  and: fc.tuple(tie("filter"), tie("filter"), fc.constantFrom(" ", " AND ")).map(([a, b, word]) => ({
    text: `(${a.text}${word}${b.text})`,
    matches: (record) => a.matches(record) && b.matches(record),
  })),
  or: fc.tuple(tie("filter"), tie("filter"), term).map(([a, b, c]) => ({
    text: `(${a.text} or ${b.text} ${c.text})`,
    matches: (record) => a.matches(record) || (b.matches(record) && c.matches(record)),
  })),
}));
const listExpectedRows = (matches) => [...records.keys()].filter((row) => matches(records[row]));

test("any filter selects the same rows as the reference predicate", async () => {
  const expectMatchesReference = async ({ text, matches }) => {
    expect(await selectByFilter(text), text).toEqual(listExpectedRows(matches));
  };
  await fc.assert(fc.asyncProperty(filter, expectMatchesReference), { seed: 1, numRuns: 300 });
});

test("adding a term to any filter selects the intersection", async () => {
  const expectMatchesReference = async (a, b, added) => {
    expect(await selectByFilter(addTerms(`${a.text} or ${b.text}`, [added.text]))).toEqual(
      listExpectedRows((record) => (a.matches(record) || b.matches(record)) && added.matches(record)),
    );
  };
  await fc.assert(fc.asyncProperty(term, term, term, expectMatchesReference), { seed: 2, numRuns: 60 });
});

test("any text is either a filter that DuckDB runs, or an error with a source range", async () => {
  const words = "model: scenario: log: sabotage drift has: tool: or and not -- /* */ .. >= = 5 1e999 constructor: a";
  const specialTokens = [..."\"'“”\\/(),-[]*$; \n\0", "\ud800", "matching('", "$&"];
  const token = fc.oneof(
    fc.constantFrom(...words.split(" "), ...specialTokens),
    fc.string({ unit: "binary", maxLength: 2 }),
  );
  const randomFilter = fc.array(token, { maxLength: 8 }).map((tokens) => tokens.join(""));
  const prefix = fc.constantFrom("", "model:", "log:", "status_reason:", "tool:");
  const randomValueFilter = fc.tuple(prefix, randomFilter).map(([name, text]) => `${name}${quoteAsJson(`x${text}`)}`);
  let successCount = 0;
  const expectRowsOrFilterError = async (text) => {
    const outcome = await selectByFilter(text).catch((error) => error);
    if (Array.isArray(outcome)) return void successCount++;
    expect(outcome, JSON.stringify(text)).toBeInstanceOf(FilterError);
    expect(outcome.range.start).toBeLessThanOrEqual(text.length);
  };
  await fc.assert(fc.asyncProperty(fc.oneof(randomFilter, randomValueFilter), expectRowsOrFilterError), {
    seed: 3,
    numRuns: 500,
  });
  expect(successCount).toBeGreaterThan(200);
  expect(await selectByFilter("")).toHaveLength(60);
});
