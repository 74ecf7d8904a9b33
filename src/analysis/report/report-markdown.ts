import { formatPlural } from "../../util/format";
import { escapeMarkdown, escapeMarkdownLine, renderCodeBlock, renderTable } from "../../util/markdown";
import {
  type Evidence,
  type Report,
  type ReportBlock,
  type Snapshot,
  describeRecomputation,
  formatReportTitle,
  formatStudyReference,
  hasSameFigures,
  selectChangedRows,
} from "./report";

/** A review form is no place for a long table. The JSON and HTML exports have the rest. */
const MAX_ROWS = 30;

export interface MarkdownOptions {
  /** The URL of a block's link. Without it, links are omitted. */
  getUrl?(link: string, studyHash: string): string;
  /** The relative path of a block's image. Without it, images are omitted. */
  getImagePath?(block: ReportBlock): string;
}

/** Keeps paragraphs, line breaks and the markers of a plain list. */
function renderProse(text: string): string {
  const renderLine = (line: string): string => {
    const marker = /^(-|\d{1,3}\.) (?=\S)/.exec(line)?.[0] ?? "";
    return marker + escapeMarkdownLine(line.slice(marker.length));
  };
  const paragraphs = text.trim().split(/\r?\n\s*\n/);
  return paragraphs.map((paragraph) => paragraph.split(/\r?\n/).map(renderLine).join("  \n")).join("\n\n");
}

function renderSnapshot({ summary, quote, table, qualifications }: Snapshot): string[] {
  const rows = table?.rows.slice(0, MAX_ROWS) ?? [];
  const omittedCount = (table?.rowCount ?? 0) - rows.length;
  return [
    summary.map(escapeMarkdownLine).join("  \n"),
    renderCodeBlock(quote ?? "", "text"),
    rows.length > 0 ? renderTable([table!.columns, ...rows.map(({ cells }) => cells)]) : "",
    omittedCount > 0 ? `${formatPlural(omittedCount, "further row")} not shown.` : "",
    escapeMarkdownLine(qualifications.join(" ")),
  ];
}

function renderCurrent(evidence: Evidence): string[] {
  const { current, snapshot } = evidence;
  if (!current) return [];
  const status = `**${escapeMarkdownLine(describeRecomputation(evidence, current))}**`;
  if (!current.snapshot || hasSameFigures(snapshot, current.snapshot)) return [status];
  const [, changed] = selectChangedRows(snapshot, current.snapshot);
  const label = `Above are the figures as added. Now, in ${formatStudyReference(current.study)}: ${changed.title}`;
  const notes = String(changed.notes) === String(snapshot.notes) ? "" : escapeMarkdownLine(changed.notes.join(" "));
  return [
    `${status} ${escapeMarkdown(label)}${changed.table ? " (rows that differ)" : ""}.`,
    ...renderSnapshot(changed),
    notes,
  ];
}

function renderBlock(block: ReportBlock, { getUrl, getImagePath }: MarkdownOptions): string[] {
  const { type, text, evidence } = block;
  if (!evidence) return [type === "heading" ? `## ${escapeMarkdown(text)}` : renderProse(text)];
  const { snapshot, image, link, study } = evidence;
  // Parentheses and angle brackets would end the destination.
  const url =
    link &&
    getUrl?.(link, study.hash).replace(/[()<>\\\s]/g, (c) => `%${c.charCodeAt(0).toString(16).padStart(2, "0")}`);
  return [
    `### ${escapeMarkdown(snapshot.title)}`,
    image && getImagePath ? `![${escapeMarkdown(snapshot.title)}](${getImagePath(block)})` : "",
    ...renderSnapshot(snapshot),
    escapeMarkdownLine([...snapshot.notes, `Study: ${formatStudyReference(study)}.`].join(" ")) +
      (url ? ` [Open](${url})` : ""),
    ...renderCurrent(evidence),
    renderProse(text),
  ];
}

export function renderReportMarkdown(report: Report, options: MarkdownOptions = {}): string {
  const paragraphs = [
    `# ${escapeMarkdown(formatReportTitle(report))}`,
    `Study: ${escapeMarkdown(formatStudyReference(report.study))}.`,
    ...report.blocks.flatMap((block) => renderBlock(block, options)),
  ];
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}
