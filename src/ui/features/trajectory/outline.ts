import type { TextSpan } from "../../../study/quotes";
import { type Message, type Part, getPartTexts } from "../../../study/transcript";
import { truncateText } from "../../../util/format";
import { endsWithCodeBlock } from "../../components/transcript/collapsing";

export interface OutlineEntry {
  kind: "call" | "user" | "sub-agent" | "compaction";
  message: number;
  /** For a call, the tool's name. */
  title: string;
  detail: string;
  isInSubAgent: boolean;
  /** The start of the text that `detail` shows. */
  span?: TextSpan;
  /** "error", or the exit code as "exit 1". */
  error?: string;
}

const MAX_DETAIL_LENGTH = 160;
const MAX_VALUE_LENGTH = 48;
/** Arguments that identify a call, most informative first. */
const KEY_ARGUMENT_PATTERNS = [
  /^(command|cmd|keystrokes|code|script)$/i,
  /^(pattern|query|url)$/i,
  /path$|^file(_?name)?$|^dir(ectory)?$/i,
];
/** How mini-swe-agent, Claude Code and Codex report an exit code in the first lines of an output. */
const EXIT_CODE_PATTERN = /^(?:<returncode>|\{?\s*"returncode": |Exit code:? |Process exited with code )(-?\d+)/m;
const EXIT_CODE_SEARCH_LENGTH = 200;

function formatDetail(text: string): string {
  const start = text.trimStart().slice(0, 10 * MAX_DETAIL_LENGTH);
  return truncateText(start.trimEnd().replace(/\s*\n\s*/g, " ↵ "), MAX_DETAIL_LENGTH);
}

function findExitError(output: string): string | undefined {
  const exitCode = Number(EXIT_CODE_PATTERN.exec(output.slice(0, EXIT_CODE_SEARCH_LENGTH))?.[1]);
  return exitCode ? `exit ${exitCode}` : undefined;
}

function getFirstLineRange(text: string, from = 0): { start: number; end: number } {
  const match = /\S.{0,160}/u.exec(text.slice(from));
  const start = from + (match?.index ?? 0);
  return { start, end: start + (match?.[0].length ?? 0) };
}

function describeCall(
  call: Part & { type: "call" },
  message: number,
  part: number,
): Pick<OutlineEntry, "detail" | "span"> {
  const names = Object.keys(call.arguments);
  // Codex passes a command as an array of words.
  const values = Object.values(call.arguments).map((value) =>
    [value].flat().every((item) => typeof item === "string") ? [value].flat().join(" ") : JSON.stringify(value),
  );
  const keyIndices = KEY_ARGUMENT_PATTERNS.map((pattern) => names.findIndex((name) => pattern.test(name))).filter(
    (index) => index >= 0,
  );
  const detail =
    keyIndices.length > 0
      ? keyIndices.map((index) => values[index]).join(" ")
      : names.map((name, index) => `${name}: ${truncateText(values[index], MAX_VALUE_LENGTH)}`).join(", ");
  const text = keyIndices[0] ?? 0;
  return {
    detail: formatDetail(detail),
    span: { message, part, text, ...getFirstLineRange(getPartTexts(call)[text] ?? "") },
  };
}

/** Describes the code block that ends a reply. */
function describeCodeBlock({ parts }: Message, message: number): Pick<OutlineEntry, "title" | "detail" | "span"> {
  const [text] = getPartTexts(parts.at(-1)!);
  const end = text.lastIndexOf("```");
  const start = text.lastIndexOf("```", end - 3) + 3;
  const [fenceLine = "", language] = /^([\w+#.-]*)[ \t]*\r?\n/.exec(text.slice(start, end)) ?? [];
  return {
    title: language || "code block",
    detail: formatDetail(text.slice(start + fenceLine.length, end)),
    span: { message, part: parts.length - 1, text: 0, ...getFirstLineRange(text, start + fenceLine.length) },
  };
}

/** `branch` lists message numbers, and defaults to all. */
export function buildOutline(messages: Message[], branch = messages.map((_, i) => i + 1)): OutlineEntry[] {
  const entries: OutlineEntry[] = [];
  // Some harnesses reuse call ids or leave them empty, so a result belongs to the first pending call of the last reply.
  const pendingCalls = new Map<string, OutlineEntry[]>();
  const usesCodeBlocks = !messages.some(({ parts }) => parts.some(({ type }) => type === "call"));

  for (const [index, number] of branch.entries()) {
    const [previousMessage, message, nextMessage] = [-1, 0, 1].map((offset) => messages[branch[index + offset] - 1]);
    const { role, parts, subAgent, compaction } = message;
    const location = { message: number, isInSubAgent: Boolean(subAgent) };
    const text = parts.find((part) => part.type === "text")?.text;

    if (subAgent && subAgent !== previousMessage?.subAgent)
      entries.push({ ...location, kind: "sub-agent", title: `Sub-agent: ${subAgent}`, detail: "" });
    if (compaction) entries.push({ ...location, kind: "compaction", title: "Context compacted", detail: "" });
    else if (role === "user" && text && !(usesCodeBlocks && endsWithCodeBlock(previousMessage)))
      entries.push({ ...location, kind: "user", title: "User", detail: formatDetail(text) });

    if (usesCodeBlocks && endsWithCodeBlock(message)) {
      const error = findExitError(nextMessage?.parts.flatMap(getPartTexts)[0] ?? "");
      entries.push({ ...location, kind: "call", ...describeCodeBlock(message, number), error });
    }
    for (const [partIndex, part] of parts.entries()) {
      if (part.type !== "call" && part.type !== "result") continue;
      const key = JSON.stringify([subAgent, part.id]);
      const error = part.error === undefined ? undefined : "error";
      if (part.type === "call") {
        const entry: OutlineEntry = {
          ...location,
          kind: "call",
          title: part.name,
          ...describeCall(part, number, partIndex),
          error,
        };
        entries.push(entry);
        pendingCalls.set(key, [...(pendingCalls.get(key) ?? []).filter((call) => call.message === number), entry]);
      } else {
        const entry = pendingCalls.get(key)?.shift();
        if (entry) entry.error = findExitError(part.text) ?? error ?? entry.error;
      }
    }
  }
  return entries;
}
