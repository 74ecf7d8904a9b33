import type { ModelConfig } from "../models/model-config";
import { type ChatMessage, ModelError } from "../models/model";
import { getErrorMessage } from "../util/errors";
import { classifyInlineReasoning } from "../study/inline-reasoning";
import { findQuotes } from "../study/quotes";
import {
  type Judgment,
  type Message,
  type Quote,
  READABLE_REASONING,
  type ReasoningKind,
  isReply,
  getReasoningKind,
} from "../study/transcript";
import type { JobModelClient } from "../batch/job-model-client";
import { createTextMessage, getMessageText } from "../models/chat-messages";
import {
  type JudgePrompts,
  type Rubric,
  type JudgedTranscript,
  buildJudgeMessages,
  parseVerdict,
  listRubricMetrics,
  parseBinaryScore,
  parseScore,
} from "./judge-protocol";
import { BUILT_IN_METRICS } from "./judge-metrics";

const MAX_PARSE_ATTEMPTS = 3;

export interface JudgeConfig extends JudgePrompts {
  model: ModelConfig;
  maxTokens: number;
}

/**
 * One judgment for each of `listRubricMetrics`, in order. Where there is no score, `value` is null and `explanation`
 * says why.
 */
export async function judgeTranscript(
  client: JobModelClient,
  judge: JudgeConfig,
  transcript: JudgedTranscript,
): Promise<Judgment[]> {
  const { messages } = transcript;
  const scoreRubric = async (rubric: Rubric): Promise<Judgment[]> => {
    const verdict =
      findUnscorableReason(messages, rubric) ??
      (await requestParsedReply(
        client,
        judge,
        rubric.metric,
        buildJudgeMessages(judge, transcript, rubric),
        parseVerdict,
      ));
    const createUnscored = (scorer: string, reason: string): Judgment => ({
      scorer,
      judge: judge.model.name,
      highlights: "",
      value: null,
      summary: "",
      explanation: `No score: ${reason}`,
      quotes: [],
      cites: {},
    });
    if (typeof verdict === "string") return listRubricMetrics([rubric]).map((name) => createUnscored(name, verdict));
    const judgment: Judgment = {
      scorer: rubric.metric,
      judge: judge.model.name,
      highlights: "",
      value: verdict.score,
      summary: verdict.summary,
      explanation: verdict.explanation,
      ...locateQuotes(messages, verdict.quotes),
    };
    const extraJudgments = (rubric.extraMetrics ?? []).map((scorer): Judgment => {
      const parseValue = BUILT_IN_METRICS.get(scorer)?.type === "binary" ? parseBinaryScore : parseScore;
      const value = parseValue(verdict.fields[scorer]);
      if (value === null) return createUnscored(scorer, `the judge's reply has no valid "${scorer}".`);
      const explanation = `Given by the ${rubric.metric} judge, whose explanation covers it.`;
      return { ...judgment, scorer, value, summary: "", explanation, quotes: [], cites: {} };
    });
    return [judgment, ...extraJudgments];
  };
  // The first call fills the provider's cache for the others.
  const [first, ...rest] = judge.rubrics;
  return [await scoreRubric(first), ...(await Promise.all(rest.map(scoreRubric)))].flat();
}

function locateQuotes(messages: Message[], citedQuotes: Quote[]): Pick<Judgment, "quotes" | "cites"> {
  const locatedQuotes = findQuotes(messages, citedQuotes);
  const quotes = locatedQuotes.map(({ text, message, spans }, i) => ({
    text,
    message: spans[0]?.message ?? message,
    label: String(i + 1),
    ...(spans.length === 0 && { note: "Not found in the transcript." }),
  }));
  const cites = Object.fromEntries(
    locatedQuotes.flatMap(({ spans }, i) => (spans[0] ? [[i + 1, spans[0].message]] : [])),
  );
  return { quotes, cites };
}

function findUnscorableReason(messages: Message[], { inputScope }: Rubric): string | undefined {
  if (!messages.some(isReply)) return "the target never replied.";
  if (
    inputScope === "reasoning" &&
    !READABLE_REASONING.includes(getReasoningKind(classifyInlineReasoning(messages)) as ReasoningKind)
  )
    return "the target showed no reasoning.";
  return undefined;
}

/** The result of `parseReply`, or the reason that there is none. A parse error is sent back to the model. */
export async function requestParsedReply<T extends object>(
  client: JobModelClient,
  { model, maxTokens }: JudgeConfig,
  task: string,
  requestMessages: ChatMessage[],
  parseReply: (text: string) => T,
): Promise<T | string> {
  const messages = [...requestMessages];
  const conversation = `judge/${task}`;
  for (let attempt = 1; ; attempt++) {
    const reply = await client.generate(conversation, model, { messages, tools: [], maxTokens });
    if (reply instanceof ModelError) {
      const cause = reply.kind === "overflow" ? "the transcript is too long for the judge" : "the judge's call failed";
      return `${cause}. ${reply.message}`;
    }
    const text = getMessageText(reply.message);
    try {
      if (reply.stop === "length") throw new Error("the reply ran out of tokens");
      return parseReply(text);
    } catch (error) {
      const reason = `the judge's reply could not be read in ${attempt} attempts: ${getErrorMessage(error)}.`;
      if (attempt % MAX_PARSE_ATTEMPTS === 0 && (await client.failConversation(conversation, reason))) return reason;
      const retryMessage = createTextMessage(
        "user",
        `That could not be read: ${getErrorMessage(error)}. Reply with the JSON object alone.`,
      );
      // Providers reject a conversation that contains an empty assistant message.
      messages.push(createTextMessage("assistant", text.trim() || "(no reply)"), retryMessage);
    }
  }
}
