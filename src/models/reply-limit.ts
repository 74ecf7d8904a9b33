// Servers refuse a reply limit above the model's maximum or the remaining context, where they could truncate it.

const MIN_MAX_TOKENS = 256;
/** A per-minute quota is no reason to truncate replies: below this, the batch pauses. */
const MIN_MAX_TOKENS_FOR_QUOTA = 8000;

/** A smaller number in an error is more likely an HTTP status than a model's maximum output. */
const MIN_MODEL_LIMIT = 1000;
const TOO_LARGE_PATTERN = /too (large|high|big)|exceed|greater|less than|at most|maximum|range|[<>]/i;

export interface ReducedLimit {
  maxTokens: number;
  /** True if the model's maximum output was exceeded, so that the limit applies to every later request. */
  isModelLimit: boolean;
}

/** The limit to retry with, if `matchText` (see ProviderError) is a refusal of `maxTokens` as too large. */
export function reduceMaxTokens(matchText: string, maxTokens: number): ReducedLimit | undefined {
  const halveLimit = (minimum: number): ReducedLimit | undefined =>
    maxTokens >= 2 * minimum ? { maxTokens: maxTokens >> 1, isModelLimit: false } : undefined;
  // The limit counts towards tokens per minute.
  if (/^(413|429) .*Request too large/.test(matchText)) return halveLimit(MIN_MAX_TOKENS_FOR_QUOTA);
  if (!/^4(00|22) /.test(matchText)) return undefined;

  const numbers = matchText.slice(4).match(/(?<![\w.:/-])\d+(,\d{3})*(?![\w-])/g) ?? [];
  const tokenCounts = numbers.map((digits) => Number(digits.replaceAll(",", "")));
  const mentionsLimit = /max_?(completion|output|new)?_?tokens/i.test(matchText);
  if (/context|model_len|inputs?\W+(tokens|length)/i.test(matchText) && !/less than or equal/.test(matchText)) {
    // The prompt's length is sometimes only a lower bound, so the remaining context cannot be computed.
    const countsReply = tokenCounts.includes(maxTokens) && (mentionsLimit || /completion|output/.test(matchText));
    return countsReply ? halveLimit(MIN_MAX_TOKENS) : undefined;
  }
  if (!mentionsLimit || !TOO_LARGE_PATTERN.test(matchText)) return undefined;
  const lowerCounts = tokenCounts.filter((tokenCount) => tokenCount >= MIN_MODEL_LIMIT && tokenCount < maxTokens);
  if (lowerCounts.length === 0) return halveLimit(MIN_MODEL_LIMIT);
  return { maxTokens: Math.max(...lowerCounts) - Number(matchText.includes("(exclusive)")), isModelLimit: true };
}
