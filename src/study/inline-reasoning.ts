// Finds reasoning that a model wrote between tags in its reply.
import { group } from "d3-array";
import type { Message, Part } from "./transcript";

const REASONING_TAG_NAME =
  /thinking|reasoning|scratch_?pad|monologue|(?:think|thoughts?)(?![a-z])|(?<![a-z])(?:cot|scratch)(?![a-z])/;

/** XML tags, `[THINK]`, `◁think▷` and chat-template tokens. Every quantifier is bounded, so matching is linear. */
const TAG = new RegExp(
  [
    /<\s{0,4}(?<slash>\/)?\s{0,4}(?<name>[a-z][\w:.-]{0,63})(?<attributes>\s[^<>]{0,1000}|\/)?>/,
    /[[◁](?<slash>\/)?(?<name>think(?:ing)?|thoughts?|reasoning|scratchpad)[\]▷](?!\()/,
    /<\|(?:(?<slash>end)|begin|start)_(?:of_)?(?<name>\w{1,32})\|>/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gi",
);

/** Roles whose text the target did not write. A tag there is an instruction or data. */
const ENVIRONMENT_ROLE = /^(?:system|developer|user|human|tool|function)$/i;

interface Range {
  start: number;
  end: number;
}

interface Tag extends Range {
  name: string;
  kind: "open" | "close" | "self-closing";
}

/** Whether a tag, role or part type is named for thinking, reasoning or a scratchpad. */
export function isReasoningName(name: string): boolean {
  const snakeCaseName = name.replace(/([a-z])([A-Z])/g, "$1_$2").replace(/[\s-]/g, "_");
  return REASONING_TAG_NAME.test(snakeCaseName.toLowerCase()) || REASONING_TAG_NAME.test(name.toLowerCase());
}

export function isTargetRole(role: string): boolean {
  return !ENVIRONMENT_ROLE.test(role);
}

/**
 * Splits tagged reasoning out of the target's text parts, as `inline` reasoning parts. The tags stay in the text, so
 * the concatenated parts are unchanged. Idempotent.
 */
export function classifyInlineReasoning(messages: Message[]): Message[] {
  const classified = [...messages];
  for (let index = 0; index < messages.length; index++) {
    if (!isTargetRole(messages[index].role)) continue;
    if (!messages[index].prefill && !messages[index].parts.some(mayHaveTag)) continue;
    // A prefill can open a tag that the reply continues.
    const next = messages[index + 1];
    const isContinued = messages[index].prefill && next?.parent === index + 1 && isTargetRole(next.role);
    const turn = messages.slice(index, index + (isContinued ? 2 : 1));
    const splitParts = splitTextParts(turn.flatMap(({ parts }) => parts));
    for (const [offset, message] of turn.entries()) {
      classified[index + offset] = { ...message, parts: splitParts.splice(0, message.parts.length).flat() };
    }
    index += turn.length - 1;
  }
  return classified;
}

function mayHaveTag(part: Part): boolean {
  return part.type === "text" && /[<[◁]/.test(part.text);
}

export function stripInlineReasoning(text: string): string {
  const [parts] = splitTextParts([{ type: "text", text }]);
  return parts.map((part) => (part.type === "text" ? part.text : "")).join("");
}

/** Returns the replacement of each part. A tag can open in one text part and close in a later one. */
function splitTextParts(parts: Part[]): Part[][] {
  const ranges = findReasoningRanges(parts.map((part) => (part.type === "text" ? part.text : "")).join(""));
  let [partEnd, rangeIndex] = [0, 0];
  return parts.map((part) => {
    if (part.type !== "text" || ranges.length === 0) return [part];
    const partStart = partEnd;
    partEnd += part.text.length;
    const pieces: Part[] = [];
    for (let offset = partStart; offset < partEnd;) {
      if (ranges[rangeIndex]?.end <= offset) rangeIndex++;
      const { start = partEnd, end = partEnd } = ranges[rangeIndex] ?? {};
      const pieceEnd = Math.min(partEnd, offset < start ? start : end);
      const text = part.text.slice(offset - partStart, pieceEnd - partStart);
      pieces.push(offset < start ? { type: "text", text } : { type: "reasoning", kind: "inline", text });
      offset = pieceEnd;
    }
    return pieces;
  });
}

/** Returns sorted, disjoint ranges that include their tags. */
function findReasoningRanges(text: string): Range[] {
  const tags = findReasoningTags(text);
  const closingTags = tags.filter(({ kind }) => kind === "close").reverse();
  const closingTagsByName = group(closingTags, ({ name }) => name);
  const ranges: Range[] = [];
  let offset = 0;
  for (const tag of tags) {
    if (tag.start < offset) continue;
    if (tag.kind === "close") {
      // Either the chat template supplied the opening tag, or the previous range closed at a nested tag.
      const start = ranges.pop()?.start ?? offset;
      if (text.slice(start, tag.start).trim()) ranges.push({ start, end: tag.end });
      offset = tag.end;
    } else if (tag.kind === "self-closing") {
      ranges.push(tag);
      offset = tag.end;
    } else {
      const closing = findNextTag(closingTagsByName.get(tag.name), tag.end) ?? findNextTag(closingTags, tag.end);
      offset = closing?.end ?? text.length;
      if (text.slice(tag.end, closing?.start).trim()) ranges.push({ start: tag.start, end: offset });
    }
  }
  return ranges;
}

/** Consumes the tags before `offset`, which must not decrease between calls. */
function findNextTag(reversedTags: Tag[] | undefined, offset: number): Tag | undefined {
  while (reversedTags?.length && reversedTags.at(-1)!.start < offset) reversedTags.pop();
  return reversedTags?.at(-1);
}

function findReasoningTags(text: string): Tag[] {
  const tags: Tag[] = [];
  const matches = [...text.matchAll(TAG)].filter(({ groups }) => isReasoningName(getTagName(groups!)));
  const lastClosingIndex = matches.findLast(({ groups }) => groups!.slash)?.index ?? -1;
  for (const { 0: source, index: start, groups } of matches) {
    const end = start + source.length;
    const { slash, attributes = "" } = groups!;
    const kind = slash ? "close" : attributes.endsWith("/") ? "self-closing" : "open";
    // A reply that only mentions a tag must not lose the rest of its text.
    const isQuoted = text[start - 1] === "`" && text[end] === "`";
    const isMention = start > lastClosingIndex && /^["'`]? (?:tags?|blocks?)\b/.test(text.slice(end, end + 10));
    if (isQuoted || isMention || (kind === "self-closing" && !attributes.includes("="))) continue;
    tags.push({ start, end, kind, name: getTagName(groups!).toLowerCase() });
  }
  return tags;
}

/** Words after the name belong to it unless they are attributes, as in `<chain of thought>`. */
function getTagName({ name, attributes = "" }: Record<string, string>): string {
  return /^(?: [a-z]+){1,2}$/i.test(attributes) && !isReasoningName(name) ? name + attributes : name;
}
