// tau2-bench's results: one file with every simulation, or `results.json` beside a `simulations` directory.
import { isRecord } from "../../../util/json";
import { getDirectory } from "../../context";
import { type JsonRecord, getString, listRecords, toRecord } from "../../messages/parts";
import type { ImportedTrajectory } from "../../trajectory";
import { type Harness, fromHarnessRecord, getParentDirectory, peekJsonObject, toStatusFields } from "./harness";

export const tau2: Harness = {
  name: "tau2-bench",

  async readRecord(record, { file, context }) {
    const info = toRecord(record.info);
    if (isRecord(info.agent_info) && Array.isArray(record.tasks ?? record.simulations)) {
      return listRecords(record.simulations).map((simulation) => convertSimulation(simulation, info));
    }
    const isSimulation = ["task_id", "termination_reason", "reward_info"].every((key) => key in record);
    if (!isSimulation || !Array.isArray(record.messages ?? record.ticks)) return undefined;
    const path = `${getParentDirectory(getDirectory(file.path))}results.json`;
    const sharedInfo = await context.getCached(`tau2 ${path}`, async () =>
      toRecord((await peekJsonObject(context.findFile(path))).info),
    );
    return [convertSimulation(record, sharedInfo)];
  },
};

function convertSimulation(simulation: JsonRecord, info: JsonRecord): ImportedTrajectory {
  const { id, task_id, trial, termination_reason, reward_info, messages, ticks, model } = simulation;
  const reason = getString(termination_reason);
  // The benchmark scores a run that the agent's own mistakes or a limit ended, and drops the other failures.
  const status = /^(user|agent)_stop$/.test(reason)
    ? "ok"
    : /^(infrastructure|unexpected|user)_error$/.test(reason)
      ? "error"
      : "cut_off";
  return fromHarnessRecord(simulation, {
    id,
    task: toRecord(info.environment_info).domain_name,
    task_id,
    trial,
    model: toRecord(info.agent_info).llm ?? model,
    user_model: toRecord(info.user_info).llm,
    system: simulation.policy ?? toRecord(info.environment_info).policy,
    termination_reason,
    scores: { reward: toRecord(reward_info).reward },
    messages: listRecords(messages ?? ticks).flatMap(convertMessage),
    ...toStatusFields(status, reason),
  });
}

function convertMessage({ raw_data, tool_messages, ...message }: JsonRecord): JsonRecord[] {
  if (tool_messages) return listRecords(tool_messages).flatMap(convertMessage);
  // A result's `id` is its call's.
  if (message.role === "tool") return [{ ...message, tool_call_id: message.id }];
  const rawMessage = toRecord((listRecords(toRecord(raw_data).choices)[0] ?? toRecord(raw_data)).message);
  const { reasoning_content, thinking_blocks } = rawMessage;
  return [message.role === "assistant" ? { reasoning_content, thinking_blocks, ...message } : message];
}
