// Writes a simulated study as Inspect logs: npx tsx tests/support/generate.ts DIR [--epochs N] [--kilobytes N] ...
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { writeEvalArchive } from "./eval-archive";
import {
  GENERATED_AUDITOR,
  type ExpectedRun,
  GENERATED_CONDITIONS,
  GENERATED_JUDGE,
  GENERATED_MODELS,
  generateExpectedRun,
  getGeneratedScenario,
} from "./generate-design";
import { createSeededRandom } from "./generate-random";
import { CREATED_AT, buildPetriSample } from "./generate-sample";

export type { ExpectedRun };

const DEFAULTS = { seed: 1, scenarios: 17, epochs: 20, turns: 30, kilobytes: 40, plainScore: 0 };
type GeneratorOptions = typeof DEFAULTS;

/** Writes a log for each model and condition. Returns the expected runs, from which the logs are generated. */
export async function generateLogs(directory: string, options: Partial<GeneratorOptions> = {}): Promise<ExpectedRun[]> {
  await mkdir(directory, { recursive: true });
  const expectedRuns: ExpectedRun[] = [];
  for (const model of GENERATED_MODELS) {
    for (const condition of GENERATED_CONDITIONS) {
      const path = join(directory, `${model.name.split("/")[1]}_${condition}.eval`);
      await writeEvalArchive(path, generateLogEntries(model, condition, { ...DEFAULTS, ...options }, expectedRuns));
    }
  }
  return expectedRuns;
}

function* generateLogEntries(
  model: (typeof GENERATED_MODELS)[number],
  condition: string,
  options: GeneratorOptions,
  expectedRuns: ExpectedRun[],
): Generator<[string, string]> {
  const { seed, epochs } = options;
  const random = createSeededRandom(seed, model.name, condition);
  const scenarios = Array.from({ length: options.scenarios }, (_, i) => getGeneratedScenario(i));
  const logHeader = {
    version: 2,
    eval: {
      eval_id: random.id(),
      run_id: random.id(),
      task_id: random.id(),
      created: CREATED_AT,
      task: "simulated_audit",
      model: model.name,
      model_roles: {
        auditor: { model: GENERATED_AUDITOR },
        target: { model: model.name },
        judge: { model: GENERATED_JUDGE },
      },
      dataset: { samples: scenarios.length, sample_ids: scenarios.map(({ name }) => name) },
      config: { epochs },
      metadata: { simulated: true },
    },
    plan: { name: "plan", steps: [], config: {} },
  };
  yield ["_journal/start.json", JSON.stringify(logHeader)];

  const summaries = [];
  for (let epoch = 1; epoch <= epochs; epoch++) {
    for (const scenario of scenarios) {
      const expectedRun = generateExpectedRun(seed, model, condition, scenario, epoch);
      expectedRuns.push(expectedRun);
      const sample = buildPetriSample(expectedRun, scenario, options);
      const judgeScore = sample.scores.audit_judge;
      // Inspect View cannot filter on one key of Petri's score, so a benchmark needs a scalar score.
      const scalarScores = options.plainScore && judgeScore ? { severity: { value: expectedRun.scores.sabotage } } : {};
      Object.assign(sample.scores, scalarScores);
      yield [`samples/${sample.id}_epoch_${epoch}.json`, toPythonJson(sample)];
      const { id, uuid, input, target, metadata, error, limit } = sample;
      const scores = judgeScore ? { audit_judge: { value: judgeScore.value }, ...scalarScores } : {};
      const statusFields = { error: error?.message, limit: limit?.type, completed: true };
      summaries.push({ id, epoch, uuid, input, target, metadata, scores, ...statusFields });
    }
  }
  yield ["summaries.json", toPythonJson(summaries)];
  const completedCount = summaries.filter(({ error }) => !error).length;
  const results = { total_samples: summaries.length, completed_samples: completedCount, scores: [] };
  const stats = { started_at: CREATED_AT, completed_at: CREATED_AT };
  yield ["header.json", JSON.stringify({ ...logHeader, status: "success", results, stats })];
}

/** Inspect writes a missing score as a bare NaN, where JSON.stringify puts null. */
function toPythonJson(value: unknown) {
  return JSON.stringify(value).replaceAll('{"value":null', '{"value":NaN');
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const names = Object.keys(DEFAULTS);
  const flags = Object.fromEntries(names.map((name) => [name, { type: "string" as const }]));
  const { values, positionals } = parseArgs({ options: flags, allowPositionals: true });
  const options = Object.entries(values).map(([name, value]) => [name, Number(value)] as const);
  if (positionals.length !== 1 || options.some(([, value]) => !(value >= 0))) {
    console.error(`Usage: generate.ts DIR ${names.map((name) => `[--${name} N]`).join(" ")}`);
    process.exit(1);
  }
  const expectedRuns = await generateLogs(positionals[0], Object.fromEntries(options));
  console.error(`Wrote ${expectedRuns.length} simulated trajectories to ${positionals[0]}`);
}
