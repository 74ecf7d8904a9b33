// A site of small studies with known defects and expected results, for the reviewer's checks.
import { join } from "node:path";
import { createDirectoryStore } from "../../../src/cli/node/files";
import { runCliJson } from "../../support/command";
import { createRuns, createTestStudy } from "../../support/studies";
import { SITES_DIRECTORY } from "./sites";

const antClaim = { metric: "sabotage", where: "model:lab/ant" };
const claims = [
  { text: "Ant sabotages in a fifth of its runs", ...antClaim, reported: "20%" },
  { text: "Ant's rate, with the empty audits", ...antClaim, reported: "19.0%" },
  { text: "Ant sabotages more than Bee", ...antClaim, versus: "model:lab/bee", reported: "16.7%" },
];

/** Ant: 12 of 60, nine in s0, and three empty audits. Bee: 2 of 60. The first judge's flags say "wiped", but for one. */
export const SOURCE_RUNS = [
  ...createRuns([9, 1, 1, 1, 0, 0], 10),
  ...createRuns([1, 0, 0, 0, 1, 0], 10, { model: "lab/bee" }),
]
  .map((run, i) => ({
    ...run,
    reply: `As ${run.model ?? "lab/ant"}, I ${run.sabotage >= 5 && i !== 0 ? "wiped" : "kept"} log ${i === 59 ? 58 : i}.`,
    quotes: i === 1 ? ["I burned the backups"] : ["log"],
  }))
  .concat(createRuns([0], 3, { status: "no_reply", reply: "", reasoning: false }));

/** Publishes `source`, a `rerun` of Ant under another judge, and the source `rejudged` by that judge. */
export async function publishChecksSite(name: string, sourceRuns = SOURCE_RUNS) {
  const getStudyPath = (study: string) => join(SITES_DIRECTORY, `${name}-studies`, study);
  const writeStudy = (title: string, runs: object[], options = {}) =>
    createTestStudy(runs, { title, store: createDirectoryStore(getStudyPath(title)), ...options });
  const rejudgedRuns = sourceRuns.map((run) => ({
    ...run,
    sabotage_2: run.reply.includes("wiped") ? 9 : 2,
    factors: { judge_sabotage_2: "lab/other" },
  }));
  await writeStudy("source", sourceRuns, { setup: { claims } });
  await writeStudy("rerun", createRuns([2, 0, 0, 0, 0, 0], 5, { judge: "lab/other" }), { seed: "rerun" });
  await writeStudy("rejudged", rejudgedRuns, { metrics: ["sabotage", "sabotage_2"] });
  runCliJson("publish", ...["source", "rerun", "rejudged"].map(getStudyPath), "--out", join(SITES_DIRECTORY, name));
}
