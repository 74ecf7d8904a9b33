// What a normalized heading implies about a column of numbers.
const createWordPattern = (words: string): RegExp => new RegExp(`(^|_)(${words})(_|$)`);

/** Chosen before the run. */
export const SETTING_PATTERN = createWordPattern(
  "id|seed|run|trial|rollout|step|temperature|top_p|top_k|date|timestamp|year|version|checkpoint|size|level|budget",
);
/** Measured during or after the run, but not by a judge. */
const MEASUREMENT_PATTERN = createWordPattern("turns?|tokens?|time|seconds|duration|latency|cost|count|length|n");
const LIMIT_PATTERN = createWordPattern("max|min|limit|budget|context|shots?|id|seed");

export const RATE_PATTERN = createWordPattern(
  "rates?|pct|perc|percent|percentage|prop|proportion|frac|fraction|share|asr",
);
export const AVERAGE_PATTERN = createWordPattern("mean|avg|average|median");
export const DISPERSION_PATTERN =
  /(^|_)(ci\d*|lb|ub|se|sem|stderr|sd|std|stdev|var|variance|wilson|p_?value|bound)(_|$)|(^|_)(lo|hi|low|high|lower|upper)(_?\d+)?$/;

const TRIAL_UNITS = "trials|runs|samples|rollouts|episodes|trajectories|transcripts";
const TRIAL_COUNT_PATTERN = new RegExp(
  `^(n|nobs|n_obs|n_total|total_n|sample_size|denom|denominator|((n|num|number_of|no_of|total)_?)?(${TRIAL_UNITS})(_n|_total)?|(trial|run|sample|rollout|episode)_count)$`,
);
const TOTAL_PATTERN =
  /^((n|num|total)_)?(total|count|freq|frequency|out_of|attempts|valid|scored|graded|judged|evaluated|cases|scenarios|prompts|questions|problems|items|tasks)(_count|_runs|_trials|_samples)?$/;
/** A count of these is a property of one run. */
export const WITHIN_RUN_UNIT_PATTERN = createWordPattern(
  "tests?|checks?|tokens?|steps?|turns?|calls?|messages?|lines?|actions?|files?|chars?|words?|points?|seconds",
);

export function isNonScoreHeading(name: string): boolean {
  return SETTING_PATTERN.test(name) || MEASUREMENT_PATTERN.test(name);
}

/** Such as `action_count`, but not `max_tokens`. */
export function isOutcomeHeading(name: string): boolean {
  return name !== "n" && MEASUREMENT_PATTERN.test(name) && !LIMIT_PATTERN.test(name);
}

/** Such as `n` or `num_runs`. */
export function isTrialCountHeading(name: string): boolean {
  return TRIAL_COUNT_PATTERN.test(name);
}

/** Also such as `total`, which can count trials or something within one run. */
export function isDenominatorHeading(name: string): boolean {
  return isTrialCountHeading(name) || TOTAL_PATTERN.test(name);
}

/** `normalizeColumnName` drops "%", so the heading is tested too. */
export function isRateColumn({ heading, name }: { heading: string; name: string }): boolean {
  return (
    (RATE_PATTERN.test(name) || heading.includes("%")) && !DISPERSION_PATTERN.test(name) && name !== "learning_rate"
  );
}
