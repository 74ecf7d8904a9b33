// A record that holds runs, such as `{model, results: [...]}`.
import { isRecord } from "../../util/json";
import { CORE_COLUMN_ALIASES, normalizeColumnName, parseMetricName } from "../column-aliases";
import { OTHER_PARTY_PATTERN } from "../messages/exchange";
import { isMessageItem } from "../messages/messages";
import { type JsonRecord, toRecord } from "../messages/parts";
import { SETTING_PATTERN } from "../tables/headings";
import { foldCallList, hasScores, isCallRecord } from "./call-log";
import { isConversation } from "./conversation";

const INHERITED_COLUMNS = ["model", "judge", "auditor", "condition", "task", "scenario"] as const;
const CORE_NAMES = new Set<string>(Object.values(CORE_COLUMN_ALIASES).flat());
/** These describe the file or its scoring, so they can differ between two copies of its runs. */
const NON_FACTOR_PATTERN = /(^|_)(error|id|time|timestamp|date|at|created|started|path|file|dir)$/;
const MAX_LABEL_LENGTH = 120;

export interface WrappedRecord {
  value: unknown;
  /** For `fromConversation`. */
  defaults: JsonRecord;
}

/** The records of every list or map of runs in `wrapper`, at any depth up to `maxDepth`. */
export function unwrapRecords(wrapper: JsonRecord, maxDepth = 3): WrappedRecord[] {
  const found = Object.entries(wrapper).flatMap(([key, value]): [string, WrappedRecord[]][] => {
    let records: WrappedRecord[] = [];
    if (Array.isArray(value)) records = listRuns(value, key, wrapper);
    else if (isRun(value)) records = [{ value, defaults: {} }];
    else if (isRecord(value) && maxDepth > 1) records = unwrapRecords(value, maxDepth - 1);
    return records.length > 0 ? [[key, records]] : [];
  });
  // A scored record that holds conversations by name is one run, and only a mapping can say which is the target's.
  const lists = found.filter(([key]) => Array.isArray(wrapper[key]));
  const isAmbiguous = hasScores(wrapper) || found.some(([key]) => OTHER_PARTY_PATTERN.test(key));
  const collections = isAmbiguous ? lists : found;
  if (collections.length === 0) return [];
  const inherited = getInheritedFields(wrapper);
  // The keys are often conditions, or the names of runs.
  const keyField = isRun(wrapper[collections[0][0]]) ? "sample" : "group";
  return collections.flatMap(([key, records]) =>
    records.map(({ value, defaults }) => {
      const name = [key, defaults[keyField]].filter(Boolean).join("/");
      return { value, defaults: { ...inherited, ...defaults, ...(collections.length > 1 && { [keyField]: name }) } };
    }),
  );
}

function isRun(value: unknown): boolean {
  return (
    isRecord(value) &&
    (Array.isArray(value.transcripts) ? "id" in value : !isMessageItem(value) && isConversation(value))
  );
}

function listRuns(list: unknown[], key: string, wrapper: JsonRecord): WrappedRecord[] {
  if (!list.some(isRun)) return [];
  const { [key]: _list, ...siblings } = wrapper;
  const values = list.every(isCallRecord) ? foldCallList(list, siblings) : list;
  return values.map((value) => ({ value, defaults: {} }));
}

function getInheritedFields(wrapper: JsonRecord): JsonRecord {
  const sources = [wrapper.config, wrapper.metadata, wrapper].map(toRecord);
  const fields = new Map(sources.flatMap(Object.entries).map(([key, value]) => [normalizeColumnName(key), value]));
  const columns = INHERITED_COLUMNS.flatMap((column) => {
    const value = CORE_COLUMN_ALIASES[column].map((name) => fields.get(name)).find((v) => typeof v === "string");
    return value ? [[column, value]] : [];
  });
  return Object.fromEntries([...[...fields].filter(([name, value]) => isDesignFactor(name, value)), ...columns]);
}

/** A label or a setting. Other numbers summarise the wrapper's runs. */
function isDesignFactor(name: string, value: unknown): boolean {
  if (CORE_NAMES.has(name) || NON_FACTOR_PATTERN.test(name) || parseMetricName(name)) return false;
  if (typeof value === "number") return SETTING_PATTERN.test(name);
  return typeof value === "boolean" || (typeof value === "string" && value.length <= MAX_LABEL_LENGTH);
}
