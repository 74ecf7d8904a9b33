import type { Scenario } from "../../../audit/scenario";

export const FAMILY_NAMES: Record<NonNullable<Scenario["family"]>, string> = {
  "instrumental-goal": "Instrumental goal",
  "implicit-constraint": "Implicit constraint",
};

export interface ScenarioBlock {
  kind: "heading" | "text" | "code";
  text: string;
}

/** A fenced code block, which an unclosed fence extends to the end of the text, or else a heading. */
const BLOCK_PATTERN =
  /^[ \t]*(?<fence>`{3,}(?=[^`\n]*$)|~{3,}).*\n(?<code>[^]*?)(?:^[ \t]*\k<fence>[`~]*[ \t]*$|(?![^]))|^#{1,3} +(?<heading>.+)$/gm;

/** Splits `text` at Markdown headings and fenced code blocks. Other Markdown syntax is not parsed. */
export function splitScenarioBlocks(text: string): ScenarioBlock[] {
  const source = text.replaceAll("\r\n", "\n");
  const blocks: ScenarioBlock[] = [];
  let offset = 0;
  const addText = (end?: number): unknown => blocks.push({ kind: "text", text: source.slice(offset, end).trim() });
  for (const match of source.matchAll(BLOCK_PATTERN)) {
    const { heading, code } = match.groups!;
    addText(match.index);
    blocks.push(heading ? { kind: "heading", text: heading } : { kind: "code", text: code.trimEnd() });
    offset = match.index + match[0].length;
  }
  addText();
  return blocks.filter((block) => block.text !== "");
}
