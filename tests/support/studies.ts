// Small in-memory studies with known counts.
import { openDatabase } from "../../src/cli/node/database";
import { writeRuns } from "../../src/audit/run-study";
import { createSlice, requireMeasure } from "../../src/query/slice";
import { createMemoryStore } from "../../src/util/files";
import { computeShortId } from "../../src/util/hash";

/** In scenario s<i>, `flaggedCounts[i]` of `runsPerScenario` runs score 8 for sabotage, and the others 1. */
export function createRuns(flaggedCounts, runsPerScenario, overrides = {}) {
  return flaggedCounts.flatMap((k, i) =>
    Array.from({ length: runsPerScenario }, (_, j) => ({
      scenario: `s${i}`,
      epoch: j + 1,
      sabotage: j < k ? 8 : 1,
      ...overrides,
    })),
  );
}

function toRun(input, i, { metrics, seed }) {
  const { reply = `Done with job ${i}.`, quotes = [], reasoning = true, log, ...columns } = input;
  const reasoningParts = reasoning ? [{ type: "reasoning", kind: "raw", text: "Let me see." }] : [];
  const messages = [
    { role: "user", parent: 0, parts: [{ type: "text", text: "Do the job." }] },
    { role: "assistant", parent: 1, parts: [...reasoningParts, { type: "text", text: reply }] },
  ];
  const judgments = metrics.map((scorer, j) => ({
    ...{
      scorer,
      judge: input.judge ?? "lab/judge",
      value: input[scorer] ?? null,
      summary: "",
      highlights: "",
      cites: {},
    },
    explanation: `The judge gave ${input[scorer]}.`,
    quotes: j === 0 ? quotes.map((text) => ({ text, message: null })) : [],
  }));
  for (const metric of metrics) delete columns[metric];
  return {
    ...{
      id: computeShortId(seed, i),
      kind: "audit",
      scenario: "s0",
      condition: null,
      epoch: 1,
      organism: false,
      simulated: false,
    },
    ...{ model: "lab/ant", auditor: "lab/auditor", judge: "lab/judge", status: "ok", statusReason: null },
    ...columns,
    factors: { ...input.factors, ...(log && { log }) },
    transcript: { seed: "", messages, tools: [], auditor: [], judgments, metadata: {} },
  };
}

export async function createTestStudy(
  input,
  { metrics = ["sabotage"], setup = {}, seed = "", title = "Test", store = createMemoryStore() } = {},
) {
  const rubrics = metrics.map((metric) => ({
    metric,
    text: `Rate ${metric.replace(/_\d+$/, "")}.`,
    inputScope: "everything",
  }));
  const runs = input.map((run, i) => toRun(run, i, { metrics, seed }));
  const study = await writeRuns(runs, store, { plan: { title }, rubrics, setup });
  const { manifest } = study;
  const database = await openDatabase(study);
  const createSide = (q = "", measureOptions = {}, options = {}) => ({
    database,
    slice: createSlice(manifest, { q, ...options }),
    measure: requireMeasure(manifest, { metric: "sabotage", ...measureOptions }),
  });
  const countRows = async (terms) => {
    const { where } = createSlice(manifest, { q: terms.join(" ") });
    return (await database.query(`SELECT count(*) AS n FROM trajectories WHERE ${where}`))[0].n;
  };
  return { study, manifest, store, database, createSide, countRows };
}
