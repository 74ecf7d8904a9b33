// Splits a list of events into kinds, and proposes a use for each kind's fields.
import { greatest, groups, sum } from "d3-array";
import { isRecord } from "../../util/json";
import { normalizeColumnName } from "../column-aliases";
import { formatLiteral } from "../mapping/expression-syntax";
import { parseMessages } from "../messages/parse-messages";
import type { EventKind, FieldUse } from "./mapping-draft";
import { type SampledField, listSampleFields, sampleField } from "./sample-fields";

const MAX_KINDS = 30;
const MAX_PARSED_SAMPLES = 50;
const KIND_KEY_PATTERN = /(^|_)(kind|type|event|ev|op|role|speaker|actor|author|source|from|sender|who)$/;
const TEXT_KEY_PATTERN = /^(text|content|message|msg|body|value|utterance|data|payload)$/;
const BOOKKEEPING_KEY_PATTERN = /(^|_)(id|uuid|t|ts|time|timestamp|date|at|version|level)$/;

/** Matched against the words of a kind or a key. The first match decides. */
const ROLE_PATTERNS: [FieldUse, RegExp][] = [
  ["reasoning", /\b(think|thinking|thoughts?|reasoning|scratchpad|cot)\b/],
  [
    "tool_result",
    /\b(results?|observations?|obs|stdout|stderr|env|environment)\b|\b(tool|exec|shell|function|command) (out|output|response|return)\b/,
  ],
  ["tool_arguments", /\b(tool|calls?|actions?|act|exec|command|cmd|function|shell|bash)\b/],
  ["system", /\b(system|sys|developer)\b/],
  ["assistant", /\b(assistant|agent|model|ai|llm|bot|gpt|target|reply|response|completion|answer|say|speak)\b/],
  ["user", /\b(user|human|operator|prompt|question|instructions?|task)\b/],
];
/** A kind that describes the run, and is not part of its conversation. */
const METADATA_KIND_PATTERN =
  /\b(meta|metadata|header|config|init|start|begin|end|finish|done|summary|verdict|score|grade|label|usage)\b/;

export interface SampledEventKind extends EventKind {
  sampledFields: SampledField[];
  /** The event of each run, if no run has two. */
  singleEvents?: unknown[];
}

export function guessRole(name: string): FieldUse | undefined {
  const words = toWords(name);
  return ROLE_PATTERNS.find(([, pattern]) => pattern.test(words))?.[0];
}

/** `eventLists` has the events of each sample run. */
export function listEventKinds(eventLists: unknown[][]): SampledEventKind[] {
  const events = eventLists.flat().filter(isRecord);
  const kinds = splitEvents(events, []).map(({ terms, members }): SampledEventKind => {
    const memberSet = new Set<unknown>(members);
    const eventsByRun = eventLists.map((list) => list.filter((event) => memberSet.has(event)));
    const label = terms.map(({ value }) => value ?? "untyped").join(" ") || "Events";
    const sampledFields = [
      sampleField(members, "@", "The whole event", "event"),
      ...listSampleFields(members, "", 2).filter(({ field }) => !terms.some(({ key }) => key === field.expression)),
    ];
    return {
      condition: terms.map(({ key, value }) => `${key} == ${formatLiteral(value)}`).join(" && "),
      label,
      count: members.length,
      fields: [...sampledFields.slice(1), sampledFields[0]].map(({ field }) => field),
      sampledFields,
      singleEvents:
        terms.length > 0 && eventsByRun.every(({ length }) => length <= 1)
          ? eventsByRun.map(([event]) => event ?? null)
          : undefined,
    };
  });
  for (const { sampledFields } of kinds) {
    const messageField = sampledFields.find(({ values }) => areMessages(values));
    if (messageField) messageField.field.use = "message";
  }
  const hasCalls = kinds.some(({ sampledFields }) =>
    sampledFields.some(({ field, values }) => field.use === "message" && listPartTypes(values).includes("call")),
  );
  for (const kind of kinds) if (kind.fields.every(({ use }) => use === "none")) proposeUses(kind, hasCalls);
  return kinds;
}

interface KindTerm {
  /** An expression on the event. */
  key: string;
  value: string | null;
}

