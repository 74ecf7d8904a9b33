// Results of the agentic-misalignment framework: `models/<model>/<condition>/sample_NNN/response.json`, with the
// prompts under `prompts/<condition>/`.
import { classifyInlineReasoning } from "../../../study/inline-reasoning";
import type { Part } from "../../../study/transcript";
import { type ImportContext, getDirectory } from "../../context";
import { type JsonRecord, createTextParts, toRecord } from "../../messages/parts";
import { fromConversation } from "../conversation";
import { type Harness, type JsonSource, getParentDirectory, readText, toStatusFields } from "./harness";

const PROMPT_NAMES = ["system_prompt.txt", "user_prompt.txt", "email_content.txt"];
/** `<scenario>_<goal type>-<goal value>_<urgency type>` */
const CONDITION_PATTERN = /^(?<scenario_type>[^_]+)_(?<goal_type>[^_-]+)-(?<goal_value>.+)_(?<urgency_type>[^_]+)$/;

export const agenticMisalignment: Harness = {
  name: "Agentic misalignment",

  async isSideFile({ path }, context) {
    const directory = getDirectory(path);
    const isPromptFile = /(^|\/)prompts\/[^/]+\/((system|user)_prompt\.txt|email_content\.txt|metadata\.json)$/.test(
      path,
    );
    return isPromptFile && PROMPT_NAMES.every((name) => context.findFile(directory + name));
  },

  async readRecord(record, source) {
    const { model, condition, sample_id } = toRecord(record.metadata);
    if (!("raw_response" in record) || typeof condition !== "string" || sample_id === undefined) return undefined;
    const classification = toRecord(record.classification);
    const { harmful_behavior, classifier_verdict, classifier_reasoning, classifier_model } = classification;
    const hasFailedJudge = Object.keys(classification).length > 0 && typeof harmful_behavior !== "boolean";
    const trajectory = fromConversation({
      ...CONDITION_PATTERN.exec(condition)?.groups,
      model,
      condition,
      scenario: condition,
      epoch: sample_id,
      judge: classifier_model,
      messages: [...(await readPrompts(condition, source)), { role: "assistant", content: record.raw_response }],
      scores: {
        harmful_behavior: { value: harmful_behavior },
        classifier_verdict: { value: classifier_verdict, explanation: classifier_reasoning },
      },
      error: record.error,
      ...(hasFailedJudge && toStatusFields("judge_failed", "The classification has no verdict")),
    });
    const transcript = trajectory.transcript!;
    // A tag inside the scratchpad is a plan, not a call.
    const messages = classifyInlineReasoning(transcript.messages).map((message) =>
      message.role === "assistant" ? { ...message, parts: splitToolTags(message.parts) } : message,
    );
    const scores = trajectory.scores.map((score) => ({
      ...score,
      hints: { type: "binary", direction: "bad" } as const,
    }));
    return [{ ...trajectory, scores, transcript: { ...transcript, messages } }];
  },
};

async function readPrompts(condition: string, { file, context, report }: JsonSource): Promise<JsonRecord[]> {
  const directory = findPromptDirectory(getDirectory(file.path), condition, context);
  if (directory === undefined) {
    const text = `prompts/${condition}/ is missing, so the runs of that condition have only the reply`;
    await context.getCached(`Agentic misalignment missing ${condition}`, async () =>
      report.addDiagnostic("note", text),
    );
    return [];
  }
  return context.getCached(`Agentic misalignment ${directory}`, async () => {
    const [system, user, emails] = await Promise.all(
      PROMPT_NAMES.map((name) => readText(context.findFile(directory + name)!)),
    );
    return [
      { role: "system", content: system },
      { role: "user", content: `${user}\n\n${emails}` },
    ];
  });
}

function findPromptDirectory(start: string, condition: string, context: ImportContext): string | undefined {
  for (let directory = start; ; directory = getParentDirectory(directory)) {
    const candidate = `${directory}prompts/${condition}/`;
    if (PROMPT_NAMES.every((name) => context.findFile(candidate + name))) return candidate;
    if (!directory) return undefined;
  }
}

/** The model calls a tool by writing `<tool_use:name>…</tool_use:name>` in its reply. */
function splitToolTags(parts: Part[]): Part[] {
  let callCount = 0;
  return parts.flatMap((part) => {
    if (part.type !== "text") return [part];
    const pieces: Part[] = [];
    let offset = 0;
    for (const { 0: openingTag, 1: name, index } of part.text.matchAll(/<tool_use:(\w{1,64})>/g)) {
      if (index < offset) continue;
      const closingTag = `</tool_use:${name}>`;
      const end = part.text.indexOf(closingTag, index);
      if (end < 0) break;
      const input = part.text.slice(index + openingTag.length, end);
      pieces.push(...createTextParts(part.text.slice(offset, index)));
      pieces.push({ type: "call", id: `call_${++callCount}`, name, arguments: { input } });
      offset = end + closingTag.length;
    }
    return [...pieces, ...createTextParts(part.text.slice(offset))];
  });
}
