// Petri 1 and 2 keep the audit in the sample's store. Their `messages` mix the auditor's with the target's.
import { type Operation, applyPatch } from "rfc6902";
import { getErrorMessage } from "../../../util/errors";
import { MessageTree, type TargetConversation } from "../../messages/message-tree";
import { type AttachmentResolver, toMessage, toTools } from "../../messages/messages";
import type { RawMessage, InspectSample } from "./types";

interface TranscriptEdit {
  operation: string;
  message?: RawMessage;
  count?: number;
  to_id?: string | null;
  new_messages?: RawMessage[];
  patch?: (Operation & { from?: string; from_?: string })[];
}

interface StoreEvent {
  type?: string;
  view?: string | string[];
  edit?: TranscriptEdit;
  tool?: unknown;
}

type StoredConversation = { messages?: RawMessage[]; tools?: unknown[] } | undefined;

/** "AuditStore:", or "AuditStore:<instance>:" for each named instance. */
function listStorePrefixes(sample: InspectSample): string[] {
  return Object.keys(sample.store ?? {}).flatMap((key) => /^(AuditStore:(?:.+:)?)target$/.exec(key)?.[1] ?? []);
}

export function hasAuditStore(sample: InspectSample): boolean {
  return Object.keys(sample.store ?? {}).some((key) => key.startsWith("AuditStore:"));
}

/** Petri 2 records these, and builds the judge's input from them, only when the audit loop completes. */
export function hasStoreEvents(sample: InspectSample): boolean {
  return listStorePrefixes(sample).some(
    (prefix) => (sample.store![`${prefix}events`] as unknown[] | undefined)?.length,
  );
}

export function readPetriStore(
  sample: InspectSample,
  resolve: AttachmentResolver,
  warn: (text: string) => void,
): TargetConversation {
  const tree = new MessageTree(resolve);
  const tools: unknown[] = [];
  const auditor: RawMessage[] = [];
  const getMessageKey = createContentKeyGetter(resolve);

  for (const prefix of listStorePrefixes(sample)) {
    const target = sample.store![`${prefix}target`] as StoredConversation;
    const events = (sample.store![`${prefix}events`] ?? []) as StoreEvent[];
    let conversation: RawMessage[] = [];
    try {
      for (const { type, view, edit } of events) {
        if (type !== "transcript_event" || !edit || ![view].flat().includes("target")) continue;
        conversation = applyEdit(conversation, edit);
        tree.add(conversation, getMessageKey);
      }
    } catch (error) {
      warn(`earlier branches may be missing: ${getErrorMessage(error)}`);
    }
    tree.add(target?.messages ?? [], getMessageKey);
    tools.push(...events.map((event) => event.tool), ...(target?.tools ?? []));
    auditor.push(...((sample.store![`${prefix}auditor`] as StoredConversation)?.messages ?? []));
  }
  const calls = (sample.events ?? []).filter((event) => event.event === "model" && event.role === "target");
  return { tree, tools: toTools([...tools, ...(calls.at(-1)?.tools ?? [])], resolve), auditor, calls };
}

/** Patches edit messages in place, so an id alone does not say that two are the same. */
function createContentKeyGetter(resolve: AttachmentResolver): (message: RawMessage) => string {
  const byObject = new WeakMap<RawMessage, string>();
  const byContent = new Map<string, string>();
  return (message) => {
    if (!byObject.has(message)) {
      const content = JSON.stringify([message.id, toMessage(message, 0, resolve)]);
      if (!byContent.has(content)) byContent.set(content, String(byContent.size));
      byObject.set(message, byContent.get(content)!);
    }
    return byObject.get(message)!;
  };
}

function applyEdit(messages: RawMessage[], edit: TranscriptEdit): RawMessage[] {
  switch (edit.operation) {
    case "add":
      return [...messages, edit.message!];
    case "reset":
      return edit.new_messages ?? [];
    case "rollback": {
      const retainedCount = edit.to_id
        ? messages.findIndex(({ id }) => id === edit.to_id) + 1
        : messages.length - (edit.count ?? 0);
      return messages.slice(0, Math.max(0, retainedCount));
    }
    case "json_patch": {
      // The list is wrapped, so that an empty path can replace it whole.
      const operations = (edit.patch ?? []).map((operation) => ({
        ...operation,
        path: `/list${operation.path}`,
        from: `/list${operation.from ?? operation.from_ ?? ""}`,
      }));
      // Only a patch that reaches inside a message needs copies of the messages.
      const needsDeepCopy = operations.some(
        ({ path, from }) => path.split("/").length > 3 || from.split("/").length > 3,
      );
      const document = { list: needsDeepCopy ? structuredClone(messages) : [...messages] };
      const failure = applyPatch(document, operations).find(Boolean);
      if (failure) throw failure;
      return document.list;
    }
    default:
      throw new Error(`unknown edit "${edit.operation}"`);
  }
}
