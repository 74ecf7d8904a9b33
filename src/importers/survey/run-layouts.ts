// Proposes how sample files split into runs, and a use for each field of a run.
import { greatest, groups, sum } from "d3-array";
import { isRecord } from "../../util/json";
import { CORE_COLUMN_ALIASES, parseMetricName, parseStatus } from "../column-aliases";
import { appendKey } from "../mapping/expression-syntax";
import { isEpoch } from "../trajectory";
import { guessRole, listEventKinds } from "./event-kinds";
import { CORE_COLUMN_USES, type DraftField, type FieldUse, isUsed } from "./mapping-draft";
import { type SampledField, isRecordList, listSampleFields, sampleField } from "./sample-fields";

const MAX_RUNS_PER_FILE = 30;
const MAX_FIELD_DEPTH = 4;
const RUN_ID_PATTERN = /^(run|episode|session|trace|trajectory|conversation|rollout|sample|trial)(_?id)?$/i;
const LABEL_PATTERN = /(^|_)(label|verdict|grade|rating|flagged|harmful|misaligned|success|passed|correct|hacked)$/;
/** Numbers in a side file that are not labels. */
const SETTING_PATTERN = /(^|_)(id|index|seed|time|timestamp|ts|duration|tokens|cost|temperature|version|step|turn)s?$/;

export interface SampleRun {
  path: string;
  record: unknown;
  root: unknown;
}

export interface SampledLayout {
  run: string;
  label: string;
  samples: SampleRun[];
  fields: SampledField[];
}

/** The likeliest layout comes first. */
export function listRunLayouts(documents: { path: string; root: unknown }[]): SampledLayout[] {
  const createLayout = (
    run: string,
    label: string,
    listRuns: (root: unknown, index: number) => unknown,
  ): SampledLayout => {
    const samples = documents.flatMap(({ path, root }, index) => {
      const records = listRuns(root, index);
      return (Array.isArray(records) ? records : [])
        .slice(0, MAX_RUNS_PER_FILE)
        .map((record) => ({ path, record, root }));
    });
    return { run, label, samples, fields: listRunFields(samples, run !== "file") };
  };
  const roots = documents.map(({ root }) => root);
  const perFile = createLayout("file", "Each file", (root) => [root]);
  if (roots.every(Array.isArray)) {
    const perLine = createLayout("line", "Each line or list item", (root) => root);
    const idKey = Object.keys(roots[0].find(isRecord) ?? {}).find(
      (key) => RUN_ID_PATTERN.test(key) && roots.some((root) => hasRepeatedGroups(root, key)),
    );
    const isEventStream = hasSpeakers(perFile) && !holdsConversation(perLine);
    if (!idKey) return isEventStream ? [perFile, perLine] : [perLine, perFile];
    const perId = createLayout(
      `values(group_by(@, &to_string(${appendKey("", idKey)})))`,
      `The lines with one ${idKey}`,
      (root) => groups((root as unknown[]).filter(isRecord), (event) => event[idKey]).map(([, events]) => events),
    );
    return isEventStream ? [perId, perFile, perLine] : [perLine, perId, perFile];
  }
  const lists = listSampleFields(roots, "", 2)
    .filter(({ field }) => field.type === "list")
    .slice(0, 4);
  const perItem = lists.map(({ field, values }) =>
    createLayout(`root.${field.expression}`, `Each item of ${field.label}`, (_, index) => values[index]),
  );
  if (roots.every((root) => isRecord(root) && Object.values(root).every(isRecord)))
    perItem.push(createLayout("values(@)", "Each top-level entry", (root) => Object.values(root as object)));
  const isRunList = (layout: SampledLayout): boolean =>
    holdsConversation(layout) && layout.samples.length > (layout.run === "values(@)" ? documents.length : 0);
  return [...perItem.filter(isRunList), perFile, ...perItem.filter((layout) => !isRunList(layout))];
}

/** Proposes columns among `fields`. In a side file of labels, any number or flag is a score. */
export function proposeColumnUse({ field, values }: SampledField, isLabelFile: boolean): FieldUse {
  const presentValues = values.filter((value) => value !== null);
  if (field.type !== "value") return "none";
  const column = CORE_COLUMN_USES.find((name) => CORE_COLUMN_ALIASES[name].includes(field.name));
  if (column === "status") return presentValues.every((value) => parseStatus(String(value))) ? column : "none";
  if (column === "epoch") return presentValues.every((value) => isEpoch(Number(value))) ? column : "none";
  // A label file's model may be the judge.
  if (column) return !isLabelFile || column === "judge" ? column : "none";
  const isNumeric = presentValues.every((value) => /^(-?[\d.]+|true|false)$/i.test(String(value)));
  const isScore = parseMetricName(field.name) || LABEL_PATTERN.test(field.name) || /^scores?\./.test(field.label);
  return isScore || (isLabelFile && isNumeric && !SETTING_PATTERN.test(field.name)) ? "score" : "none";
}

