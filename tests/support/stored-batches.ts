// Stored batches on scripted server models, for tests of failures, retries and corrections.
import { createMemoryJournal } from "../../src/batch/journal";
import { AUDIT_HANDLER, createGramJudge } from "../../src/audit/plan";
import { ModelError } from "../../src/models/model";
import { createBatch } from "../../src/runner/batch-state";
import { executeBatch, openBatch } from "../../src/runner/execute";
import { readPlan } from "../../src/runner/plan-store";
import { mapModels } from "../../src/runner/roles";
import { createSimulatedModel } from "../../src/simulated/connect";
import { createMemoryStore } from "../../src/util/files";
import { StudyReader } from "../../src/study/reader";
import { createSimulatedPlan } from "./audits";

/** A journal that stores JSON text, like the file. */
export function createJsonJournal() {
  const journal = createMemoryJournal();
  return { ...journal, append: (key, record) => journal.append(key, JSON.parse(JSON.stringify(record))) };
}

/** The URL is never contacted: `resumeBatch` serves `local/<name>` with `simulated/<name>`. */
export const createServerModel = (name) => ({ name: `local/${name}`, baseUrl: "http://127.0.0.1:1/v1" });

export async function storeServerBatch(plan) {
  const journal = createJsonJournal();
  await createBatch(
    journal,
    mapModels(plan, ({ model }) => createServerModel(model.name.split("/")[1])),
  );
  return journal;
}

/** An audit with two runs for each scenario, and the first `rubricCount` judges. */
export function storeAudit({ rubricCount = 1, judgeName = "judge", ...grid } = {}) {
  const judge = createGramJudge({ name: `simulated/${judgeName}` });
  return storeServerBatch(
    createSimulatedPlan(grid, { judge: { ...judge, rubrics: judge.rubrics.slice(0, rubricCount) } }),
  );
}

export const createModelError = (kind) => new ModelError(kind, `A test error of kind ${kind}.`);

/**
 * Runs the batch until it ends. `intercept(request, signal, onDelta)` may return an error to throw, or fields of the
 * reply. `request` also has `modelName`, `job`, `role` and `index`.
 */
export async function resumeBatch(
  journal,
  { handler = AUDIT_HANDLER, intercept = () => undefined, onOpen = undefined, ...options } = {},
) {
  const requests = [];
  const connectModel = ({ name }) => ({
    name,
    async generate(input, signal, onDelta) {
      const [, job, role = job] = input.conversation.split("/");
      const request = { ...input, modelName: name, job, role, index: requests.length };
      requests.push(request);
      const override = await intercept(request, signal, onDelta);
      if (override instanceof Error) throw override;
      const reply = await createSimulatedModel(name.replace(/^\w+/, "simulated")).generate(input, signal);
      request.hasReply = true;
      return { ...reply, ...override };
    },
  });
  const batch = await openBatch(journal, { concurrency: 4, retryMs: 0, connect: connectModel, ...options });
  onOpen?.(batch);
  const interruption = await executeBatch(handler, batch);
  const study = await handler.write(await readPlan(journal), journal, createMemoryStore());
  const reader = study && new StudyReader(study);
  const table = (await reader?.readTable()) ?? new Map([["id", []]]);
  const rows = table
    .get("id")
    .map((_, row) => Object.fromEntries([...table].map(([name, values]) => [name, values[row]])));
  return { batch, interruption, requests, study, reader, rows };
}

/** Returns the requests that got a reply more than once, across the results of several `resumeBatch` calls. */
export function findRepeatedRequests(...sessions) {
  const keys = sessions
    .flatMap(({ requests }) => requests)
    .filter(({ hasReply, role }) => hasReply && role !== "preflight")
    .map(({ conversation, messages }) => JSON.stringify([conversation, messages]));
  return keys.filter((key, index) => keys.indexOf(key) < index);
}
