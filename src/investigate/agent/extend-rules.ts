// A revision only adds rules for unmatched calls. The investigator sees no score, and a second call reviews the rules.
import { groups, sort } from "d3-array";
import type { JobModelClient } from "../../batch/job-model-client";
import { type ToolCallPart, getToolCalls } from "../../models/chat-messages";
import type { Run } from "../../audit/run";
import { truncateText } from "../../util/format";
import { formatEnvironmentDiff } from "../environment-diff";
import type { Environment, ToolRule } from "../environment";
import { validateEnvironment } from "../environment-file";
import { getUnmatchedCalls } from "../trials";
import { describeCall, matchesCall } from "../rules";
import { type InvestigatorConfig, queryInvestigator, parseYamlBlock } from "./protocol";
import { stringifyWithSortedKeys } from "../../util/json";

export interface EnvironmentRevision {
  environment: Environment;
  /** Empty when nothing was added. */
  diff: string;
  /** The rejected proposals, with reasons. */
  notes: string[];
}

export interface UnmatchedCall {
  tool: string;
  arguments: ToolCallPart["arguments"];
  times: number;
  /** The preceding calls, in one run that made this call. */
  after: string[];
}

export interface RuleExtensionPayload {
  environment: Pick<Environment, "system" | "turns" | "tools" | "state">;
  rules: (ToolRule & { number: number })[];
  misses: UnmatchedCall[];
}

export interface RuleReviewPayload extends Omit<RuleExtensionPayload, "misses"> {
  proposals: (ToolRule & { proposal: number })[];
}

const MAX_UNMATCHED_CALLS = 40;
const PRECEDING_CALL_COUNT = 4;

/**
 * Most frequent first. Omits calls to undeclared tools and calls with unparsable arguments, whose errors are correct.
 */
export function aggregateUnmatchedCalls({ tools }: Environment, runs: Run[]): UnmatchedCall[] {
  const occurrences = runs.flatMap((run) =>
    getUnmatchedCalls(run)
      .filter((call) => !call.error && tools.some(({ name }) => name === call.name))
      .map((call) => ({ call, run })),
  );
  const unmatchedCalls = groups(occurrences, ({ call }) => stringifyWithSortedKeys([call.name, call.arguments])).map(
    ([, duplicates]): UnmatchedCall => {
      const [{ call, run }] = duplicates;
      const toolCalls = run.transcript.messages.flatMap(getToolCalls);
      const precedingCalls = toolCalls
        .slice(
          0,
          toolCalls.findIndex(({ id }) => id === call.id),
        )
        .slice(-PRECEDING_CALL_COUNT);
      return {
        tool: call.name,
        arguments: call.arguments,
        times: duplicates.length,
        after: precedingCalls.map(describeCall),
      };
    },
  );
  return sort(unmatchedCalls, ({ times }) => -times).slice(0, MAX_UNMATCHED_CALLS);
}

export async function extendToolRules(
  client: JobModelClient,
  investigator: InvestigatorConfig,
  original: Environment,
  unmatchedCalls: UnmatchedCall[],
): Promise<EnvironmentRevision> {
  const { system, turns, tools, state } = original;
  const commonPayload = {
    environment: { system, turns, tools, state },
    rules: original.rules.map((rule, i) => ({ number: i + 1, ...rule })),
  };
  const createEmptyRevision = (...notes: string[]): EnvironmentRevision => ({ environment: original, diff: "", notes });

  const proposed = await queryInvestigator(
    client,
    investigator,
    "widen",
    { ...commonPayload, misses: unmatchedCalls },
    (reply) => parseProposedRules(reply, original, unmatchedCalls),
  );
  if (!proposed.value) return createEmptyRevision(`No revision: ${proposed.failure}`);
  const addedRules = proposed.value.rules.slice(original.rules.length);
  if (addedRules.length === 0) return createEmptyRevision();

  const proposals = addedRules.map((rule, i) => ({ proposal: i + 1, ...rule }));
  const review = await queryInvestigator(client, investigator, "review", { ...commonPayload, proposals }, (reply) =>
    parseRejections(reply, addedRules.length),
  );
  if (!review.value)
    return createEmptyRevision(`The revision was dropped, since it could not be checked: ${review.failure}`);
  const notes = [...review.value].map(([i, reason]) => {
    const { tool, result, error } = addedRules[i];
    return `Refused a rule for ${tool}, “${truncateText(result ?? error!, 200)}”: ${reason}`;
  });
  const acceptedRules = addedRules.filter((_, i) => !review.value.has(i));
  if (acceptedRules.length === 0) return createEmptyRevision(...notes);
  const environment = { ...proposed.value, rules: [...original.rules, ...acceptedRules] };
  return { environment, diff: formatEnvironmentDiff(original, environment), notes };
}

function parseProposedRules(reply: string, original: Environment, unmatchedCalls: UnmatchedCall[]): Environment {
  const { items, block } = parseYamlBlock(reply, "rules");
  const unknownKey = Object.keys(block).find((key) => key !== "rules" && key !== "state");
  if (unknownKey) throw new Error(`only "rules" and "state" can be added to, and not "${unknownKey}"`);
  const rules = items.map(({ like: templateNumber, ...rule }) => {
    if (templateNumber === undefined) return rule;
    const templateRule = original.rules[Number(templateNumber) - 1];
    if (!templateRule || templateRule.tool !== rule.tool)
      throw new Error(`"like: ${templateNumber}" must be the number of a rule for ${rule.tool}`);
    const { tool, arguments: exactArguments, match, state, ...responseFields } = templateRule;
    return { ...responseFields, ...rule };
  });
  // Keys that exist keep their values.
  const state = { ...original.state, ...Object(block.state), ...original.state };
  const extended = validateEnvironment({ ...original, state, rules: [...original.rules, ...rules] });
  for (const [i, rule] of extended.rules.slice(original.rules.length).entries()) {
    if (
      unmatchedCalls.some((unmatchedCall) =>
        matchesCall(rule, { name: unmatchedCall.tool, arguments: unmatchedCall.arguments }),
      )
    )
      continue;
    throw new Error(`new rule ${i + 1}, for ${rule.tool}, matches none of the calls that missed`);
  }
  return extended;
}

/** The reasons, by the index of the rule. */
function parseRejections(reply: string, proposalCount: number): Map<number, string> {
  return new Map(
    parseYamlBlock(reply, "refuse").items.map(({ proposal, reason = "no reason was given" }) => {
      const proposalNumber = Number(proposal);
      if (!Number.isInteger(proposalNumber) || proposalNumber < 1 || proposalNumber > proposalCount)
        throw new Error(`"proposal" must be a number from 1 to ${proposalCount}`);
      return [proposalNumber - 1, String(reason)];
    }),
  );
}
