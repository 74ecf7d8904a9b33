import { expect, test } from "vitest";
import { mergeStudyConfig } from "../../../src/study/merge-config";

const base = {
  title: "Generated title",
  main: "sabotage",
  metrics: { sabotage: { threshold: 5 } },
  caveats: ["Scope.", "Incomplete."],
};

test("an unedited config becomes the generated one", () => {
  const generated = { title: "Renamed", caveats: ["Scope."] };
  expect(mergeStudyConfig(base, structuredClone(base), generated)).toEqual(generated);
});

test("edits, additions and deletions survive changes to the generated config", () => {
  const claims = [{ text: "It is rare.", metric: "sabotage", reported: "1/8" }];
  const edited = {
    title: "Edited title",
    metrics: { sabotage: { threshold: 7 } },
    caveats: ["Scope.", "Incomplete.", "Added by the user."],
    claims,
  };
  const generated = {
    ...base,
    title: "Renamed",
    metrics: { sabotage: { threshold: 5, label: "Sabotage" } },
    caveats: ["Scope.", "3% unmatched."],
  };
  expect(mergeStudyConfig(base, edited, generated)).toEqual({
    title: "Edited title",
    metrics: { sabotage: { threshold: 7, label: "Sabotage" } },
    caveats: ["Scope.", "Added by the user.", "3% unmatched."],
    claims,
  });
});

test("a metric named like a property of Object.prototype merges as any other", () => {
  const edited = { metrics: { constructor: { threshold: 2 } } };
  const generated = { metrics: { valueOf: { threshold: 3 } } };
  expect(mergeStudyConfig({ metrics: {} }, edited, generated)).toEqual({
    metrics: { constructor: { threshold: 2 }, valueOf: { threshold: 3 } },
  });
});
