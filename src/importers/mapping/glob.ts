// Globs with captures. They are not compiled to a RegExp, since a set-up in a link could make one backtrack for hours.

type Token =
  | { type: "text"; alternatives: string[] }
  /** `?`, or a class such as `[0-9]`. */
  | { type: "character"; pattern: RegExp }
  /** `*`, or `{name}`, which matches at least one character. Neither matches a slash. */
  | { type: "segment"; capture?: string }
  /** `**` before a slash: zero or more directories. */
  | { type: "directories" }
  /** `**` at the end. */
  | { type: "rest" };

export type Captures = Record<string, string>;
/** Returns undefined if `path` does not match. Takes time proportional to the glob's length times the path's. */
export type GlobMatcher = (path: string) => Captures | undefined;

const TOKEN_PATTERN = /(?<=^|\/)\*\*(?:\/|$)|\*+|\?|\{[^{}]*\}|\[[^[\]/]+\]|(?:\\.|[^*?{[\\])+|./gs;
const CAPTURE_PATTERN = /\{([A-Za-z_]\w*)\}/g;

/** `onSteps` receives the cost of each match, and may throw to end it. */
export function compileGlob(glob: string, onSteps: (stepCount: number) => void = () => {}): GlobMatcher {
  const tokens = (glob.replace(/^\.?\//, "").match(TOKEN_PATTERN) ?? []).map(parseToken);
  const requiredTexts = tokens.flatMap((token) =>
    token.type === "text" && token.alternatives.length === 1 ? token.alternatives : [],
  );
  return (path) => {
    const visitedStates = new Set<number>();
    const captures = requiredTexts.every((text) => path.includes(text))
      ? matchTokens(tokens, path, visitedStates)
      : undefined;
    onSteps(tokens.length + visitedStates.size);
    return captures;
  };
}

/** A glob that matches only `path`. */
export function escapeGlob(path: string): string {
  return path.replace(/[*?{}[\]\\]/g, "\\$&");
}

export function listCaptureNames(glob: string): string[] {
  return [...glob.matchAll(CAPTURE_PATTERN)].map(([, name]) => name);
}

export function substituteCaptures(template: string, captures: Captures): string {
  return template.replace(CAPTURE_PATTERN, (placeholder, name) =>
    Object.hasOwn(captures, name) ? captures[name] : placeholder,
  );
}

function parseToken(text: string): Token {
  if (text === "**/") return { type: "directories" };
  if (text === "**") return { type: "rest" };
  if (text.startsWith("*")) return { type: "segment" };
  if (text === "?") return { type: "character", pattern: /[^/]/ };
  if (/^\[.+\]$/s.test(text)) return { type: "character", pattern: new RegExp(text.replace(/^\[!/, "[^/")) };
  if (!/^\{.*\}$/s.test(text)) return { type: "text", alternatives: [text.replace(/\\(.)/gs, "$1")] };
  const [capture] = listCaptureNames(text);
  if (capture) return { type: "segment", capture };
  if (!text.includes(",") || text.includes("*"))
    throw new Error(`${text} is neither a capture, as in {arm}, nor a list of literal texts, as in {json,jsonl}`);
  return { type: "text", alternatives: text.slice(1, -1).split(",") };
}

function matchTokens(tokens: Token[], path: string, visitedStates: Set<number>): Captures | undefined {
  const startOffsets: number[] = [];

  const matchToken = (index: number, offset: number): boolean => {
    startOffsets[index] = offset;
    const token = tokens[index];
    if (!token) return offset === path.length;
    const isInSegment = offset < path.length && path[offset] !== "/";
    if (token.type === "segment" && token.capture) return isInSegment && matchRemainder(index, offset + 1);
    return matchRemainder(index, offset);
  };
  // Each pair of a token and an offset is tried once.
  const matchRemainder = (index: number, offset: number): boolean => {
    const token = tokens[index];
    for (let end = offset; end <= path.length; end++) {
      const state = index * (path.length + 1) + end;
      if (visitedStates.has(state)) return false;
      visitedStates.add(state);
      if (token.type === "text")
        return token.alternatives.some(
          (text) => path.startsWith(text, end) && matchToken(index + 1, end + text.length),
        );
      if (token.type === "character") return token.pattern.test(path.charAt(end)) && matchToken(index + 1, end + 1);
      const canEnd = token.type !== "directories" || end === 0 || path[end - 1] === "/";
      if (canEnd && matchToken(index + 1, end)) return true;
      if (token.type === "segment" && path[end] === "/") return false;
    }
    return false;
  };

  if (!matchToken(0, 0)) return undefined;
  return Object.fromEntries(
    tokens.flatMap((token, index) =>
      token.type === "segment" && token.capture
        ? [[token.capture, path.slice(startOffsets[index], startOffsets[index + 1])]]
        : [],
    ),
  );
}
