// A Harbor trial is a directory: `result.json`, an ATIF trajectory under `agent/`, and rewards under `verifier/`.
import type { InputFile } from "../../../util/files";
import { isRecord } from "../../../util/json";
import { type ImportContext, getDirectory } from "../../context";
import { type JsonRecord, getString, listRecords, toRecord } from "../../messages/parts";
import type { ImportedTrajectory } from "../../trajectory";
import { fromConversation } from "../conversation";
import { convertAtifTrajectory, isAtifTrajectory, isReferencedFile } from "./atif";
import {
  type Harness,
  type JsonSource,
  getFileName,
  getParentDirectory,
  peekJsonObject,
  readJsonObject,
  readText,
  toStatusFields,
} from "./harness";

/** The files of a trial other than its result. They include the agent's native logs, which repeat the trajectory. */
const TRIAL_FILE_PATTERN =
  /^((agent|user-agent|verifier|artifacts|workspace|steps)\/|(config|lock)\.json$|trial\.log$|exception\.txt$)/;
const JOB_FILE_PATTERN = /^((result|config|lock)\.json|job\.log)$/;

export const harbor: Harness = {
  name: "Harbor",

  async isSideFile(file, context) {
    let directory = getDirectory(file.path);
    if (JOB_FILE_PATTERN.test(getFileName(file)) && (await findRunFile(directory, context)) === "job") return true;
    for (; ; directory = getParentDirectory(directory)) {
      const runFile =
        TRIAL_FILE_PATTERN.test(file.path.slice(directory.length)) && (await findRunFile(directory, context));
      if (runFile && runFile !== "job" && runFile !== file) {
        // Without a result, other trajectories beside the first can be runs of their own.
        return isResultFile(runFile) || file.path.startsWith(`${directory}verifier/`);
      }
      if (!directory) return false;
    }
  },

  async readRecord(record, source) {
    if (isTrialResult(record)) return [await readTrial(record, source)];
    if (!isAtifTrajectory(record)) return undefined;
    if (await isReferencedFile(source)) return [];
    const trialDirectory = /^(|.*\/)agent\/trajectory\.json/.exec(source.file.path)?.[1];
    const scores = trialDirectory === undefined ? undefined : await readRewards(trialDirectory, source.context);
    const run = await convertAtifTrajectory(record, source);
    return [fromConversation({ id: record.trajectory_id ?? record.session_id, ...run, ...(scores && { scores }) })];
  },
};

function isResultFile(file: InputFile): boolean {
  return /^results?\.json$/.test(getFileName(file));
}

function isTrialResult(record: JsonRecord): boolean {
  return typeof record.task_name === "string" && (isRecord(record.agent_info) || "verifier_result" in record);
}

/** The file through which the trial in `directory` is read, or "job" if the directory holds trials. */
function findRunFile(directory: string, context: ImportContext): Promise<InputFile | "job" | undefined> {
  return context.getCached(`Harbor ${directory}`, async () => {
    const resultFile = context.findFile(`${directory}result.json`) ?? context.findFile(`${directory}results.json`);
    const result = await peekJsonObject(resultFile);
    if ("n_total_trials" in result && isRecord(result.stats)) return "job";
    if (isTrialResult(result)) return resultFile;
    const trajectoryFile = context.findFile(`${directory}agent/trajectory.json`);
    return isAtifTrajectory(await peekJsonObject(trajectoryFile)) ? trajectoryFile : undefined;
  });
}

async function readTrial(result: JsonRecord, source: JsonSource): Promise<ImportedTrajectory> {
  const { context } = source;
  const directory = getDirectory(source.file.path);
  const stepResults = listRecords(result.step_results);
  const stepDirectories = stepResults.map(({ step_name }) => `${directory}steps/${step_name}/`);
  const runs: JsonRecord[] = [];
  for (const path of isResultFile(source.file) ? [directory, ...stepDirectories] : []) {
    const file = context.findFile(`${path}agent/trajectory.json`);
    if (file) runs.push(await convertAtifTrajectory(await readJsonObject(file), { ...source, file }));
  }
  const agent = toRecord(result.agent_info);
  const { provider, name } = toRecord(agent.model_info);
  const scores = toRecord(result.verifier_result).rewards ?? (await readRewards(directory, context));
  const exception = [result, ...stepResults].map((entry) => entry.exception_info).find(isRecord);
  const statusFields = exception && classifyException(exception);
  const trajectory = fromConversation({
    ...runs[0],
    uuid: result.id,
    sample: result.trial_name,
    scenario: result.task_name,
    task: result.task_name,
    dataset: result.source,
    // The configured name is the same for a trial that failed before its first step.
    model:
      toRecord(toRecord(result.config).agent).model_name ??
      runs[0]?.model ??
      [provider, name].filter(Boolean).join("/"),
    agent: agent.name,
    messages: runs.flatMap((run) => run.messages),
    scores,
    ...statusFields,
  });
  if (runs.length > 0) return trajectory;
  // Some agents write no ATIF. The reward still counts.
  return { ...trajectory, status: (statusFields?.status as ImportedTrajectory["status"]) ?? "ok", transcript: null };
}

function classifyException({ exception_type, exception_message }: JsonRecord): JsonRecord {
  const type = getString(exception_type);
  const isLimit = /^AgentTimeout|(Context|Output)\w*Exceeded/.test(type);
  const status = isLimit ? "cut_off" : /^(Verifier|Reward)/.test(type) ? "judge_failed" : "error";
  return toStatusFields(status, `${type}: ${getString(exception_message)}`);
}

async function readRewards(directory: string, context: ImportContext): Promise<JsonRecord | undefined> {
  const [jsonFile, textFile] = ["json", "txt"].map((suffix) =>
    context.findFile(`${directory}verifier/reward.${suffix}`),
  );
  if (jsonFile) return readJsonObject(jsonFile);
  const text = textFile && (await readText(textFile)).trim();
  return text ? { reward: Number.isFinite(Number(text)) ? Number(text) : text } : undefined;
}
