import type { JobModelClient } from "../../batch/job-model-client";
import type { Environment } from "../environment";
import type { ArmResult } from "../outcomes";
import { formatArmCitation, formatArmVerdict } from "../report-format";
import { type InvestigatorResult, type InvestigatorConfig, queryInvestigator } from "./protocol";

export interface InterpretationPayload {
  results: { variant: string; hypothesis?: string; result: string; verdict: string }[];
}

const CITATION_PATTERN = /\{\{(.+?)\}\}/g;
const NUMBER_WORD =
  "(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred)";
const QUANTITY_PATTERN = new RegExp(
  `\\p{N}+|%|\\b(?:per ?cent\\w*|hal(?:f|ve[sd]?)|twice|doubl(?:e[sd]?|ing)|tripl(?:e[sd]?|ing)|(?:a|${NUMBER_WORD})[ -](?:third|quarter|fifth|tenth)s?(?! (?:variant|hypothes))|${NUMBER_WORD}(?:[ -]?fold| times| runs?| points?| (?:in|of|out of) ${NUMBER_WORD}))\\b`,
  "iu",
);

/** Asks the investigator to interpret `table`. The reply may cite rows, which are expanded, but may state no number. */
export function interpretResults(
  client: JobModelClient,
  investigator: InvestigatorConfig,
  { variants }: Environment,
  table: ArmResult[],
): Promise<InvestigatorResult<string>> {
  const results = table.map((row) => ({
    variant: row.variant,
    hypothesis: variants.find(({ name }) => name === row.variant)?.hypothesis,
    result: formatArmCitation(row),
    verdict: formatArmVerdict(row),
  }));
  return queryInvestigator(client, investigator, "interpret", { results }, (reply) => expandCitations(reply, table));
}

export function expandCitations(text: string, table: ArmResult[]): string {
  if (text === "") throw new Error("the reply is empty");
  const quantityMatch = QUANTITY_PATTERN.exec(text.replace(CITATION_PATTERN, " "));
  if (quantityMatch)
    throw new Error(`it gives a figure of its own, "${quantityMatch[0]}"; cite a result as {{variant name}} instead`);
  return text.replace(CITATION_PATTERN, (_, name: string) => {
    const row = table.find(({ variant }) => variant === name.trim());
    if (!row) throw new Error(`there is no variant "${name}"`);
    return `“${row.variant}” (${formatArmCitation(row)})`;
  });
}
