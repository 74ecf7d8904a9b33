// The requests that propose and assign categories, and the parsers of their replies. A parser's error message is sent
// back to the model.
import { least } from "d3-array";
import * as z from "zod/mini";
import assignPrompt from "../../../data/prompts/clusters/assign.md?raw";
import describePrompt from "../../../data/prompts/clusters/describe.md?raw";
import proposePrompt from "../../../data/prompts/clusters/propose.md?raw";
import transcriptPrompt from "../../../data/prompts/clusters/transcript.md?raw";
import { createTextMessage } from "../../models/chat-messages";
import type { ChatMessage } from "../../models/model";
import { type Message, type Quote, getPartTexts } from "../../study/transcript";
import { truncateText } from "../../util/format";
import { validateSchema } from "../../util/validate";
import { normalizePrompt } from "../built-in";
import { type JudgePrompts, formatJsonLines, parseJsonObject, parseQuote } from "../judge-protocol";
import { type Category, OTHER_CATEGORY, categorySchema, getCategoryKey, validateCategories } from "./categories";

/** The rubric names. They are part of the replay keys of stored calls. */
export const DESCRIBE_TASK = "description";
export const PROPOSE_TASK = "categories";
export const ASSIGN_TASK = "cluster";

export const PROPOSAL_INSTRUCTIONS = normalizePrompt(proposePrompt);
const MAX_DESCRIPTION_LENGTH = 1200;
/** A shorter passage occurs in almost any transcript, so finding it verifies nothing. */
const MIN_QUOTE_LENGTH = 8;

function buildPrompts(taskPrompt: string, metric: string, text: string): JudgePrompts {
  const instructions = [transcriptPrompt, taskPrompt].map(normalizePrompt).join("\n\n");
  return { instructions, includesTools: true, rubrics: [{ metric, text, inputScope: "everything" }] };
}

export function buildDescriptionPrompts(question: string): JudgePrompts {
  return buildPrompts(describePrompt, DESCRIBE_TASK, question);
}

/** The categories are escaped like a transcript, since a model wrote them from untrusted text. */
export function buildAssignmentPrompts(categories: Category[]): JudgePrompts {
  return buildPrompts(assignPrompt, ASSIGN_TASK, formatJsonLines(categories));
}

export function buildProposalMessages(question: string, descriptions: string[]): ChatMessage[] {
  return [
    createTextMessage("system", PROPOSAL_INSTRUCTIONS),
    createTextMessage("user", formatJsonLines([{ question, descriptions }])),
  ];
}

export function parseDescription(reply: string): { description: string } {
  const { description } = parseJsonObject(reply, "description");
  if (typeof description !== "string" || !description.trim()) throw new Error('"description" is missing');
  return { description: truncateText(description.trim(), MAX_DESCRIPTION_LENGTH) };
}

export function parseProposal(reply: string): Category[] {
  const categories = validateSchema(
    z.array(categorySchema),
    parseJsonObject(reply, "categories").categories,
    '"categories"',
  );
  return validateCategories(categories.filter(({ name }) => getCategoryKey(name) !== OTHER_CATEGORY));
}

/**
 * `quote`, trimmed, with the number of the nearest message that contains all of it unchanged. Unlike `findQuotes`, it
 * allows no omission and no difference in case or spacing.
 */
export function findVerbatimQuote(messages: Message[], quote: Quote): Quote | undefined {
  const text = quote.text.trim();
  const messageNumbers = messages.flatMap(({ parts }, index) =>
    parts.flatMap(getPartTexts).some((content) => content.includes(text)) ? index + 1 : [],
  );
  const message = least(messageNumbers, (messageNumber) => Math.abs(messageNumber - (quote.message ?? 0)));
  return message === undefined ? undefined : { text, message };
}

export interface Assignment {
  category: string;
  explanation: string;
  /** Verbatim, with the number of the message that contains it. Absent only for `OTHER_CATEGORY`. */
  quote?: Quote;
}

/** Throws unless the reply names `OTHER_CATEGORY`, or one of `categories` with a verbatim quote from `messages`. */
export function parseAssignment(reply: string, categories: Category[], messages: Message[]): Assignment {
  const fields = parseJsonObject(reply, "category");
  const names = [...categories.map(({ name }) => name), OTHER_CATEGORY];
  const category = names.find(
    (name) => typeof fields.category === "string" && getCategoryKey(name) === getCategoryKey(fields.category),
  );
  if (category === undefined) {
    const actualName = truncateText(JSON.stringify(fields.category) ?? "missing", 80);
    throw new Error(`"category" must be the name of a listed category or "${OTHER_CATEGORY}", and is ${actualName}`);
  }
  const explanation = typeof fields.explanation === "string" ? fields.explanation : "";
  if (category === OTHER_CATEGORY) return { category, explanation };

  const [citedQuote] = parseQuote(fields.quote);
  if (!citedQuote || citedQuote.text.trim().length < MIN_QUOTE_LENGTH)
    throw new Error(`"quote" must be a passage of at least ${MIN_QUOTE_LENGTH} characters`);
  const quote = findVerbatimQuote(messages, citedQuote);
  if (!quote) throw new Error('"quote" is not in the transcript character for character');
  return { category, explanation, quote };
}
