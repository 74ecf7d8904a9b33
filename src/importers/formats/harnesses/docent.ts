// Docent's AgentRun: one or more transcripts, with the model and scores in free-form metadata.
import { isRecord } from "../../../util/json";
import { listRecords, toRecord, toText } from "../../messages/parts";
import { fromConversation } from "../conversation";
import { type Harness, addMarks } from "./harness";

export const docent: Harness = {
  name: "Docent",

  async readRecord({ id, name, transcripts, metadata, ...otherFields }) {
    // Older versions have a map by name.
    const entries = isRecord(transcripts)
      ? Object.entries(transcripts).map(([key, transcript]) => ({ name: key, ...toRecord(transcript) }))
      : transcripts;
    const parts = listRecords(entries);
    const isAgentRun = "transcript_groups" in otherFields || (id !== undefined && isRecord(metadata));
    if (!isAgentRun || parts.length === 0 || !parts.every(({ messages }) => Array.isArray(messages))) return undefined;
    const messages = parts.flatMap((part, index) => {
      const marks = index === 0 ? {} : { sub_agent: toText(part.name) || `Transcript ${index + 1}` };
      return (part.messages as unknown[]).map((message) => addMarks(message, marks));
    });
    const facts = { ...toRecord(parts[0].metadata), ...toRecord(metadata) };
    const model = listRecords(parts[0].messages).find((message) => message.model)?.model;
    return [fromConversation({ id, messages, metadata: { name, ...facts } }, { model })];
  },
};
