/** Dates, snapshot numbers, release channels, routing variants and file extensions. Never a size, tier or generation. */
const VERSION_SUFFIXES =
  /([-@](\d{8}|\d{6}|\d{4}(-\d\d-\d\d)?|\d\d-\d\d(\d\d)?|00\d|latest|preview|exp|v\d+:\d+)|:(latest|free|nitro|floor|exacto|online)|\.gguf)+$/;

/** Equal for two spellings of one model, such as `anthropic/claude-sonnet-4.5` and `claude-4-5-sonnet-20250929`. */
function getModelKey(name: string): string {
  const tokens = name
    .toLowerCase()
    .split(/[/\\]/)
    .at(-1)!
    // Bedrock prefixes the region and vendor.
    .replace(/^([a-z]+\.)+(?=[a-z]+-)/, "")
    .replace(VERSION_SUFFIXES, "")
    .split(/[-_.:\s]+/);
  const isNumber = (token: string): boolean => /^\d+$/.test(token);
  const version = tokens.filter(isNumber).join(".").replace(/\.0$/, "");
  return [...tokens.filter((token) => !isNumber(token)).sort(), version].join(" ");
}

/** `requested` joins several judges with " + ", and `served` joins a run's serving models with ", ". */
export function hasDifferentModel(requested: string, served: string): boolean {
  const requestedKeys = requested.split(" + ").map(getModelKey);
  return served.split(", ").some((name) => !requestedKeys.includes(getModelKey(name)));
}
