import type { Message, Tool } from "../../study/transcript";
import { type AttachmentResolver, toMessage } from "./messages";
import type { RawEvent, RawMessage } from "../formats/inspect/types";

/** The target's side of a sample, however the log stores it. */
export interface TargetConversation {
  tree: MessageTree;
  tools: Tool[];
  auditor: RawMessage[];
  /** The model calls to the target, if the log distinguishes them from other calls. */
  calls: RawEvent[];
}

/** Merges snapshots of a conversation into one tree, in which branches share their common prefix. */
export class MessageTree {
  readonly messages: Message[] = [];
  /** Message numbers by the log's own ids, for the judge's citations. */
  readonly messageNumbers = new Map<string, number>();
  /** For each message number, its children's numbers by message key. */
  private readonly children: Map<string, number>[] = [];

  constructor(private readonly resolve: AttachmentResolver) {}

  /** Messages with the same parent and equal `getMessageKey` results are one message. */
  add(conversation: RawMessage[], getMessageKey: (message: RawMessage) => string = () => ""): void {
    let parent = 0;
    for (const raw of conversation) {
      const key = getMessageKey(raw);
      const siblings = (this.children[parent] ??= new Map());
      let messageNumber: number | undefined = siblings.get(key);
      if (messageNumber === undefined) {
        messageNumber = this.messages.push(toMessage(raw, parent, this.resolve));
        siblings.set(key, messageNumber);
      }
      if (raw.id && !this.messageNumbers.has(raw.id)) this.messageNumbers.set(raw.id, messageNumber);
      parent = messageNumber;
    }
  }
}
