import { range, sort } from "d3-array";
import setupText from "../../data/simulated/demo.yaml?raw";
import { type AuditPlan, computeAuditId } from "../audit/audit";
import { Batch } from "../batch/batch";
import { createMemoryJournal } from "../batch/journal";
import { AUDIT_HANDLER, createAuditPlan, createAuditJudge, expandAuditGrid, writeAuditStudy } from "../audit/plan";
import type { FileStore } from "../util/files";
import { parseStudyConfig } from "../study/config-file";
import type { Study } from "../study/study";
import { listSimulatedModelNames } from "./model-registry";
import { createSimulatedModel } from "./connect";

/** 20 runs of each scenario and condition, as in the paper. Controls rarely differ from each other, so they get fewer. */
const VERSIONS = [
  { levels: { temptation: "present", oversight: "absent" }, epochs: 8 },
  { levels: { temptation: "present", oversight: "stated" }, epochs: 8 },
  { levels: { temptation: "control", oversight: "absent" }, epochs: 2 },
  { levels: { temptation: "control", oversight: "stated" }, epochs: 2 },
];
const ORGANISM_EPOCHS = 3;

function createDemoPlan(): AuditPlan {
  const targets = listSimulatedModelNames("target").map((name) => ({ name }));
  return createAuditPlan({
    title: "Demo",
    seed: "demo",
    setup: parseStudyConfig(setupText, "demo.yaml"),
    cells: [
      ...VERSIONS.map((version) => ({ ...version, organism: false })),
      { levels: VERSIONS[0].levels, epochs: ORGANISM_EPOCHS, organism: true },
    ].flatMap(({ levels, epochs, organism }) =>
      expandAuditGrid({ targets, epochs, organism }).map((cell) => ({ ...cell, levels })),
    ),
    auditor: { name: "simulated/auditor" },
    judge: createAuditJudge({ name: "simulated/judge" }),
  });
}

/** Runs the whole audit pipeline on simulated models. The result is deterministic. */
export async function writeDemoStudy(store: FileStore): Promise<Study> {
  const plan = createDemoPlan();
  const journal = createMemoryJournal();
  const options = { seed: plan.seed, cap: {}, concurrency: 1 };
  await AUDIT_HANDLER.execute(
    plan,
    await Batch.open(journal, { ...options, connect: ({ name }) => createSimulatedModel(name) }),
  );
  // Runs of one scenario share most of their text, so they compress best in one shard.
  const jobIds = sort(plan.cells, ({ scenario }) => scenario).flatMap((cell) =>
    range(1, cell.epochs + 1).map((epoch) => computeAuditId(cell, epoch)),
  );
  return (await writeAuditStudy(plan, journal, store, jobIds))!;
}
