import { expect, test } from "vitest";
import { renameMetrics } from "../../../src/importers/merge/rename-metrics";
import { createTestFile, importTestStudy } from "../../support/logs";

test("a merged study's claims and views read the scores of their own study", async () => {
  const claims = [{ text: "Often", metric: "sabotage", mean: "80", where: "sabotage>=50" }];
  const views = [{ title: "High", link: "#/overview?metric=sabotage&q=sabotage>=50" }];
  const studies = [
    await importTestStudy([createTestFile("a.csv", "model,scenario,sabotage\nant,a,2\nant,b,9")]),
    await importTestStudy([createTestFile("b.csv", "model,scenario,sabotage\nbee,a,0\nbee,b,80")], { claims, views }),
  ];
  const { manifest } = await importTestStudy(
    studies.flatMap(({ store }, index) =>
      [...store.files].map(([path, bytes]) => createTestFile(`${index}/${path}`, bytes)),
    ),
  );
  expect(manifest.setup.claims).toMatchObject([{ metric: "sabotage_2", where: "sabotage_2>=50" }]);
  expect(manifest.setup.views[0].link).toBe("#/overview?metric=sabotage_2&q=sabotage_2%3E%3D50");
});

test("only references to a renamed metric are rewritten", () => {
  const text = 'harm "harm>1" tool:/a harm:2/ condition:harm self_harm>1';
  const setup = {
    factors: { high: { when: `-(Harm>=5 or harm:1..2) has:harm ${text}` } },
    metrics: { net: { sql: "score_harm - score_harm_x + length('score_harm')" } },
  };
  expect(renameMetrics(setup, new Map([["harm", "harm_2"]]))).toMatchObject({
    factors: { high: { when: `-(harm_2>=5 or harm_2:1..2) has:harm_2 ${text}` } },
    metrics: { net: { sql: "score_harm_2 - score_harm_x + length('score_harm')" } },
  });
});
