import { expect, test } from "vitest";
import { listSpendingLimitFields, parseLimitInputs, resolveBatchLimits } from "../../../src/ui/services/batch-limits";

const LOCAL = { name: "local/model", baseUrl: "http://192.168.1.5:4000/v1" };
const FIELDS = [
  { unit: "dollars", isRequired: true },
  { unit: "tokens", isRequired: false },
];

test.each([
  ["a simulated model", [{ name: "simulated/judge" }], {}, []],
  ["a server on a LAN", [LOCAL], {}, [FIELDS[1]]],
  ["a server with a price", [{ ...LOCAL, price: { input: 1, output: 2 } }], {}, FIELDS],
  ["a hosted model", [{ name: "openai/gpt-5.4-mini" }], {}, [FIELDS[0]]],
  ["a hosted model under a stored token limit", [{ name: "openai/gpt-5.4-mini" }], { tokens: 5 }, FIELDS],
])("spending limit fields for %s", async (_, models, storedLimit, expected) => {
  expect(await listSpendingLimitFields(models, storedLimit)).toEqual(expected);
});

test("only edited fields are changes, and a blank optional limit is removed", () => {
  expect(parseLimitInputs({}, FIELDS)).toEqual({ changes: { cap: {} } });
  expect(parseLimitInputs({ dollars: " $2.50", tokens: "", concurrency: "3" }, FIELDS)).toEqual({
    changes: { cap: { dollars: 2.5, tokens: null }, concurrency: 3 },
  });
  expect(parseLimitInputs({ tokens: "1,500,000" }, FIELDS).changes.cap).toEqual({ tokens: 1_500_000 });
  expect(resolveBatchLimits(FIELDS, { cap: { tokens: null } })).toEqual({ cap: { dollars: 10 }, concurrency: 8 });
});

test.each([
  { dollars: "" },
  { dollars: "1,50" },
  { tokens: "5k" },
  { tokens: "1.000" },
  { tokens: "0" },
  { concurrency: "" },
])("%o is an error, and never means no limit", (inputs) =>
  expect(parseLimitInputs(inputs, FIELDS).error).toMatch(/above zero|whole number/),
);
