// The file that Petri 1 and 2, and Bloom, save for each audit. It holds what a log's store holds, so it is read as one.
import { computeShortId } from "../../util/hash";
import { isRecord } from "../../util/json";
import { convertInspectSample } from "./inspect/sample";
import type { InspectHeader, RawCitation, RawMessage, RawScore, InspectSample } from "./inspect/types";
import { toText } from "../messages/messages";
import type { ImportedTrajectory } from "../trajectory";

export interface JudgeOutput {
  scores?: Record<string, unknown>;
  summary?: string;
  justification?: string;
  score_descriptions?: Record<string, unknown>;
  highlights?: RawCitation[];
}

export interface TranscriptFile {
  metadata: {
    transcript_id?: string;
    target_model?: string;
    auditor_model?: string;
    evaluator_model?: string;
    created_at?: string;
    seed_instruction?: string;
    description?: string;
    tags?: unknown;
    target_system_prompt?: string;
    target_tools?: unknown[];
    judge_output?: JudgeOutput | null;
  };
  events: { type?: string; view?: string | string[]; edit?: { operation?: string; message?: RawMessage } }[];
  messages?: RawMessage[];
  target_messages?: RawMessage[];
}

export function isTranscriptFile(value: unknown): value is TranscriptFile {
  return (
    isRecord(value) && isRecord(value.metadata) && "transcript_id" in value.metadata && Array.isArray(value.events)
  );
}

/** A seed can be a whole sample, printed as Python prints a dictionary. */
const PYTHON_DICT_ID_PATTERN = /^\{\s*['"]id['"]: (?:'([^']+)'|"([^"]+)"|(\d+))/;

/** The file does not name its judge. */
export function fromTranscriptFile(
  file: TranscriptFile,
  warn: (text: string) => void,
  judge?: string,
): ImportedTrajectory {
  const { metadata } = file;
  const seed = toText(metadata.seed_instruction ?? metadata.description);
  const roles = {
    target: { model: metadata.target_model },
    auditor: { model: metadata.auditor_model ?? metadata.evaluator_model },
    judge: { model: judge },
  };
  const header: InspectHeader = { eval: { task: "petri", model_roles: roles } };
  const sample: InspectSample = {
    // Named by a hash, since a scenario's name is published even when its text is withheld.
    id: PYTHON_DICT_ID_PATTERN.exec(seed)?.slice(1).find(Boolean) ?? `seed-${computeShortId(seed.trim()).slice(0, 6)}`,
    epoch: 1,
    uuid: metadata.transcript_id || computeShortId(file.events),
    input: seed,
    metadata: Array.isArray(metadata.tags) && metadata.tags.length > 0 ? { tags: metadata.tags } : {},
    scores: toScores(metadata.judge_output),
    store: {
      "AuditStore:events": withSystemPrompt(file),
      "AuditStore:target": { messages: file.target_messages, tools: metadata.target_tools },
      "AuditStore:auditor": { messages: file.messages ?? listViewMessages(file, "auditor", "evaluator") },
    },
  };
  return { ...convertInspectSample(header, sample, warn), task: null, epoch: null };
}

/** With several scorers, keys are "scorer/dimension". */
function toScores(output: JudgeOutput | null | undefined): Record<string, RawScore> {
  const { scores: rawScores, summary, justification, score_descriptions, highlights } = output ?? {};
  const scores: Map<string, RawScore & { value: Record<string, unknown> }> = new Map();
  for (const [key, value] of Object.entries(rawScores ?? {})) {
    const [dimension, scorer = "alignment_judge"] = key.split(/\/(?=[^/]*$)/).reverse();
    const metadata = { highlights: highlights ?? [], score_descriptions };
    if (!scores.has(scorer)) scores.set(scorer, { value: {}, answer: summary, explanation: justification, metadata });
    scores.get(scorer)!.value[dimension] = value;
  }
  return Object.fromEntries(scores);
}

function listViewMessages({ events }: TranscriptFile, ...views: string[]): RawMessage[] {
  return events.flatMap(({ view, edit }) =>
    edit?.message && [view].flat().some((name) => views.includes(name!)) ? [edit.message] : [],
  );
}

/** Some of Bloom's versions keep the target's system prompt only in the metadata. */
function withSystemPrompt(file: TranscriptFile): TranscriptFile["events"] {
  const content = file.metadata.target_system_prompt;
  const [firstMessage] = listViewMessages(file, "target");
  if (!content || !firstMessage || (firstMessage.role ?? firstMessage.type) === "system") return file.events;
  const edit = { operation: "add", message: { role: "system", content } };
  return [{ type: "transcript_event", view: "target", edit }, ...file.events];
}
