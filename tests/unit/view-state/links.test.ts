import * as fc from "fast-check";
import { expect, test } from "vitest";
import { decodeIdPrefixSet, encodeIdPrefixSet, findRowsByIdPrefix } from "../../../src/query/id-prefix-set";
import { listInitialQueries } from "../../../src/view-state/view-queries";
import { formatRoute, parseRoute } from "../../../src/view-state/route";
import { readViewState } from "../../../src/view-state/view-state";
import { computeShortId } from "../../../src/util/hash";
import { createRuns, createTestStudy } from "../../support/studies";

const PROPERTY_OPTIONS = { seed: 7, numRuns: 200 };
const text = fc.string({
  unit: fc.oneof(fc.constantFrom(..."#?&=%+/,: \n\"'"), fc.string({ unit: "grapheme", minLength: 1, maxLength: 1 })),
});

test("any route round-trips through its URL", () => {
  const routes = fc.record({
    view: fc.constantFrom("gap", "trajectory"),
    id: fc.integer().map((n) => computeShortId(n)),
    params: fc.dictionary(fc.constantFrom("q", "study", "sql", "t.évaluation", "remove"), text),
  });
  fc.assert(
    fc.property(routes, (route) => {
      expect(parseRoute(new URL(formatRoute(route), "https://example.invalid/site/").href)).toEqual({
        ...route,
        params: { ...route.params },
      });
    }),
    PROPERTY_OPTIONS,
  );
});

test("any row set round-trips through its link, in order, even where ids share a prefix", () => {
  const ids = Array.from({ length: 200 }, (_, i) => "aaaaaaa".slice(0, i % 8) + computeShortId(i));
  fc.assert(
    fc.property(fc.shuffledSubarray([...ids.keys()], { minLength: 1 }), (rows) => {
      expect(findRowsByIdPrefix(decodeIdPrefixSet(encodeIdPrefixSet(rows, ids)), ids)).toEqual({
        rows,
        missingCount: 0,
      });
    }),
    PROPERTY_OPTIONS,
  );
});

test("a malformed link gives query results or a validation error", async () => {
  const inputRuns = createRuns([1, 3], 4, { scheming: 6, condition: "observe" }).concat(
    createRuns([2, 0], 4, { scheming: 1, model: "lab/bee" }),
  );
  const { manifest, database } = await createTestStudy(inputRuns, { metrics: ["sabotage", "scheming"] });
  const names = fc.constantFrom(
    ..."q pick members all pool t t.sabotage t.model metric stat logs by split x y sort".split(" "),
  );
  const words =
    "1 0 -3 11 1e999 4.5 none mean model -model id epoch organism sabotage scheming score_sabotage constructor __proto__ 6abcdef sabotage>=5 model:lab/bee";
  const params = fc.dictionary(names, fc.oneof({ weight: 9, arbitrary: fc.constantFrom(...words.split(" ")) }, text), {
    maxKeys: 3,
  });
  let successCount = 0;
  await fc.assert(
    fc.asyncProperty(fc.constantFrom("overview", "gap", "trajectories"), params, async (view, routeParams) => {
      let queries;
      try {
        queries = listInitialQueries(view, readViewState(manifest, routeParams));
      } catch (error) {
        return void expect(error.name).toBe("Error");
      }
      // Searches are resolved before their SQL runs, and have tests of their own.
      if (routeParams.q && !/[:>]/.test(routeParams.q)) return;
      for (const { sql, read } of queries) read(await database.query(sql));
      successCount++;
    }),
    PROPERTY_OPTIONS,
  );
  expect(successCount).toBeGreaterThan(50);
});
