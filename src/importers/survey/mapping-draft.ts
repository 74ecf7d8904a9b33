// A mapping as a list of fields and their uses, which the import screen edits and `toSourceRule` turns into JMESPath.
import type { AttachmentRule, SourceRule } from "../../study/source-schema";
import { toColumnName } from "../../util/format";
import { appendKey, formatLiteral } from "../mapping/expression-syntax";

export const MESSAGE_USES = [
  "system",
  "user",
  "assistant",
  "reasoning",
  "tool_name",
  "tool_arguments",
  "tool_result",
  "message",
] as const;
export const CORE_COLUMN_USES = ["model", "scenario", "condition", "epoch", "task", "judge", "status", "id"] as const;
export const FIELD_USES = ["none", "events", "score", "factor", ...CORE_COLUMN_USES, ...MESSAGE_USES] as const;

export type FieldUse = (typeof FIELD_USES)[number];

export interface DraftField {
  /** Relative to the run's scope or, in an `EventKind`, to the event. */
  expression: string;
  label: string;
  example: string;
  /** `text` is too long for a column, and `list` is a list of objects. */
  type: "value" | "text" | "object" | "list";
  /** Some samples lack the field. */
  isOptional: boolean;
  use: FieldUse;
  /** The name of its score or factor. */
  name: string;
  /** Set for a list. */
  eventKinds?: EventKind[];
}

export interface EventKind {
  /** True for the events of this kind. Empty if the list has only one. */
  condition: string;
  label: string;
  /** In the samples. */
  count: number;
  fields: DraftField[];
}

export interface FieldSection {
  title: string;
  fields: DraftField[];
  /** Set if the fields come from a side file. */
  attachment?: { name: string; rule: AttachmentRule; paths: string[] };
}

/** One way to split a file into runs. */
export interface RunLayout {
  run: string;
  label: string;
  sections: FieldSection[];
}

/** Has no `files`. A side file is attached only if one of its fields is used. */
export function toSourceRule({ run, sections }: RunLayout): SourceRule {
  const fields = sections.flatMap((section) => section.fields);
  const attachments = listUsedAttachments(sections).map(({ name, rule }) => [name, rule]);
  const messages = buildMessagesExpression(fields);
  const columns = fields.flatMap((field) => {
    const name = getColumnName(field);
    return name ? [[name, field.expression]] : [];
  });
  return {
    run,
    ...(attachments.length > 0 && { attach: Object.fromEntries(attachments) }),
    ...(messages && { messages }),
    ...(columns.length > 0 && { columns: Object.fromEntries(columns) }),
  };
}

export function listUsedAttachments(sections: FieldSection[]): NonNullable<FieldSection["attachment"]>[] {
  return sections.flatMap(({ attachment, fields }) => (attachment && fields.some(isUsed) ? [attachment] : []));
}

/** Undefined if the field is not used as a column. */
function getColumnName({ use, name }: DraftField): string | undefined {
  if (use === "score") return `score_${toColumnName(name)}`;
  return use === "factor" ? toColumnName(name) : CORE_COLUMN_USES.find((column) => column === use);
}

export function isUsed({ use }: DraftField): boolean {
  return use !== "none";
}

/** A column has one source, so `field` takes it from any other of `fields`. A score or factor gets a free name. */
export function assignFieldUse(fields: DraftField[], field: DraftField, use: FieldUse): void {
  field.use = use;
  // An event is either kept whole or built from its fields.
  const eventFields =
    fields.flatMap(({ eventKinds = [] }) => eventKinds).find((kind) => kind.fields.includes(field))?.fields ?? [];
  for (const other of use === "none" ? [] : eventFields)
    if (other !== field && (other.expression === "@" || field.expression === "@")) other.use = "none";
  const findRival = (): DraftField | undefined =>
    fields.find((other) => other !== field && getColumnName(field) && getColumnName(other) === getColumnName(field));
  const baseName = field.name;
  for (let suffix = 2; findRival(); suffix++) {
    if (use === "score" || use === "factor") field.name = `${baseName}_${suffix}`;
    else findRival()!.use = "none";
  }
}

