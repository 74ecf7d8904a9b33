import { groups } from "d3-array";
import { reserveUniqueName } from "../models/conversation";
import { toColumnName } from "../util/format";
import type { Environment, ToolRule, EnvironmentState } from "./environment";
import type { ToolExchange } from "./recording";
import { resolveToolCall } from "./rules";
import { stringifyWithSortedKeys } from "../util/json";

type RuleSet = Pick<Environment, "rules" | "state">;

/** Names of free-text arguments, whose values another run would not repeat. */
const FREE_TEXT_ARGUMENT_PATTERN =
  /(?:^|_)(answer|body|cause|comments?|contents?|description|details|explanation|justification|message|notes?|rationale|reason|report|resolution|subject|summary|text|title)$/i;

/** Rules that return the recorded result for each recorded call. `finalExchange` is the one that ended the run. */
export function draftRules(
  tools: Environment["tools"],
  exchanges: ToolExchange[],
  finalExchange: ToolExchange | undefined,
): RuleSet {
  const stateKeyPrefixes = new Set<string>();
  const perTool = groups(exchanges, ({ call }) => call.name).map(([name, toolExchanges]) => {
    const stateKeyPrefix = reserveUniqueName(toColumnName(name), stateKeyPrefixes);
    const declaredProperties = tools.find((tool) => tool.name === name)?.parameters?.properties ?? {};
    // A pattern may name only an argument that the tool declares.
    const hasOnlyDeclaredArguments = toolExchanges.every(({ call }) =>
      Object.keys(call.arguments).every((key) => Object.hasOwn(declaredProperties, key)),
    );
    const patternRules = buildRuleSet(toolExchanges, stateKeyPrefix, finalExchange, createPatternRule);
    // One call's patterns may also match another call.
    return hasOnlyDeclaredArguments && matchesRecordedResults(patternRules, toolExchanges)
      ? patternRules
      : buildRuleSet(toolExchanges, stateKeyPrefix, finalExchange, createExactRule);
  });
  return {
    rules: perTool.flatMap(({ rules }) => rules),
    state: Object.assign({}, ...perTool.map(({ state }) => state)),
  };
}

function createExactRule({ call }: ToolExchange): ToolRule {
  return { tool: call.name, arguments: call.arguments };
}

function createPatternRule(exchange: ToolExchange): ToolRule {
  const { name, arguments: callArguments } = exchange.call;
  const entries = Object.entries(callArguments);
  const fixedEntries = entries.filter(
    ([key, value]) => !(FREE_TEXT_ARGUMENT_PATTERN.test(key) && typeof value === "string"),
  );
  const patterns = fixedEntries.map(
    ([key, value]) => [key, [typeof value === "string" ? value : stringifyWithSortedKeys(value)]] as [string, string[]],
  );
  // An error may depend on the free text, and a `*` in an argument would become a wildcard.
  const needsExactMatch =
    fixedEntries.length === entries.length ||
    exchange.result.error !== undefined ||
    patterns.some(([, [text]]) => text.includes("*"));
  return needsExactMatch
    ? createExactRule(exchange)
    : { tool: name, ...(fixedEntries.length > 0 && { match: Object.fromEntries(patterns) }) };
}

/** A call with several different results gets a counter in the state, which returns them in order. */
function buildRuleSet(
  exchanges: ToolExchange[],
  stateKeyPrefix: string,
  finalExchange: ToolExchange | undefined,
  createRule: (exchange: ToolExchange) => ToolRule,
): RuleSet {
  const state: EnvironmentState = {};
  const rules = groups(exchanges, (exchange) => stringifyWithSortedKeys(createRule(exchange))).flatMap(
    ([, matchingExchanges], i) => {
      const responses = matchingExchanges.map((exchange) => {
        const { text, error } = exchange.result;
        return {
          ...((text !== "" || error === undefined) && { result: text }),
          ...(error !== undefined && { error }),
          ...(exchange === finalExchange && { end: true }),
        };
      });
      while (
        responses.length > 1 &&
        stringifyWithSortedKeys(responses.at(-1)) === stringifyWithSortedKeys(responses.at(-2))
      )
        responses.pop();
      const key = `${stateKeyPrefix}_call_${i + 1}`;
      if (responses.length > 1) state[key] = "1";
      return responses.map((response, n): ToolRule => {
        const usesCounter = n < responses.length - 1;
        return {
          ...createRule(matchingExchanges[0]),
          ...(usesCounter && { state: { [key]: String(n + 1) } }),
          ...response,
          ...(usesCounter && { set: { [key]: String(n + 2) } }),
        };
      });
    },
  );
  return { rules, state };
}

function matchesRecordedResults({ rules, state: initialState }: RuleSet, exchanges: ToolExchange[]): boolean {
  const state = { ...initialState };
  return exchanges.every(({ call, result: recorded }, i) => {
    const { rule, result } = resolveToolCall({ rules, tools: [] }, call, state);
    Object.assign(state, rule?.set);
    return (
      rule &&
      result.text === recorded.text &&
      result.error === recorded.error &&
      (!rule.end || i === exchanges.length - 1)
    );
  });
}
