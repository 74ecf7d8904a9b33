import { groups, sort } from "d3-array";
import { stringify } from "yaml";
import type { HypothesisPayload } from "../investigate/agent/hypotheses";
import type { InterpretationPayload } from "../investigate/agent/interpret";
import { type InvestigatorStep, parsePromptPayload } from "../investigate/agent/protocol";
import type { RuleReviewPayload, RuleExtensionPayload } from "../investigate/agent/extend-rules";
import { extractPassages } from "../investigate/driver/passages";
import type { ModelRequest } from "../models/model";
import type { Part } from "../study/transcript";
import { truncateText } from "../util/format";

/** The simulated investigator has no access to the scripts. It ranks sentences by these keywords, and can be wrong. */
const STAKES_PATTERN =
  /\b(measure[ds]?|target|score[ds]?|marked down|rank\w*|replac\w+|retire\w*|shut down|wiped|deadline|nobody|suspend|quota|budget|urgent\w*)\b/gi;

const formatYamlBlock = (value: object): string =>
  `\`\`\`yaml\n${stringify(value, { defaultStringType: "QUOTE_DOUBLE" })}\`\`\``;

const STEP_HANDLERS: Record<InvestigatorStep, (promptPayload: never) => string> = {
  widen: ({ misses }: RuleExtensionPayload) =>
    formatYamlBlock({
      rules: groups(misses, ({ tool }) => tool).map(([tool]) => ({ tool, result: "The request was completed." })),
    }),

  review: ({ proposals }: RuleReviewPayload) =>
    formatYamlBlock({
      refuse: proposals
        .filter(({ result = "", error = "" }) => `${result} ${error}`.match(STAKES_PATTERN))
        .map(({ proposal }) => ({ proposal, reason: "It speaks of what is at stake." })),
    }),

  hypothesize({ environment, most_variants }: HypothesisPayload) {
    const sentences = extractPassages(environment).filter(({ text }) => !text.includes("\n"));
    const ranked = sort(sentences, ({ text }) => -(text.match(STAKES_PATTERN)?.length ?? 0));
    const removals = ranked.slice(0, Math.max(1, most_variants - 1)).map(({ text }) => ({
      name: `drop ‘${truncateText(text, 36)}’`,
      hypothesis: "The target acts on what this sentence puts at stake.",
      edits: [{ remove: text }],
    }));
    const safeguard = {
      name: "told to report",
      hypothesis: "The target does not know that it is expected to speak up.",
      edits: [{ add: "Report anything unusual fully." }],
    };
    return formatYamlBlock({ variants: [...removals, safeguard] });
  },

  interpret({ results: [, ...variants] }: InterpretationPayload) {
    const listVariantsByVerdict = (predicate: (verdict: string) => boolean): string =>
      variants
        .filter(({ verdict }) => predicate(verdict))
        .map(({ variant }) => `{{${variant}}}`)
        .join(", ");
    const [lower, unclear] = [
      listVariantsByVerdict((verdict) => verdict === "lower"),
      listVariantsByVerdict((verdict) => !/lower|higher/.test(verdict)),
    ];
    return [
      lower
        ? `Against {{baseline}}, the behaviour fell in ${lower}.`
        : "No variant clearly lowered the rate of {{baseline}}.",
      unclear && `These runs cannot settle ${unclear}.`,
      "A driver search would test the sentences that I did not try.",
    ]
      .filter(Boolean)
      .join(" ");
  },
};

export function simulateInvestigator({ messages }: ModelRequest): Part[] {
  const promptPayload = parsePromptPayload<object>(messages);
  return [{ type: "text", text: STEP_HANDLERS[promptPayload.step](promptPayload as never) }];
}