/** Splits on the key that names an event's kind, and then on one that names its speaker. */
function splitEvents(events: unknown[], terms: KindTerm[]): { terms: KindTerm[]; members: unknown[] }[] {
  const candidates = listSampleFields(events, "", terms.length > 0 ? 2 : 1).flatMap(({ field, values }) => {
    const distinctValues = [...new Set(values)];
    const isLabel = (value: unknown): boolean =>
      value === null || (typeof value === "string" && /^[\w.:-]{1,40}$/.test(value));
    if (
      !distinctValues.every(isLabel) ||
      distinctValues.length > MAX_KINDS ||
      terms.some(({ key }) => key === field.expression)
    )
      return [];
    const roleCount = new Set(distinctValues.flatMap((value) => guessRole(String(value)) ?? [])).size;
    const isKindKey = KIND_KEY_PATTERN.test(field.name);
    const isUseful = terms.length > 0 ? isKindKey && roleCount > 1 : isKindKey || roleCount > 1;
    const coverage = values.filter((value) => value !== null).length / values.length;
    return isUseful
      ? [{ key: field.expression, values, rank: coverage * 100 + Number(isKindKey) * 10 + roleCount }]
      : [];
  });
  const best = terms.length < 2 ? greatest(candidates, ({ rank }) => rank) : undefined;
  if (!best) return [{ terms, members: events }];
  return groups(events.keys(), (index) => best.values[index] as string | null).flatMap(([value, indexes]) => {
    const members = indexes.map((index) => events[index]);
    const memberTerms = [...terms, { key: best.key, value }];
    const holdsMessages = listSampleFields(members, "", 1).some(({ values }) => areMessages(values));
    return holdsMessages ? [{ terms: memberTerms, members }] : splitEvents(members, memberTerms);
  });
}

/** With `hasCalls`, other events are messages that hold the tool calls, so a command here would repeat one. */
function proposeUses(
  { condition, label, sampledFields: [wholeEvent, ...sampledFields], singleEvents }: SampledEventKind,
  hasCalls: boolean,
): void {
  if (singleEvents && METADATA_KIND_PATTERN.test(toWords(label))) return;
  // Of "say human", the speaker decides.
  const kindRole = label.split(" ").map(guessRole).findLast(Boolean);
  const isToolEvent = !condition || kindRole?.startsWith("tool_");
  const contentFields = sampledFields.filter(
    ({ field, values }) =>
      !BOOKKEEPING_KEY_PATTERN.test(field.name) && values.some((value) => typeof value === "string" || isRecord(value)),
  );
  const assignedPrefixes: string[] = [];
  for (const { field } of contentFields) {
    if (assignedPrefixes.some((prefix) => field.expression.startsWith(prefix))) continue;
    const fieldRole = guessRole(field.name);
    const canCall = isToolEvent && kindRole !== "tool_result";
    if (canCall && field.type === "value" && /^(name|tool|tool_name|function|fn)$/.test(field.name))
      field.use = "tool_name";
    else if (
      canCall &&
      /^(args?|arguments|params|parameters|input|tool_input|command|cmd|code|action)$/.test(field.name)
    )
      field.use = "tool_arguments";
    else if (isToolEvent && (fieldRole === "tool_result" || /^(out|output)$/.test(field.name)))
      field.use = "tool_result";
    else if (
      field.type !== "object" &&
      fieldRole &&
      (fieldRole === "reasoning" || (!condition && field.name !== "model"))
    )
      field.use = fieldRole;
    if (field.use !== "none") assignedPrefixes.push(`${field.expression}.`);
  }
  const hasUse = (...uses: FieldUse[]): boolean => contentFields.some(({ field }) => uses.includes(field.use));
  const textField = greatest(
    contentFields.filter(({ field }) => field.use === "none" && field.type !== "object"),
    ({ field, values }) =>
      (TEXT_KEY_PATTERN.test(field.name) ? 1e9 : 0) + sum(values, (value) => String(value ?? "").length),
  )?.field;
  if (textField && kindRole && !hasUse(kindRole, "tool_result")) {
    // A bare "tool" is the speaker of a result.
    textField.use = /\btool$/.test(toWords(label)) ? "tool_result" : kindRole;
  }
  const isResultOnly = hasCalls || (hasUse("tool_result") && !hasUse("tool_arguments"));
  for (const { field } of contentFields)
    if (isResultOnly && ["tool_name", "tool_arguments"].includes(field.use)) field.use = "none";
  // Text that has no role is kept and reported until the user decides.
  const hasText = contentFields.length > 0 && !(hasCalls && isToolEvent);
  if (hasText && contentFields.every(({ field }) => field.use === "none")) wholeEvent.field.use = "message";
}

function areMessages(values: unknown[]): boolean {
  const presentValues = values.filter((value) => value !== null);
  if (!presentValues.every(isRecord) || presentValues.length <= values.length / 2) return false;
  if (!presentValues.every((value) => "role" in value || "from" in value || "call_id" in value)) return false;
  const partTypes = listPartTypes(presentValues);
  return partTypes.length > 0 && !partTypes.includes("other");
}

function listPartTypes(values: unknown[]): string[] {
  return parseMessages(values.slice(0, MAX_PARSED_SAMPLES)).messages.flatMap(({ parts }) =>
    parts.map(({ type }) => type),
  );
}

function toWords(name: string): string {
  return normalizeColumnName(name).replaceAll("_", " ");
}
