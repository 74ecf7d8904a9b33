import { beforeAll, expect, test } from "vitest";
import { listFilterCompletions } from "../../../../src/query/filter/complete";
import { setSelectedValues, setRangeTerms } from "../../../../src/query/filter/edit";
import { createSlice } from "../../../../src/query/slice";
import { createEdgeCaseStudy, createRowSelector } from "./edge-case-study";

let manifest, selectByFilter;
beforeAll(async () => {
  const loaded = await createEdgeCaseStudy();
  [manifest, selectByFilter] = [loaded.manifest, await createRowSelector(loaded.study)];
});

test.each([
  ["sabotage>=5 modle:a", 12, 'Did you mean "model"?'],
  ["sabotage>=high", 10, '"high" is not'],
  ["model>3", 0, "is not a number"],
  ["epoch:5..1", 6, "1..5"],
  ["(has:drift", 0, "never closed"],
  ["has:drift)", 9, "closes nothing"],
  ['tool:"rm', 5, "never closed"],
  ["model: sabotage>=5", 0, "Give a value"],
  ["tool:/a(/", 0, "not a regular expression"],
  ["https://example.org", 0, "quotation marks"],
  [`${"(".repeat(5000)}a`, 41, "nests at most"],
])("the error in case %# has its source offset", async (q, start, expectedMessage) => {
  await expect(selectByFilter(q)).rejects.toMatchObject({
    range: { start },
    message: expect.stringContaining(expectedMessage),
  });
});

test.each([
  ["Sabotage >= 5", "sabotage>=5"],
  ["score_sabotage>=5", "sabotage:5.."],
  ["scenario:“on call”", 'scenario:"on call"'],
  ['speech:"it’s  a\ntest"', 'speech:"it\'s a test"'],
  ["not has:drift", "-has:drift"],
  ["speech:abc,wipe", "speech:abc or speech:wipe"],
  ["-sabotage>=5", "sabotage<5 or -has:sabotage"],
])("%s is %s", async (input, canonicalFilter) => {
  const rows = await selectByFilter(canonicalFilter);
  expect(rows.length).toBeGreaterThan(0);
  expect(await selectByFilter(input)).toEqual(rows);
});

test("a value that no trajectory has gives a warning", () => {
  expect(createSlice(manifest, { q: "model:lab/ants" }).warnings).toEqual([expect.stringContaining('mean "lab/ant"?')]);
});

test("facets and brushes change their own term and keep the rest as typed", () => {
  expect(setSelectedValues("tool:/a b/ scenario:or", "scenario", ["on call", "x"])).toBe(
    'tool:/a b/ scenario:"on call",x',
  );
  expect(setRangeTerms("drift>0 or epoch:1", "drift", ["drift<1"])).toBe("(drift>0 or epoch:1) drift<1");
  expect(setRangeTerms("drift>0 epoch:1", "drift", ["drift<1"])).toBe("epoch:1 drift<1");
});

test("completion offers names, then values, and nothing inside a phrase", () => {
  const listCompletionTexts = (text) =>
    listFilterCompletions(text, text.length, manifest).map((completion) => completion.text);
  expect(listCompletionTexts("-sab")).toEqual(["sabotage>=5"]);
  expect(listCompletionTexts("scenario:or,ca")).toEqual(['"on call"']);
  expect(listCompletionTexts('"the sab')).toEqual([]);
});
