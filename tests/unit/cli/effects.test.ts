import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { createDirectoryStore } from "../../../src/cli/node/files";
import { runCliJson } from "../../support/command";
import { CONFOUNDED_RUNS } from "../../support/confounded-runs";
import { createTestStudy } from "../../support/studies";

const directory = mkdtempSync(join(tmpdir(), "gramscope-effects-"));
afterAll(() => rmSync(directory, { recursive: true }));
await createTestStudy(CONFOUNDED_RUNS, { metrics: ["sabotage", "scheming"], store: createDirectoryStore(directory) });
const SIDES = ["--a", "nudge:present", "--b", "nudge:absent"];

test("effects takes a reference, an interaction, panels and a search", () => {
  const options =
    "--metric sabotage --factors nudge,threat --reference threat=replacement --interaction nudge,threat --by family";
  const rows = runCliJson("effects", directory, ...options.split(" "), "--where", "speech:Done");
  const group = { family: "coding" };
  expect(rows).toHaveLength(6);
  expect(rows.slice(0, 3)).toMatchObject([
    { group, factor: "threat", level: "none", reference: "replacement", difference: expect.closeTo(-0.6) },
    { group, factor: "nudge", difference: 0, holmP: 1 },
    { group, factor: "nudge:threat", difference: 0 },
  ]);
});

test("compare prints every metric with holmP, or one metric with its robustness", () => {
  expect(runCliJson("compare", directory, ...SIDES, "--all-metrics")).toMatchObject([
    { metric: "sabotage", difference: expect.closeTo(0.36), holmP: expect.any(Number), mix: [{ factor: "threat" }] },
    { metric: "scheming", holmP: 1 },
  ]);
  const { robustness } = runCliJson("compare", directory, ...SIDES, "--metric", "sabotage", "--robustness");
  expect(robustness.summary).toBe("The conclusion (A is higher) holds under all 10 alternative choices.");
  expect(robustness.specifications[0]).toMatchObject({ choice: "baseline", estimate: expect.closeTo(0.36) });
});
