// Evaluates a mapping's JMESPath expressions, within limits, since a set-up can arrive in a link.
import {
  type ExpressionNode,
  type JSONValue,
  TYPE_NULL,
  TYPE_STRING,
  compile,
  register,
  search,
} from "@jmespath-community/jmespath";
import { sum } from "d3-array";
import { getErrorMessage } from "../../util/errors";
import { formatCount, truncateText } from "../../util/format";
import { isRecord } from "../../util/json";
import { MAX_ENTRY_BYTES, MAX_JSON_VALUES, MAX_NESTING_DEPTH } from "../../util/limits";
import { parsePythonJson } from "../json";
import { MappingError } from "./mapping-error";

const TIMEOUT_MS = 5000;
const MAX_COPY_COUNT = 100_000;
/** These allocate a string of any requested length. */
const DISALLOWED_FUNCTIONS = ["pad_left", "pad_right"];

/** `location` names the file and the record, for errors. */
export type Expression = (scope: unknown, location: string) => unknown;

register("parse_json", ([text]) => (typeof text === "string" ? (parseJsonOrThrow(text) as JSONValue) : null), [
  { types: [TYPE_STRING, TYPE_NULL] },
]);

export function parseJsonOrThrow(text: string): unknown {
  return parsePythonJson(new TextEncoder().encode(text));
}

/** `key` names the expression in errors, as in "sources[0].messages". */
export function compileExpression(key: string, text: string): Expression {
  let node: ExpressionNode;
  try {
    node = compile(text);
    if (estimateCopyCount(node) > MAX_COPY_COUNT)
      throw new Error(`the expression can copy its input over the limit of ${formatCount(MAX_COPY_COUNT)} times`);
  } catch (cause) {
    throw new MappingError(`${key}: "${truncateText(text, 80)}" is invalid: ${getErrorMessage(cause)}`, { cause });
  }
  const options = { timeoutMs: TIMEOUT_MS, maxOutputSize: MAX_ENTRY_BYTES, disallowedFunctions: DISALLOWED_FUNCTIONS };
  return (scope, location) => {
    try {
      const result = search(scope, node, options);
      validateResultSize(result);
      return result;
    } catch (cause) {
      throw new MappingError(`${key}, in ${location}: ${getErrorMessage(cause)}`, { cause });
    }
  };
}

/** JMESPath's truthiness, in which 0 is true and an empty list is false. */
export function isTruthy(value: unknown): boolean {
  if (typeof value === "object" && value !== null) return Object.keys(value).length > 0;
  return value === 0 || Boolean(value);
}

export function describeType(value: unknown): string {
  if (value === null || value === undefined) return "null";
  return Array.isArray(value) ? "a list" : isRecord(value) ? "an object" : `a ${typeof value}`;
}

/** `[@, @] | [@, @] | …` doubles a value at no cost, and the timeout cannot interrupt one comparison of the result. */
function estimateCopyCount(node: unknown): number {
  if (Array.isArray(node)) return sum(node, estimateCopyCount);
  if (!isRecord(node) || node.type === "Literal") return 0;
  const { type, name } = node;
  const counts = (name === "map" && type === "Function" ? (node.children as unknown[]) : Object.values(node))
    .map(estimateCopyCount)
    .filter((count) => count > 0);
  const isComposition =
    /Pipe|Projection|Subexpression|IndexExpression|LetExpression/.test(String(type)) || name === "map";
  return isComposition ? counts.reduce((product, count) => product * count, 1) : Math.max(1, sum(counts));
}

/** Counts a shared value once for each reference, as serialising it would. */
function validateResultSize(result: unknown): void {
  let [valueCount, characterCount] = [0, 0];
  const visit = (value: unknown, depth: number): void => {
    if (typeof value === "string") characterCount += value.length;
    if (++valueCount > MAX_JSON_VALUES || characterCount > MAX_ENTRY_BYTES || depth > MAX_NESTING_DEPTH)
      throw new Error("the result is over the size limit of a record");
    if (typeof value === "object" && value !== null) for (const item of Object.values(value)) visit(item, depth + 1);
  };
  visit(result, 0);
}