function buildMessagesExpression(fields: DraftField[]): string | undefined {
  const { prompts, replies } = listMessageExpressions(fields, "tool");
  const lists = fields.filter(({ use }) => use === "events").map(buildEventsExpression);
  if (lists.length === 1 && prompts.length + replies.length === 0) return lists[0];
  const items = [...prompts, ...lists, ...replies];
  return items.length === 0 ? undefined : `[${items.join(", ")}]${lists.length > 0 ? "[]" : ""}`;
}

function buildEventsExpression({ expression, eventKinds = [] }: DraftField): string {
  const branches = eventKinds.map(({ condition, label, fields }) => {
    const { prompts, replies } = listMessageExpressions(fields, condition ? label : "tool");
    const items = [...prompts, ...replies];
    return {
      condition,
      isList: items.length > 1,
      result: items.length > 1 ? `[${items.join(", ")}]` : (items[0] ?? "`null`"),
    };
  });
  if (branches.every(({ result }) => result === "@")) return expression;
  // An event of a kind that the samples lack is passed on as it is, so that the import keeps and reports it.
  const cases = branches.map(({ condition, result }) => (condition ? `${condition} ? ${result} :` : result));
  const body = [...cases, ...(branches.at(-1)?.condition ? ["@"] : [])].join("\n  ");
  const list = `${expression.includes("|") ? `(${expression})` : expression} || \`[]\``;
  return `map(&(\n  ${body}\n), ${expression === "run" ? expression : list})${branches.some(({ isList }) => isList) ? "[]" : ""}`;
}

/** The messages that one record gives: those that precede a list of events, and those that follow it. */
function listMessageExpressions(
  fields: DraftField[],
  defaultToolName: string,
): { prompts: string[]; replies: string[] } {
  const selectFields = (use: FieldUse): DraftField[] => fields.filter((field) => field.use === use);
  const toOperand = ({ expression }: DraftField): string => (expression.includes("|") ? `(${expression})` : expression);
  const toObject = (members: DraftField[]): string =>
    `{${members.map((field) => `${appendKey("", field.name)}: ${toOperand(field)}`).join(", ")}}`;
  const guardMessage = (sources: DraftField[], message: string): string =>
    sources.every(({ isOptional }) => isOptional)
      ? `(${sources.map((field) => `${toOperand(field)} != \`null\``).join(" || ")} ? ${message} : \`null\`)`
      : message;
  const listTexts = (use: FieldUse, role: string, key = "content"): string[] =>
    selectFields(use).map((field) => guardMessage([field], `{role: '${role}', ${key}: ${toOperand(field)}}`));

  const [[toolName], toolArguments, results] = (["tool_name", "tool_arguments", "tool_result"] as const).map(
    selectFields,
  );
  const callFields = toolName ? [toolName, ...toolArguments] : toolArguments;
  const isArgumentObject =
    toolArguments.length === 1 && (toolArguments[0].type === "object" || /^arg(ument)?s$/.test(toolArguments[0].name));
  const name = toolName ? toOperand(toolName) : formatLiteral(defaultToolName);
  const argumentObject = isArgumentObject
    ? toOperand(toolArguments[0])
    : toolArguments.length > 0
      ? toObject(toolArguments)
      : "`{}`";
  const call = `{role: 'assistant', tool_calls: [{function: {name: ${name}, arguments: ${argumentObject}}}]}`;
  const result = results.length > 1 ? toObject(results) : results[0] && toOperand(results[0]);
  return {
    prompts: [...listTexts("system", "system"), ...listTexts("user", "user")],
    replies: [
      ...listTexts("reasoning", "assistant", "reasoning_content"),
      ...listTexts("assistant", "assistant"),
      ...selectFields("message").map(toOperand),
      ...(callFields.length > 0 ? [guardMessage(callFields, call)] : []),
      ...(result ? [guardMessage(results, `{role: 'tool', content: ${result}}`)] : []),
    ],
  };
}
