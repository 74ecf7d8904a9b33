// All that an import needs of a transcript, in a form that is cheap to pass between threads.
import { classifyInlineReasoning } from "../study/inline-reasoning";
import { toShardCells } from "../study/shards";
import { type Transcript, getReasoningKind, isReply } from "../study/transcript";
import { truncateText } from "../util/format";
import { type Fingerprint, computeFingerprint } from "./identity";
import { describeUnrecognizedContent } from "./messages/conservation";

const SUMMARY_LENGTH = 320;

export interface SerializedTranscript {
  /** Its shard row, without the id. */
  cells: string[];
  fingerprint: Fingerprint;
  /** The start of the judge's summary. */
  summary: string;
  reasoningKind: ReturnType<typeof getReasoningKind>;
  messageCount: number;
  replyCount: number;
  /** The result of `describeUnrecognizedContent`. */
  unrecognizedContent: string | undefined;
}

export function serializeTranscript(transcript: Transcript): SerializedTranscript {
  // Done here and not by the importers, since content ids hash the messages as the importers give them.
  const messages = classifyInlineReasoning(transcript.messages);
  const { judgments } = transcript;
  const judgment = judgments.find(({ summary }) => summary) ?? judgments[0];
  const summary = (judgment?.summary || judgment?.explanation || "").slice(0, SUMMARY_LENGTH * 2);
  return {
    cells: toShardCells({ ...transcript, messages, auditor: classifyInlineReasoning(transcript.auditor) }),
    fingerprint: computeFingerprint(messages),
    summary: truncateText(summary.replace(/\s+/g, " ").trim(), SUMMARY_LENGTH),
    reasoningKind: getReasoningKind(messages),
    messageCount: messages.length,
    replyCount: messages.filter(isReply).length,
    unrecognizedContent: describeUnrecognizedContent(messages),
  };
}
