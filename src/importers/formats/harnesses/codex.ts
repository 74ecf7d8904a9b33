// Codex CLI's rollout files, and the events of `codex exec --json`.
import { group } from "d3-array";
import type { InputFile } from "../../../util/files";
import { isRecord } from "../../../util/json";
import type { ImportContext } from "../../context";
import { type JsonRecord, getString, listRecords, toRecord, toText } from "../../messages/parts";
import { fromConversation } from "../conversation";
import {
  type Harness,
  type JsonSource,
  type TimedItem,
  addMarks,
  getFileName,
  insertSubAgents,
  peekFirstRecord,
  readJsonLines,
  toStatusFields,
} from "./harness";

/** Settings, interface events that repeat the items, and the starts of items. */
const BOOKKEEPING_TYPES =
  /^(session_meta|turn_context|event_msg|ghost_snapshot|error|(thread|turn)\.\w+|item\.(started|updated))$/;

export const codex: Harness = {
  name: "Codex CLI",

  async isSideFile(file, context) {
    return isRolloutFile(file) && (await findThreads(context)).childFiles.has(file);
  },

  isEvent(line) {
    if (line.record_type === "state" || (line.type === "thread.started" && "thread_id" in line)) return true;
    return /^(session_meta|response_item)$/.test(getString(line.type)) && isRecord(line.payload);
  },

  async readEvents(lines, source) {
    const session = getSession(lines[0]);
    const turn = toRecord(lines.find(({ type }) => type === "turn_context")?.payload);
    return [
      fromConversation({
        uuid: session.id ?? session.thread_id,
        model: turn.model,
        reasoning_effort: turn.effort,
        messages: (await listThreadItems(lines, source)).map(({ item }) => item),
        ...getStatusFields(lines),
      }),
    ];
  },
};

/** Until September 2025, the first line was the session itself. */
function getSession(firstLine: JsonRecord): JsonRecord {
  return firstLine.type === "session_meta" ? toRecord(firstLine.payload) : firstLine;
}

async function listThreadItems(lines: JsonRecord[], source: JsonSource): Promise<TimedItem[]> {
  const session = getSession(lines[0] ?? {});
  const instructions = toRecord(session.base_instructions).text ?? session.instructions;
  const items = lines.flatMap((line) =>
    convertLine(line).map((item) => ({ timestamp: getString(line.timestamp), item })),
  );
  if (instructions)
    items.unshift({ timestamp: getString(lines[0].timestamp), item: { role: "system", content: instructions } });
  if (session.history_base) {
    source.report.addDiagnostic("note", "the thread is a fork; its earlier messages are in its parent's file");
  }
  const subAgents: TimedItem[][] = [];
  for (const { file, name } of (await findThreads(source.context)).childrenByParent.get(session.id) ?? []) {
    const childItems = await listThreadItems(await readJsonLines(file, source.report), source);
    subAgents.push(childItems.map((entry) => ({ ...entry, item: addMarks(entry.item, { sub_agent: name }) })));
  }
  return insertSubAgents(items, subAgents);
}

function convertLine(line: JsonRecord): JsonRecord[] {
  const item = line.type === "response_item" ? toRecord(line.payload) : line;
  if (!item.type && !item.role) return [];
  if (BOOKKEEPING_TYPES.test(getString(item.type))) return [];
  if (item.type === "item.completed") return convertExecItem(toRecord(item.item));
  if (!/^compact(ed|ion|ion_summary)$/.test(getString(item.type))) return [item];
  // The provider can return the summary encrypted.
  return [{ role: "user", content: toRecord(item.payload).message, metadata: { compaction: true } }];
}

function convertExecItem({ id, type, status, ...fields }: JsonRecord): JsonRecord[] {
  if (type === "agent_message") return [{ role: "assistant", content: fields.text }];
  if (type === "reasoning") return [{ type, summary: fields.text }];
  if (type === "error") return [{ role: "system", content: fields.message }];
  const { aggregated_output, result, error, exit_code: _exitCode, ...callArguments } = fields;
  const output = aggregated_output ?? result ?? error;
  return [
    { type: "function_call", call_id: id, name: fields.tool ?? type, arguments: fields.arguments ?? callArguments },
    ...(output === undefined
      ? []
      : [{ role: "tool", tool_call_id: id, content: output, is_error: status === "failed" }]),
  ];
}

/** How the last turn ended. */
function getStatusFields(lines: JsonRecord[]): JsonRecord {
  const lastReplyIndex = lines.findLastIndex(({ type }) => type === "response_item" || type === "item.completed");
  const events = listRecords(lines.slice(lastReplyIndex + 1).map((line) => line.payload ?? line));
  if (events.some(({ type }) => type === "turn.completed")) return {};
  const failure = events.find(({ type }) => type === "error" || type === "turn.failed");
  if (failure) return toStatusFields("error", toText(failure.message ?? toRecord(failure.error).message));
  const abort = events.find(({ type }) => type === "turn_aborted");
  return abort ? toStatusFields("cut_off", `The last turn was aborted: ${toText(abort.reason)}`) : {};
}

function isRolloutFile(file: InputFile): boolean {
  return /^rollout-.*\.jsonl$/.test(getFileName(file));
}

interface Threads {
  /** The files of sub-agents whose parent is in the import. */
  childFiles: Set<InputFile>;
  childrenByParent: Map<unknown, { file: InputFile; name: string }[]>;
}

function findThreads(context: ImportContext): Promise<Threads> {
  return context.getCached("Codex threads", async () => {
    const threads = new Map<unknown, { file: InputFile; parentId: unknown; name: string }>();
    for (const file of context.files.filter(isRolloutFile)) {
      const session = getSession(await peekFirstRecord(file));
      const spawn = toRecord(toRecord(toRecord(session.source).subagent).thread_spawn);
      const name = toText(session.agent_nickname ?? spawn.agent_nickname ?? spawn.agent_role) || "sub-agent";
      if (session.id)
        threads.set(session.id, { file, parentId: session.parent_thread_id ?? spawn.parent_thread_id, name });
    }
    // A thread in a cycle of parents is read alone.
    const hasRoot = (id: unknown, depth = 0): boolean =>
      !threads.has(id) || (depth < threads.size && hasRoot(threads.get(id)!.parentId, depth + 1));
    const children = [...threads.values()].filter(({ parentId }) => threads.has(parentId) && hasRoot(parentId));
    return {
      childFiles: new Set(children.map(({ file }) => file)),
      childrenByParent: group(children, ({ parentId }) => parentId),
    };
  });
}
