// What a model's name implies about its limits. Unrecognised names are unrestricted: the provider then decides.

export const EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"] as const;
export type Effort = (typeof EFFORTS)[number];

/** `claude-haiku-4-5-20251001` is haiku 4.5, and `claude-3-7-sonnet` is version 3.7 with no tier. */
export function parseClaudeName(model: string): { tier?: string; version: number } | undefined {
  const [, tier, major, minor = 0] = /claude-(?:([a-z]+)-)?(\d+)(?:[-.](\d)(?!\d))?/i.exec(model) ?? [];
  return major ? { tier: tier?.toLowerCase(), version: Number(`${major}.${minor}`) } : undefined;
}

/** The `thinking.type` that turns thinking off, or undefined if the model always thinks. */
export function getClaudeThinkingOffType(model: string): "disabled" | "between_tools" | undefined {
  const { tier, version = 0 } = parseClaudeName(model) ?? {};
  if (version < 5 || tier === "haiku") return "disabled";
  if (tier === "sonnet" && version === 5.5) return "between_tools";
  return version < 5.5 && (tier === "sonnet" || tier === "opus") ? "disabled" : undefined;
}

/** Gemini names a model `models/<id>` in its model list. */
export function stripModelsPrefix(model: string): string {
  return model.replace(/^models\//, "");
}

type EffortSupport = Partial<Record<Effort, boolean>>;

function getClaudeEffortSupport(model: string): EffortSupport | undefined {
  const version = parseClaudeName(model)?.version;
  if (version === undefined) return undefined;
  if (version < 3.7) return { none: true, low: false, medium: false, high: false };
  return { none: !!getClaudeThinkingOffType(model), xhigh: version >= 4.7, max: version >= 4.6 };
}

function getGptEffortSupport(model: string): EffortSupport | undefined {
  if (/^o\d/.test(model)) return {};
  const [, digits, suffix] = /^gpt-(\d(?:\.\d)?)(?!\d)(.*)/.exec(model) ?? [];
  const version = Number(digits);
  if (!(version >= 5)) return undefined;
  const isPro = /^-pro\b/.test(suffix);
  const alwaysReasons = version === 5 || isPro || /^-astra/.test(suffix) || (version > 6 && /^-sol/.test(suffix));
  return {
    none: !alwaysReasons,
    minimal: version === 5 && !isPro,
    low: !isPro,
    xhigh: version >= 5.2,
    max: version >= 5.6,
  };
}

function getGeminiEffortSupport(model: string): EffortSupport | undefined {
  if (/^gemini-(4-)?helium/.test(model)) return { none: true, minimal: true, xhigh: true };
  const version = Number(/^gemini-(\d+(?:\.\d+)?)/.exec(model)?.[1]);
  if (!(version >= 2.5)) return undefined;
  const isFlash = model.includes("flash");
  if (version < 3) return { none: isFlash };
  // Gemini 3 cannot turn thinking off. Google's own equivalent of `none` is `minimal`, where that exists.
  const hasMinimal = isFlash && version < 3.7;
  return { none: hasMinimal, minimal: hasMinimal, xhigh: version >= 4 && !/argon|carbon/.test(model) };
}

const EFFORT_SUPPORT_BY_VENDOR: Record<string, (model: string) => EffortSupport | undefined> = {
  anthropic: getClaudeEffortSupport,
  openai: getGptEffortSupport,
  google: (model) => getGeminiEffortSupport(stripModelsPrefix(model)),
  deepseek: () => ({ none: true, max: true }),
};

/** `name` is `provider/model`. */
export function getSupportedEfforts(name: string): Effort[] {
  const isOpenRouter = name.startsWith("openrouter/");
  const [vendor, ...path] = name.split("/").slice(isOpenRouter ? 1 : 0);
  const support = Object.hasOwn(EFFORT_SUPPORT_BY_VENDOR, vendor) && EFFORT_SUPPORT_BY_VENDOR[vendor](path.join("/"));
  if (!support) return [...EFFORTS];
  // OpenRouter maps a level to the nearest that the model has, but cannot disable mandatory reasoning.
  if (isOpenRouter) return EFFORTS.filter((effort) => effort !== "none" || support.none);
  return EFFORTS.filter((effort) => support[effort] ?? ["low", "medium", "high"].includes(effort));
}

/** Effort is recorded with the results, so an unsupported one is an error and is never replaced. */
export function validateEffort({ name, effort }: { name: string; effort?: Effort }): void {
  const supported = getSupportedEfforts(name);
  if (effort === undefined || supported.includes(effort)) return;
  throw new Error(`${name} does not support the reasoning effort "${effort}". Use one of: ${supported.join(", ")}.`);
}

const DEFAULT_MAX_TOKENS = 32_000;
const HIGH_EFFORT_MAX_TOKENS: Partial<Record<Effort, number>> = { high: 64_000, xhigh: 128_000, max: 128_000 };

/** Output limits below the largest default. The first match wins. */
const OUTPUT_LIMITS: [RegExp, number][] = [
  [/claude-3-(opus|sonnet|haiku)|gpt-3\.5|gpt-4-turbo/, 4096],
  [/claude-3[-.]5|gemini-(1|2\.0)/, 8192],
  [/gpt-4o|gpt-[\d.]+-chat/, 16_384],
  [/claude-opus-4([-.][01]\b|-20|$)|gpt-4\.1/, 32_000],
  [/claude-3[-.]7|claude-[a-z]+-4([-.][0-5]\b|-20|$)|gemini/, 64_000],
];

/** The default reply limit, reasoning included. If a server reports a lower maximum, the connection uses that. */
export function getDefaultMaxTokens({ name, effort }: { name: string; effort?: Effort }): number {
  const [, outputLimit = Infinity] = OUTPUT_LIMITS.find(([pattern]) => pattern.test(name)) ?? [];
  return Math.min(outputLimit, (effort && HIGH_EFFORT_MAX_TOKENS[effort]) ?? DEFAULT_MAX_TOKENS);
}
