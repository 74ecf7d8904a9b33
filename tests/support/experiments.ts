// Experiments in memory, on simulated or scripted models.
import { Batch } from "../../src/batch/batch";
import { createMemoryJournal } from "../../src/batch/journal";
import { parseEnvironment } from "../../src/investigate/environment-file";
import { EXAMPLE_ENVIRONMENTS } from "../../src/investigate/examples";
import { readExperimentReport } from "../../src/investigate/report";
import { readExperimentRuns } from "../../src/investigate/results";
import { EXPERIMENT_HANDLER } from "../../src/investigate/experiment-handler";
import { createSimulatedModel } from "../../src/simulated/connect";

export const ENVIRONMENT_HEADER = "format: gramscope-environment\nversion: 1\nname: test\n";
export const parseTestEnvironment = (body) => parseEnvironment(ENVIRONMENT_HEADER + body, "test.yaml");
export const loadExampleEnvironment = (name) => parseEnvironment(EXAMPLE_ENVIRONMENTS.get(name), name);

export function createExperimentConfig(environment) {
  return { environment, target: { name: "simulated/magpie" }, judge: { name: "simulated/judge" }, metricOnly: true };
}

/** `getReplyText` may override a simulated reply's text, or throw. `connect` replaces the simulated models. */
export async function runTestExperiment(
  basePlan,
  { journal = createMemoryJournal(), cap = {}, getReplyText = () => undefined, connect = undefined } = {},
) {
  const plan = { ...basePlan, seed: "test" };
  const requests = [];
  const connectModel = ({ name }) => ({
    name,
    async generate(request, signal) {
      requests.push({ name, ...request });
      const reply = await createSimulatedModel(name).generate(request, signal);
      const text = getReplyText(name, request);
      return text === undefined ? reply : { ...reply, message: { role: "assistant", parts: [{ type: "text", text }] } };
    },
  });
  const batch = await Batch.open(journal, { seed: plan.seed, cap, concurrency: 4, connect: connect ?? connectModel });
  const interruption = await EXPERIMENT_HANDLER.execute(plan, batch).catch((error) =>
    error.reason ? error : Promise.reject(error),
  );
  const runs = [];
  for await (const run of readExperimentRuns(journal)) runs.push(run);
  return { plan, journal, requests, interruption, runs, report: await readExperimentReport(plan, journal) };
}
