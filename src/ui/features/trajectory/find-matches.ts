import { MAX_SPANS, TOOL_NAME_TEXT_INDEX } from "../../../search/hits";
import { toRegExp } from "../../../search/search";
import type { TextSpan } from "../../../study/quotes";
import { type Message, type Part, getPartTexts } from "../../../study/transcript";
import { getArgumentNameTextIndex } from "../../components/transcript/highlight-provider";

/** Unlike the filter's search, this includes a call's argument names and error. In reading order. */
function listDisplayedTexts(part: Part): [textIndex: number, content: string][] {
  const texts = getPartTexts(part);
  if (part.type !== "call") return [...texts.entries()];
  return [
    [TOOL_NAME_TEXT_INDEX, part.name],
    ...Object.keys(part.arguments).flatMap((name, i): [number, string][] => [
      [getArgumentNameTextIndex(i), name],
      [i, texts[i]],
    ]),
    [texts.length, part.error ?? ""],
  ];
}

/** The first `MAX_SPANS` matches of `phrase`, compared as the filter compares a phrase. */
export function findMatches(messages: Message[], phrase: string): TextSpan[] {
  if (!phrase.trim()) return [];
  const pattern = toRegExp({ scope: "text", pattern: phrase, regex: false });
  const matches: TextSpan[] = [];
  for (const [i, { parts }] of messages.entries()) {
    for (const [part, messagePart] of parts.entries()) {
      for (const [text, content] of listDisplayedTexts(messagePart)) {
        for (const { 0: match, index: start } of content.matchAll(pattern)) {
          if (matches.push({ message: i + 1, part, text, start, end: start + match.length }) === MAX_SPANS)
            return matches;
        }
      }
    }
  }
  return matches;
}
