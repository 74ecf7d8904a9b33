// Markdown in which untrusted text stays text: never a link, an image, an HTML tag or a new block.
import { escapeInvisibleCharacters } from "./format";

/** One line of inline text. */
export function escapeMarkdown(text: string): string {
  return escapeInvisibleCharacters(text)
    .replace(/\s+/g, " ")
    .replace(/[\\`*_[\]|#~&$]|<(?![\d ])|:(?=\/\/)|(?<=www)\.|(?<=\w)@/gi, "\\$&");
}

/** As `escapeMarkdown`, for text at the start of a line. */
export function escapeMarkdownLine(text: string): string {
  return escapeMarkdown(text)
    .trim()
    .replace(/^[>+=:-]|(?<=^\d+)[.)](?= |$)/, "\\$&");
}

export function renderTable([header, ...rows]: string[][]): string {
  return [header.map(escapeMarkdown), header.map(() => "---"), ...rows.map((row) => row.map(escapeMarkdown))]
    .map((row) => `| ${row.join(" | ")} |`)
    .join("\n");
}

export function renderList(lines: string[]): string {
  return lines.map((line) => `- ${escapeMarkdownLine(line)}`).join("\n");
}

/** The fence is longer than any run of backticks inside it. Empty for empty `text`. */
export function renderCodeBlock(text: string, language: string): string {
  const fence = (text.match(/`{3,}/g) ?? []).reduce(
    (longest, run) => (run.length >= longest.length ? `${run}\`` : longest),
    "```",
  );
  return text && `${fence}${language}\n${escapeInvisibleCharacters(text)}\n${fence}`;
}