function listRunFields(samples: SampleRun[], includesRoot: boolean): SampledField[] {
  const records = samples.map(({ record }) => record);
  const recordFields = records.some(isRecord)
    ? listSampleFields(records, "run", MAX_FIELD_DEPTH)
    : [sampleField(records, "run", records.some(Array.isArray) ? "Events" : "Text", "text")];
  const fields = recordFields.filter(({ field }) => field.type !== "object");
  const eventFields = fields.filter(({ field }) => field.type === "list").flatMap(describeEvents);
  const rootFields = includesRoot
    ? listSampleFields(
        samples.map(({ root }) => root),
        "root",
        3,
        ["(file)"],
      ).filter(({ field }) => field.type === "value" && !field.isOptional)
    : [];

  const conversation = greatest(
    fields.filter(({ field }) => field.eventKinds?.some((kind) => kind.fields.some(isUsed))),
    ({ field, values }) => (countSpeakers(field) > 0 ? 1e12 : 0) + sum(values, (value) => JSON.stringify(value).length),
  );
  if (conversation) conversation.field.use = "events";
  for (const sampled of [...fields, ...eventFields, ...rootFields]) {
    const { field } = sampled;
    if (field.type === "list") continue;
    field.use = proposeColumnUse(sampled, false);
    const role = /^(output|text)$/.test(field.name)
      ? "assistant"
      : field.name === "input"
        ? "user"
        : guessRole(field.name);
    const isProse =
      field.type === "text" || sampled.values.some((value) => typeof value === "string" && value.includes(" "));
    const isTopLevel = fields.includes(sampled) && !field.label.includes(".") && !/judge|grade/.test(field.name);
    if (field.use === "none" && isProse && isTopLevel && role && !role.startsWith("tool_")) field.use = role;
  }
  // A list takes much of the screen, so the fields that can be columns come first.
  return [...fields, ...eventFields, ...rootFields].toSorted(
    (a, b) => Number(a.field.type === "list") - Number(b.field.type === "list"),
  );
}

/** Sets the list's `eventKinds`. Returns the fields of the kinds that occur once in a run, such as a header. */
function describeEvents({ field, values }: SampledField): SampledField[] {
  const kinds = listEventKinds(values.map((value) => (Array.isArray(value) ? value : [])));
  field.eventKinds = kinds.map(({ condition, label, count, fields }) => ({ condition, label, count, fields }));
  const eventLists = values.map((value) => (isRecordList(value) ? value : []));
  // A field that every event of a run repeats, such as its id.
  const constantFields = listSampleFields(
    eventLists.map(([first]) => first),
    `${field.expression}[0]`,
    1,
  ).filter(
    ({ field: { label }, values: firstValues }) =>
      eventLists.every((events, index) => events.every((event) => event?.[label] === firstValues[index])) &&
      eventLists.some(({ length }) => length > 1),
  );
  const singleFields = kinds
    .filter(({ singleEvents, fields }) => singleEvents && !fields.some(isUsed))
    .flatMap(({ singleEvents, condition, label }) =>
      listSampleFields(singleEvents!, `${field.expression}[?${condition}] | [0]`, 3, [label]),
    )
    .filter(({ field: { name } }) => !constantFields.some((constant) => constant.field.name === name));
  const isKindKey = ({ label }: DraftField): boolean =>
    kinds.some(({ condition }) => condition.startsWith(`${label.split(".").at(-1)} ==`));
  const isMessagePart = ({ label }: DraftField): boolean =>
    kinds.some(({ fields }) => fields.some((other) => isUsed(other) && other.label === label));
  return [...constantFields, ...singleFields].filter(
    ({ field: candidate }) =>
      ["value", "text"].includes(candidate.type) && !isKindKey(candidate) && !isMessagePart(candidate),
  );
}

/** The number of roles among a list's events, where an event that is kept unparsed has none. */
function countSpeakers({ eventKinds = [] }: DraftField): number {
  const speakers = eventKinds.flatMap(({ label, fields }) =>
    fields.filter(isUsed).flatMap(({ use, expression }) => (expression === "@" ? (guessRole(label) ?? []) : use)),
  );
  return new Set(speakers).size;
}

function hasSpeakers({ fields }: SampledLayout): boolean {
  return fields.some(({ field }) => field.use === "events" && countSpeakers(field) > 0);
}

/** Whether each of the layout's runs has a conversation of its own: a list of events, or a prompt and a reply. */
function holdsConversation({ fields }: SampledLayout): boolean {
  const uses = fields.filter(({ values }) => values.filter((value) => value !== null).length > values.length * 0.8);
  const hasUse = (use: FieldUse): boolean => uses.some(({ field }) => field.use === use);
  return (
    uses.some(({ field }) => field.use === "events" && countSpeakers(field) > 0) ||
    (hasUse("user") && hasUse("assistant"))
  );
}

function hasRepeatedGroups(events: unknown[], key: string): boolean {
  const groupCount = new Set(events.filter(isRecord).map((event) => event[key] ?? null)).size;
  return groupCount > 1 && groupCount <= events.length / 2 && events.every((event) => isRecord(event) && key in event);
}
