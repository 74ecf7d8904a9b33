// Claude Code's session files and `stream-json` output. Qwen Code writes the same lines around Gemini messages.
import type { InputFile } from "../../../util/files";
import { isRecord } from "../../../util/json";
import { type ImportContext, getDirectory } from "../../context";
import { getResponseStatus } from "../../messages/exchange";
import { type JsonRecord, getString, listRecords, toRecord, toText } from "../../messages/parts";
import { fromConversation } from "../conversation";
import {
  type Harness,
  type TimedItem,
  addMarks,
  getFileName,
  insertSubAgents,
  peekFirstRecord,
  readJsonLines,
  toStatusFields,
} from "./harness";

const SUB_AGENT_FILE_PATTERN = /^agent-(.+)\.jsonl$/;
/** A line of another type is bookkeeping unless it has one of these. */
const CONTENT_KEYS = ["message", "content", "text", "attachment"];
/** Interface events, and copies of messages. */
const BOOKKEEPING_TYPES = /^(system|progress|queue-operation|stream_event|result)$/;

export const claudeCode: Harness = {
  name: "Claude Code",

  async isSideFile(file, context) {
    if (/(^|\/)subagents\/agent-[^/]*\.meta\.json$/.test(file.path)) return true;
    return SUB_AGENT_FILE_PATTERN.test(getFileName(file)) && (await findSubAgentFiles(context)).files.has(file);
  },

  isEvent(line) {
    if (line.type === "summary" && "leafUuid" in line) return true;
    const hasSession = "sessionId" in line || "parentUuid" in line || "parent_tool_use_id" in line;
    return hasSession && /^(user|assistant)$/.test(getString(line.type)) && isRecord(line.message);
  },

  async readEvents(lines, { file, context, report }) {
    const subAgents: TimedItem[][] = [];
    for (const agentFile of (await findSubAgentFiles(context)).bySession.get(file) ?? []) {
      subAgents.push(listItems(await readJsonLines(agentFile, report), true));
    }
    const items = insertSubAgents(listItems(lines, !SUB_AGENT_FILE_PATTERN.test(getFileName(file))), subAgents);
    if (items.length === 0) return [];
    const replies = lines.filter((line) => line.type === "assistant");
    const mainReplies = replies.some((line) => !getSubAgent(line))
      ? replies.filter((line) => !getSubAgent(line))
      : replies;
    const models = mainReplies.map((line) => toRecord(line.message).model ?? line.model);
    const { sessionId, session_id, agentId } = lines.findLast((line) => line.sessionId ?? line.session_id) ?? {};
    const isOrphan = SUB_AGENT_FILE_PATTERN.test(getFileName(file));
    return [
      fromConversation({
        uuid: [sessionId ?? session_id, isOrphan && (agentId ?? getFileName(file))].filter(Boolean).join("/"),
        model: models.find((model) => model && model !== "<synthetic>"),
        messages: items.map(({ item }) => item),
        ...getStatusFields(
          lines.findLast(({ type }) => type === "result"),
          mainReplies.at(-1),
        ),
      }),
    ];
  },
};

function getSubAgent({ isSidechain, agentId, parent_tool_use_id }: JsonRecord): string | undefined {
  return getString(parent_tool_use_id) || (isSidechain ? getString(agentId) || "sub-agent" : undefined);
}

function listItems(lines: JsonRecord[], marksSubAgents: boolean): TimedItem[] {
  const items: TimedItem[] = [];
  const lineIds = new Set<unknown>();
  const replies = new Map<unknown, JsonRecord>();
  let isCompacted = false;
  for (const line of lines) {
    if (line.uuid && lineIds.has(line.uuid)) continue;
    lineIds.add(line.uuid);
    isCompacted ||= line.subtype === "compact_boundary" || line.isCompactSummary === true;
    const message = toMessageItem(line);
    if (!message) continue;
    // One reply is split over lines, which the results of its first calls can interrupt.
    const reply = line.type === "assistant" && message.id ? replies.get(message.id) : undefined;
    if (reply) {
      reply.content = [reply.content, message.content].flat();
      continue;
    }
    const item = addMarks(message, {
      sub_agent: marksSubAgents ? getSubAgent(line) : undefined,
      compaction: isCompacted,
    });
    isCompacted = false;
    replies.set(message.id, item);
    items.push({ timestamp: getString(line.timestamp), item });
  }
  return items;
}

function toMessageItem(line: JsonRecord): JsonRecord | undefined {
  const { type, message, attachment } = line;
  if (BOOKKEEPING_TYPES.test(getString(type)) || !CONTENT_KEYS.some((key) => line[key])) return undefined;
  // The client adds attachments to the model's context: queued prompts, files, reminders and the output of hooks.
  if (isRecord(attachment)) {
    return attachment.type === "queued_command"
      ? { role: "user", content: attachment.prompt }
      : { role: "system", content: toText(attachment) };
  }
  if (!isRecord(message)) return line;
  // The client writes errors as replies.
  const isSynthetic = line.isApiErrorMessage || message.model === "<synthetic>";
  return isSynthetic ? { ...message, role: "system" } : { role: type, ...message };
}

function getStatusFields(result: JsonRecord | undefined, lastReply: JsonRecord | undefined): JsonRecord {
  const subtype = getString(result?.subtype);
  if (subtype.startsWith("error_max_")) return toStatusFields("cut_off", subtype);
  if (result?.is_error || subtype.startsWith("error"))
    return toStatusFields("error", toText(result?.result) || subtype);
  const message = toRecord(lastReply?.message);
  if (lastReply?.isApiErrorMessage) return toStatusFields("error", toText(listRecords(message.content)[0]?.text));
  const status = getResponseStatus(message);
  return status ? toStatusFields(...status) : {};
}

interface SubAgentFiles {
  /** Those whose session file is in the import. */
  files: Set<InputFile>;
  bySession: Map<InputFile, InputFile[]>;
}

/** A sub-agent's file is under `<session>/subagents/`, or in older versions beside its session's. */
function findSubAgentFiles(context: ImportContext): Promise<SubAgentFiles> {
  return context.getCached("Claude Code sub-agents", async () => {
    const found: SubAgentFiles = { files: new Set(), bySession: new Map() };
    for (const file of context.files.filter((other) => SUB_AGENT_FILE_PATTERN.test(getFileName(other)))) {
      const sessionPath =
        /^(.+)\/subagents\//.exec(file.path)?.[1] ?? getDirectory(file.path) + (await peekFirstRecord(file)).sessionId;
      const sessionFile = context.findFile(`${sessionPath}.jsonl`);
      if (!sessionFile) continue;
      found.files.add(file);
      found.bySession.set(sessionFile, [...(found.bySession.get(sessionFile) ?? []), file]);
    }
    return found;
  });
}
