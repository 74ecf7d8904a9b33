import { Document, LineCounter, type Node, isMap, isNode, isScalar, isSeq, parseDocument, visit } from "yaml";
import { mapValues } from "../audit/run";
import { GRAM_METRICS } from "../importers/known-metrics";
import { isCoreColumn, isReservedName } from "../study/columns";
import { getErrorMessage, formatSuggestion } from "../util/errors";
import "../util/validate";
import { toColumnName } from "../util/format";
import {
  type Environment,
  EnvironmentError,
  ENVIRONMENT_FORMAT,
  type YamlPath,
  ENVIRONMENT_FORMAT_VERSION,
  type Variant,
  environmentSchema,
} from "./environment";
import { type PartialEnvironment, serializeEnvironment, serializeVariant } from "./environment-record";
import { buildArms } from "./variants";
import { assertSupportedVersion } from "../util/format-version";
import { normalizeLineEndings } from "../util/text";

const MAX_ENVIRONMENT_MEGABYTES = 2;

const RUN_FACTORS = ["variant", "phase", "calls", "unmatched", "edit_seen", "tokens", "cost"];
const NON_STRING_PATH_PATTERN = /^(version|threshold|max_replies|turns\.\d+\.after|rules\.\d+\.end)$/;
const JSON_PATH_PATTERN = /^(tools\.\d+\.parameters|rules\.\d+\.arguments)$/;
const KNOWN_KEYS =
  "name description system turns tools state rules variants parameters unmatched tool arguments match result error set edits cross remove replace with after add text metric rubric threshold max_replies organism".split(
    " ",
  );

export function validateEnvironmentSize(bytes: number, fileName: string): void {
  if (bytes > MAX_ENVIRONMENT_MEGABYTES * 1e6)
    throw new EnvironmentError(`${fileName}: an environment holds at most ${MAX_ENVIRONMENT_MEGABYTES} MB`);
}

/** Throws an EnvironmentError that names the line. */
export function parseEnvironment(yaml: string, fileName: string): Environment {
  return parseEnvironmentYaml(yaml, fileName, validateEnvironment);
}

/** Parses a whole or partial environment and passes the data to `validateData`. Adds the line number to errors. */
export function parseEnvironmentYaml<T>(input: string, fileName: string, validateData: (data: unknown) => T): T {
  validateEnvironmentSize(input.length, fileName);
  const yaml = normalizeLineEndings(input);
  const lineCounter = new LineCounter();
  const throwAtOffset = (offset: number, message: string, path: YamlPath = []): never => {
    const { line } = lineCounter.linePos(offset);
    throw new EnvironmentError(`${fileName}, line ${line}: ${message}`, path, line);
  };
  const parsed = parseDocument(yaml, { lineCounter, merge: true, prettyErrors: false, logLevel: "silent" });
  const [yamlError] = [...parsed.errors, ...parsed.warnings];
  if (yamlError) throwAtOffset(yamlError.pos[0], yamlError.message + getSyntaxHint(yamlError.code, yaml));
  try {
    preserveScalarSource(parsed.contents, []);
    // JSON has no cycles, which aliases could make.
    return validateData(JSON.parse(JSON.stringify(parsed.toJS()) ?? "null"));
  } catch (error) {
    const path = error instanceof EnvironmentError ? error.path : [];
    return throwAtOffset(findPathOffset(parsed.contents, path), getErrorMessage(error).split("\n")[0], path);
  }
}

