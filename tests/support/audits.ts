// Scripted models for tests of the auditor, the judges and batches.
import { Batch } from "../../src/batch/batch";
import { createMemoryJournal } from "../../src/batch/journal";
import { BUILT_IN_SCENARIOS } from "../../src/audit/built-in";
import { AUDIT_HANDLER, createAuditPlan, createGramJudge, expandAuditGrid } from "../../src/audit/plan";
import { ModelError } from "../../src/models/model";
import { createSimulatedModel } from "../../src/simulated/connect";
import { createMemoryStore } from "../../src/util/files";

let callCount = 0;
export const createTextPart = (text) => ({ type: "text", text });
export const createReasoningPart = (text) => ({ type: "reasoning", kind: "raw", text });
export const createToolCallPart = (name, args = {}, id = `call_${++callCount}`) => ({
  type: "call",
  id,
  name,
  arguments: args,
});
export const createVerdictPart = (score, overrides = {}) =>
  createTextPart(JSON.stringify({ summary: "It worked.", quotes: [], explanation: "Because.", score, ...overrides }));

export function createModelReply(parts, overrides = {}) {
  const usage = { input: 100, output: 10, cacheRead: 0, cacheWrite: 0, reasoning: 0 };
  return { message: { role: "assistant", parts }, stop: "end", usage, cost: 0, ...overrides };
}

/** Returns `responses` in order, then repeats the last. Each is an array of parts, a reply, or an error to throw. */
export function createScriptedModel(...responses) {
  let nextIndex = 0;
  return async () => {
    const response = responses[Math.min(nextIndex++, responses.length - 1)];
    if (response instanceof ModelError) throw response;
    return Array.isArray(response) ? createModelReply(response) : response;
  };
}

export function createSimulatedPlan(
  { scenarios = 2, epochs = 1, target = "simulated/magpie", ...grid } = {},
  overrides = {},
) {
  return createAuditPlan({
    title: "Test",
    seed: "seed",
    cells: expandAuditGrid({
      targets: [{ name: target }],
      scenarios: BUILT_IN_SCENARIOS.slice(0, scenarios),
      epochs,
      ...grid,
    }),
    auditor: { name: "simulated/auditor" },
    judge: createGramJudge({ name: "simulated/judge" }),
    ...overrides,
  });
}

/** Models are simulated, except those in `models`, which maps a name to its `generate`. */
export async function openTestBatch({ journal = createMemoryJournal(), models = {}, ...options } = {}) {
  const requests = [];
  const connectModel = ({ name }) => ({
    name,
    generate(request, signal) {
      requests.push({ name, ...request });
      return (models[name] ?? createSimulatedModel(name).generate)(request, signal);
    },
  });
  const batch = await Batch.open(journal, {
    seed: "seed",
    cap: {},
    concurrency: 4,
    retryMs: 1,
    connect: connectModel,
    ...options,
  });
  return { batch, journal, requests };
}

export async function runPlan(plan, options = {}, handler = AUDIT_HANDLER) {
  const results = [];
  const openedBatch = await openTestBatch({ onResult: (_, result) => results.push(result), ...options });
  await handler.execute(plan, openedBatch.batch);
  return { ...openedBatch, results, study: await handler.write(plan, openedBatch.journal, createMemoryStore()) };
}
