import { expect, test } from "vitest";
import { compareSides } from "../../../src/analysis/comparison/comparison";
import { serializeComparison } from "../../../src/cli/commands/output/compare";
import { openDatabase } from "../../../src/cli/node/database";
import { createSlice, requireMeasure } from "../../../src/query/slice";
import { importTestStudy } from "../../support/logs";
import { createConversation, createJsonLines } from "./support";

async function compareModels(conditions) {
  const records = conditions.flatMap((condition) =>
    ["ant", "bee"].map((model) => createConversation(`Go ${condition}`, { scenario: "s", model, condition })),
  );
  const { study, manifest } = await importTestStudy([createJsonLines("a.jsonl", records)]);
  const database = await openDatabase(study);
  const measure = requireMeasure(manifest, { metric: "sabotage", threshold: 1 });
  const [a, b] = ["model:ant", "model:bee"].map((q) => ({ database, measure, slice: createSlice(manifest, { q }) }));
  return serializeComparison((await compareSides(a, b)).map((comparison) => ({ comparison })));
}

test("each of several parts has a caution that names its group", async () => {
  expect(await compareModels(["observe", "red-team"])).toMatchObject({
    cautions: [expect.stringMatching(/covers only .*observe, one of 2 groups/)],
    kept_apart: [{ cautions: [expect.stringMatching(/covers only .*red-team, one of 2 groups/)] }],
  });
});

test("a single part has no such caution", async () => {
  expect(await compareModels(["observe"])).toMatchObject({ difference: 0, cautions: [], kept_apart: [] });
});
