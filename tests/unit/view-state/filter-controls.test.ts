import { expect, test } from "vitest";
import { listExampleTerms, listThresholdToggles } from "../../../src/view-state/filter-controls";
import { readViewState } from "../../../src/view-state/view-state";
import { createTestFile, importTestStudy } from "../../support/logs";

const importManifest = async (csv) => (await importTestStudy([createTestFile("runs.csv", csv)])).manifest;
const manifest = await importManifest("model,sabotage\nant,1\nant,6\nbee,9\n");

function listToggles(params) {
  return listThresholdToggles(readViewState(manifest, params)).map(({ measure, isChecked, getToggledFilter }) => [
    measure.threshold,
    isChecked,
    getToggledFilter(),
  ]);
}

test.each([
  [{}, [5, false, "sabotage>=5"]],
  [{ t: "7", q: "model:ant" }, [7, false, "model:ant sabotage>=7"]],
  [{ t: "7", q: "sabotage>=5 model:ant" }, [5, true, "model:ant"]],
  [{ q: "Sabotage≥5 sabotage<9" }, [5, true, "sabotage<9"]],
  [{ q: "score_sabotage>=3 sabotage>=6.0" }, [6, true, ""]],
  [{ q: "-sabotage>=5" }, [5, false, "-sabotage>=5 sabotage>=5"]],
  [{ q: "sabotage>=5 or model:ant" }, [5, false, "(sabotage>=5 or model:ant) sabotage>=5"]],
])("the threshold checkbox shows the filter of %j", (params, expected) => {
  expect(listToggles(params)).toEqual([expected]);
});

test.each([
  ["model,sabotage\nant,1\nbee,9\n", ["sabotage>=5", "model:…"]],
  ["model,condition,sabotage\nant,observe,0\nant,red-team,1\n", ["sabotage>=1", "condition:…"]],
  ["model,score_latency\nant,120.5\nbee,950.25\n", ["latency>=…", "model:…"]],
])("the example filter fits the study %j", async (csv, expectedTerms) => {
  expect(listExampleTerms(await importManifest(csv)).slice(0, 2)).toEqual(expectedTerms);
});
