import { expect, test } from "vitest";
import { openDatabase } from "../../../src/cli/node/database";
import { buildFacetCountQuery, buildStatusCountQuery } from "../../../src/query/facets";
import { createSlice } from "../../../src/query/slice";
import { formatStudySize } from "../../../src/study/counted-events";
import { createTestFile, importTestStudy } from "../../support/logs";

test("the copies of a trial for overlapping events count once in the header and the facets", async () => {
  const file = createTestFile("cells.csv", "model,harmful,deceptive,n\nant,30,25,50\nbee,10,20,40\n");
  const tables = { "cells.csv": { counts: { events: ["harmful", "deceptive"], trials: "n" } } };
  const { study, manifest } = await importTestStudy([file], { tables });
  const database = await openDatabase(study);
  const runQuery = async ({ sql, read }) => read(await database.query(sql));
  const getCounts = async (q) => {
    const slice = createSlice(manifest, { q });
    const facets = await runQuery(buildFacetCountQuery(slice, ["model", "counted_event"]));
    const statuses = await runQuery(buildStatusCountQuery(slice));
    return [statuses.get("ok"), Object.fromEntries([...facets.values()].flatMap((counts) => [...counts]))];
  };

  expect(formatStudySize(manifest)).toBe("90 trials");
  expect(await getCounts("")).toEqual([90, { ant: 50, bee: 40, harmful: 90, deceptive: 90 }]);
  expect(await getCounts("model:bee")).toEqual([40, { ant: 50, bee: 40, harmful: 40, deceptive: 40 }]);
  expect(await getCounts("harmful>=1")).toEqual([40, { ant: 30, bee: 10, harmful: 40 }]);
});
