// The Agent Trajectory Interchange Format. A run can span files: continuations, and the trajectories of sub-agents.
import type { InputFile } from "../../../util/files";
import { type ImportContext, getDirectory } from "../../context";
import { type JsonRecord, getString, listRecords, toRecord, toText } from "../../messages/parts";
import { type JsonSource, addMarks, getFileName, getParentDirectory, peekJsonObject, readJsonObject } from "./harness";

export function isAtifTrajectory(record: JsonRecord): boolean {
  return getString(record.schema_version).startsWith("ATIF") && Array.isArray(record.steps);
}

/** The record for `fromConversation`. `source.file` is the file that holds `trajectory`. */
export async function convertAtifTrajectory(trajectory: JsonRecord, source: JsonSource): Promise<JsonRecord> {
  const agent = toRecord(trajectory.agent);
  return {
    ...toRecord(trajectory.extra),
    messages: await new AtifReader(source).listMessages(trajectory, source.file),
    model: agent.model_name ?? listRecords(trajectory.steps).find((step) => step.model_name)?.model_name,
    agent: agent.name,
    tools: agent.tool_definitions,
  };
}

/** Whether another trajectory, in the same directory or the one above, refers to `file`. */
export async function isReferencedFile({ file, context }: JsonSource): Promise<boolean> {
  const directory = getDirectory(file.path);
  for (const candidate of new Set([directory, getParentDirectory(directory)])) {
    const paths = await context.getCached(`ATIF ${candidate}`, () => listReferencedPaths(candidate, context));
    if (paths.has(file.path)) return true;
  }
  return false;
}

async function listReferencedPaths(directory: string, context: ImportContext): Promise<Set<string>> {
  const paths = new Set<string>();
  for (const file of context.listFiles(directory).filter((other) => getFileName(other).endsWith(".json"))) {
    const trajectory = await peekJsonObject(file);
    if (!isAtifTrajectory(trajectory)) continue;
    const subAgentRefs = listRecords(trajectory.steps).flatMap(listResults).flatMap(listSubAgentRefs);
    for (const ref of [trajectory.continued_trajectory_ref, ...subAgentRefs.map((entry) => entry.trajectory_path)]) {
      const target = findReferencedFile(ref, file, context);
      if (target) paths.add(target.path);
    }
  }
  return paths;
}

function findReferencedFile(ref: unknown, referrer: InputFile, context: ImportContext): InputFile | undefined {
  const path = getString(ref).replace(/^\.\//, "");
  if (!path) return undefined;
  const name = path.slice(getDirectory(path).length);
  // A reference can be absolute, and files that were gathered in one directory have a prefix.
  const prefix = /^(.*)trajectory\./.exec(getFileName(referrer))?.[1] ?? "";
  return [prefix + name, path, name]
    .map((candidate) => context.findFile(getDirectory(referrer.path) + candidate))
    .find((file) => file && file !== referrer);
}

function listResults(step: JsonRecord): JsonRecord[] {
  return listRecords(toRecord(step.observation).results);
}

function listSubAgentRefs(result: JsonRecord): JsonRecord[] {
  return listRecords(result.subagent_trajectory_ref);
}

class AtifReader {
  private readonly visited = new Set<unknown>();
  private readonly stepKeys = new Set<string>();
  private stepCount = 0;

  constructor(private readonly source: JsonSource) {
    this.visited.add(source.file);
  }

  async listMessages(trajectory: JsonRecord, file: InputFile): Promise<JsonRecord[]> {
    this.visited.add(trajectory);
    const messages: JsonRecord[] = [];
    const embedded = listRecords(trajectory.subagent_trajectories);
    for (const step of listRecords(trajectory.steps)) {
      // Copied context repeats earlier steps, which are shown once.
      const key = JSON.stringify([step.source, step.message, step.tool_calls]);
      if (step.is_copied_context && this.stepKeys.has(key)) continue;
      this.stepKeys.add(key);
      const [message, ...results] = convertStep(step, ++this.stepCount);
      messages.push(message);
      for (const ref of listResults(step).flatMap(listSubAgentRefs)) {
        const inline = embedded.find(({ trajectory_id }) => trajectory_id && trajectory_id === ref.trajectory_id);
        messages.push(
          ...(await this.listSubAgentMessages(
            inline ? [inline, file] : await this.load(ref.trajectory_path, file, "note"),
          )),
        );
      }
      messages.push(...results);
    }
    for (const inline of embedded) messages.push(...(await this.listSubAgentMessages([inline, file])));
    const continuation = await this.load(trajectory.continued_trajectory_ref, file, "damaged");
    return continuation ? [...messages, ...(await this.listMessages(...continuation))] : messages;
  }

  private async listSubAgentMessages(loaded: [JsonRecord, InputFile] | undefined): Promise<JsonRecord[]> {
    if (!loaded || this.visited.has(loaded[0])) return [];
    const name = getString(toRecord(loaded[0].agent).name) || "sub-agent";
    return (await this.listMessages(...loaded)).map((message) => addMarks(message, { sub_agent: name }));
  }

  /** `level` is that of the notice for a missing file. */
  private async load(
    ref: unknown,
    referrer: InputFile,
    level: "note" | "damaged",
  ): Promise<[JsonRecord, InputFile] | undefined> {
    const file = findReferencedFile(ref, referrer, this.source.context);
    if (ref && !file)
      this.source.report.addDiagnostic(
        level,
        `part of the run is in ${getString(ref).split("/").at(-1)}, which is missing`,
      );
    if (!file || this.visited.has(file)) return undefined;
    this.visited.add(file);
    return [await readJsonObject(file), file];
  }
}

/** Returns the step's message, then its results. */
function convertStep(step: JsonRecord, stepNumber: number): JsonRecord[] {
  // Unknown fields are passed on, for the conservation check.
  const { source, message, tool_calls, extra, observation, metrics, model_name, reasoning_effort, ...otherFields } =
    step;
  const calls = listRecords(tool_calls).map(({ tool_call_id, function_name, extra: _extra, ...fields }) => ({
    ...fields,
    id: tool_call_id,
    name: function_name,
  }));
  const results = listResults(step);
  // Several calls can share one result, which then follows the last. Text-only agents have results and no calls.
  const getCallId = (index: number): unknown =>
    (calls.length === results.length ? calls[index] : calls.at(-1))?.id ?? `step_${stepNumber}`;
  return [
    {
      ...otherFields,
      model: model_name,
      role: source,
      content: message,
      tool_calls: calls,
      metadata: { compaction: "context_management" in toRecord(extra) },
    },
    ...results.map(({ source_call_id, subagent_trajectory_ref, extra: _extra, ...fields }, index) => ({
      ...fields,
      content: fields.content ?? toText(subagent_trajectory_ref),
      role: "tool",
      tool_call_id: source_call_id ?? getCallId(index),
    })),
  ];
}