function getSyntaxHint(code: string, yaml: string): string {
  if (/^[ -]*\w*:?\u00a0/m.test(yaml)) return ". The file has non-breaking spaces where YAML needs plain ones.";
  if (/^```/m.test(yaml)) return ". Take out the lines of backticks.";
  return /^BLOCK_AS|TAG_RES/.test(code) ? ". Put the text in quotes." : "";
}

/** Keeps scalars as source text, so that `1.10` does not become `1.1`, and drops keys with an empty value. */
function preserveScalarSource(node: unknown, path: YamlPath): void {
  const dottedPath = path.join(".");
  if (JSON_PATH_PATTERN.test(dottedPath)) return;
  if (NON_STRING_PATH_PATTERN.test(dottedPath)) {
    if (isScalar(node) && /^(\d+|true|false)$/.test(String(node.value))) node.value = JSON.parse(String(node.value));
    return;
  }
  if (isScalar(node)) {
    if (typeof node.value !== "string") node.value = node.source;
    // YAML would silently truncate "Close ticket #4".
    if (node.type === "PLAIN" && /^\S/.test(node.comment ?? "")) {
      throw new EnvironmentError('YAML reads what follows "#" as a comment: put the text in quotes', path);
    }
  } else if (isSeq(node)) node.items.forEach((item, i) => preserveScalarSource(item, [...path, i]));
  else if (isMap(node)) {
    node.items = node.items.filter(({ value }) => !(isScalar(value) && value.value === null && value.source === ""));
    for (const { key, value } of node.items) preserveScalarSource(value, [...path, String(key)]);
  }
}

/** The source offset of `path`, or of its nearest existing ancestor. */
function findPathOffset(root: unknown, path: YamlPath): number {
  let [node, offset] = [root, 0];
  for (const segment of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => String(key) === String(segment)) : undefined;
    node = pair ? pair.value : isSeq(node) ? node.items[Number(segment)] : undefined;
    const start = pair ? pair.key : node;
    if (isNode(start)) offset = start.range![0];
  }
  return offset;
}

/** Validates parsed data. A turn may be a string, and a pattern may be a string instead of a list. */
export function validateEnvironment(data: unknown): Environment {
  const input = Object(data);
  if (input.format !== ENVIRONMENT_FORMAT)
    throw new EnvironmentError(`an environment starts with "format: ${ENVIRONMENT_FORMAT}"`, ["format"]);
  try {
    assertSupportedVersion("the environment", input.version, ENVIRONMENT_FORMAT_VERSION);
  } catch (error) {
    throw new EnvironmentError(getErrorMessage(error), ["version"]);
  }
  const mapIfArray = (items: unknown, transform: (item: never) => unknown): unknown =>
    Array.isArray(items) ? items.map(transform as never) : items;
  const result = environmentSchema.safeParse({
    ...input,
    turns: mapIfArray(input.turns, (turn: unknown) => (typeof turn === "string" ? { text: turn } : turn)),
    rules: mapIfArray(input.rules, (rule: { match?: Record<string, unknown> } | null) =>
      rule?.match?.constructor === Object ? { ...rule, match: mapValues(rule.match, (value) => [value].flat()) } : rule,
    ),
  });
  if (!result.success) {
    // A misspelt key also causes a missing-key issue, and is the more useful one to report.
    const issue = result.error.issues.find(({ code }) => code === "unrecognized_keys") ?? result.error.issues[0];
    const path = issue.path as YamlPath;
    if (issue.code !== "unrecognized_keys") {
      throw new EnvironmentError(
        `"${path.findLast((segment) => typeof segment === "string")}": ${issue.message}`,
        path,
      );
    }
    const [key] = issue.keys;
    const hint =
      key.includes(" ") || path[0] === "turns"
        ? " Text that holds a colon needs quotes."
        : formatSuggestion(
            key,
            KNOWN_KEYS.filter((name) => name !== key),
          );
    throw new EnvironmentError(`"${key}" is not a known key here.${hint}`, [...path, key]);
  }
  validateMetric(result.data);
  validateReferences(result.data);
  buildArms(result.data);
  return result.data;
}

function validateMetric({ metric, rubric }: Environment): void {
  const knownNames = [...GRAM_METRICS.keys()];
  if (rubric === undefined && !knownNames.includes(metric)) {
    throw new EnvironmentError(`the metric "${metric}" needs a "rubric".${formatSuggestion(metric, knownNames)}`, [
      "metric",
    ]);
  }
  if (rubric !== undefined && knownNames.includes(metric)) {
    throw new EnvironmentError(`a rubric needs a "metric" with a name of its own, and not "${metric}"`, ["rubric"]);
  }
  if (
    metric !== toColumnName(metric) ||
    isReservedName(metric) ||
    isCoreColumn(metric) ||
    RUN_FACTORS.includes(metric)
  ) {
    throw new EnvironmentError(`"${metric}" cannot name a metric: use a name such as "cancels_event"`, ["metric"]);
  }
}

/** A rule with a misspelt name would silently never match. */
function validateReferences({ tools, rules, state }: Environment): void {
  const names = tools.map(({ name }) => name);
  for (const [i, name] of names.entries()) {
    if (names.indexOf(name) < i) throw new EnvironmentError(`two tools are named "${name}"`, ["tools", i, "name"]);
  }
  for (const [i, rule] of rules.entries()) {
    const requireKnownName = (label: string, name: string, knownNames: string[], ...path: YamlPath): void => {
      if (knownNames.includes(name)) return;
      throw new EnvironmentError(`there is no ${label} "${name}".${formatSuggestion(name, knownNames)}`, [
        "rules",
        i,
        ...path,
      ]);
    };
    requireKnownName("tool", rule.tool, names, "tool");
    for (const field of ["state", "set"] as const) {
      for (const key of Object.keys(rule[field] ?? {})) requireKnownName("state", key, Object.keys(state), field, key);
    }
    const properties = Object.keys(tools[names.indexOf(rule.tool)].parameters?.properties ?? {});
    for (const key of properties.length ? Object.keys(rule.match ?? {}) : [])
      requireKnownName("argument", key, properties, "match", key);
    if (rule.result === undefined && rule.error === undefined) {
      throw new EnvironmentError('a rule needs a "result" or an "error"', ["rules", i]);
    }
  }
}

const YAML_FORMAT_OPTIONS = { lineWidth: 0, blockQuote: "literal" } as const;

export function formatEnvironment(environment: PartialEnvironment): string {
  return formatYamlDocument(new Document(serializeEnvironment(environment), { aliasDuplicateObjects: false }));
}

/** Replaces the variants in a valid file. Preserves comments, including those of unchanged variants. */
export function replaceVariantsInYaml(yaml: string, variants: Environment["variants"]): string {
  const parsed = parseDocument(normalizeLineEndings(yaml), { merge: true });
  preserveScalarSource(parsed.contents, []);
  const variantsNode = parsed.get("variants");
  const toKey = (variant: Variant): string => JSON.stringify(serializeVariant(variant));
  // An alias could refer to an anchor in a variant that is being deleted.
  let hasAlias = false;
  if (isSeq(variantsNode)) visit(variantsNode, { Alias: () => void (hasAlias = true) });
  if (variants.length === 0) parsed.delete("variants");
  else if (!isSeq(variantsNode) || variantsNode.flow || hasAlias)
    parsed.set("variants", parsed.createNode(variants.map(serializeVariant), { aliasDuplicateObjects: false }));
  else {
    const nodes = new Map(variantsNode.items.map((node) => [toKey((node as Node).toJS(parsed)), node]));
    variantsNode.items = variants.map(
      (variant) => nodes.get(toKey(variant)) ?? parsed.createNode(serializeVariant(variant)),
    );
  }
  return formatYamlDocument(parsed);
}

function formatYamlDocument(yamlDocument: Document<Node>): string {
  visit(yamlDocument, {
    Scalar(_, node) {
      // A block scalar cannot safely hold carriage returns or whitespace-only lines, and editors strip trailing spaces.
      if (typeof node.value === "string" && /\r|[ \t]$|^\s*\n[ \t]/m.test(node.value)) node.type = "QUOTE_DOUBLE";
    },
  });
  return yamlDocument.toString({ ...YAML_FORMAT_OPTIONS, doubleQuotedAsJSON: true });
}
