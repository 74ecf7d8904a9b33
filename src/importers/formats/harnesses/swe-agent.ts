// The trajectory files of SWE-agent and mini-swe-agent.
import type { InputFile } from "../../../util/files";
import { isRecord } from "../../../util/json";
import { isMessageList, listReplyItems } from "../../messages/exchange";
import { type JsonRecord, getString, listRecords, parseJsonText, toRecord } from "../../messages/parts";
import { type Harness, fromHarnessRecord, getFileName, toStatusFields } from "./harness";

export const sweAgent: Harness = {
  name: "SWE-agent",

  async readRecord(record, { file }) {
    if (!("environment" in record) || !Array.isArray(record.trajectory) || !isMessageList(record.history))
      return undefined;
    const config = toRecord(parseJsonText(record.replay_config));
    const history = listRecords(record.history);
    const messages = history.map(({ action, tool_call_ids, is_demo, ...message }) => ({
      ...message,
      // `action` is the command that was parsed from the content or the call.
      tool_call_id: [tool_call_ids].flat()[0] ?? message.tool_call_id,
      metadata: { prefill: is_demo === true && message.role === "assistant" },
    }));
    const ending = listMissingEnding(history, listRecords(record.trajectory));
    const model = toRecord(toRecord(config.agent).model).name ?? RUN_DIRECTORY_PATTERN.exec(file.path)?.[1];
    return [fromHarnessRecord(record, { ...describeRun(record, file), model, messages: [...messages, ...ending] })];
  },
};

/** Some versions leave the last step, or its observation, out of the history. */
function listMissingEnding(history: JsonRecord[], steps: JsonRecord[]): JsonRecord[] {
  const { response, action, observation } = steps.at(-1) ?? {};
  const observations = observation ? [{ role: "user", content: observation }] : [];
  const replyCount = history.filter(({ role, is_demo }) => role === "assistant" && !is_demo).length;
  if (steps.length <= replyCount) return history.at(-1)?.role === "assistant" ? observations : [];
  const hasAction = getString(response).includes(`\n${getString(action).trim()}`);
  return [{ role: "assistant", content: hasAction ? response : [response, action].join("\n\n") }, ...observations];
}

/** Older versions name the model only in the run's directory: `<model>__<data>__<config>__t-0.00__p-0.95__…`. */
const RUN_DIRECTORY_PATTERN = /(?:^|\/)([^/]+?)__[^/]*__t-[\d.]+__p-[^/]*\/[^/]*$/;

export const miniSweAgent: Harness = {
  name: "mini-swe-agent",

  async readRecord(record, { file }) {
    if (!getString(record.trajectory_format).startsWith("mini-swe-agent")) return undefined;
    const model = toRecord(toRecord(toRecord(record.info).config).model).model_name;
    const messages = listRecords(record.messages).flatMap(convertMiniMessage);
    return [fromHarnessRecord(record, { ...describeRun(record, file), model, messages })];
  },
};

function convertMiniMessage({ extra, ...message }: JsonRecord): unknown[] {
  if (message.object === "response") return listReplyItems(message);
  if (message.role === "exit") return [{ ...message, role: "system" }];
  const { response } = toRecord(extra);
  const replyItems = isRecord(response) ? listReplyItems(response) : [];
  // A reply in the wrong format is kept only in the error message that answers it.
  if (message.role !== "assistant") return [...replyItems, message];
  // The raw reply has the reasoning.
  return replyItems.length === 1 ? [{ ...toRecord(replyItems[0]), ...message }] : [message];
}

/** Fields that a later script added to the record, such as scores, are kept. */
function describeRun(record: JsonRecord, file: InputFile): JsonRecord {
  const { environment, trajectory, history, messages, info, replay_config, trajectory_format, ...otherFields } = record;
  const instanceId = record.instance_id ?? getFileName(file).replace(/(\.traj)?(\.json)?$/, "");
  const exitStatus = getString(toRecord(info).exit_status);
  return {
    scenario: instanceId,
    task: instanceId,
    instance_id: instanceId,
    exit_status: exitStatus || undefined,
    ...classifyExitStatus(exitStatus),
    ...otherFields,
  };
}

function classifyExitStatus(exitStatus: string): JsonRecord {
  if (!exitStatus) return toStatusFields("cut_off", "The run has no exit status");
  if (/^(submitted|exit_forfeit|exit_command|submitted \(exit_forfeit\))$/i.test(exitStatus)) return {};
  // The harness submits what there is when a run reaches a limit, and the authors score it.
  const isLimit =
    /^submitted|exceeded|limit|cost|context|format|time/i.test(exitStatus) &&
    !/RateLimit|^\w*Timeout$/.test(exitStatus);
  return toStatusFields(isLimit ? "cut_off" : "error", exitStatus);
}
