// A report follows its study's identity, so it can hold text from a version in which nothing was withheld.
import { parseFilter } from "../../query/filter/parse";
import { hasTextTerm } from "../../query/filter/syntax";
import { findFactor } from "../../study/columns";
import { type Manifest, WITHHELD_COLUMN } from "../../study/manifest";
import type { StudyReader } from "../../study/reader";
import { parseRoute } from "../../view-state/route";
import type { Evidence, Report, ReportBlock } from "./report";

const OMISSION_TEXT = "[A block is omitted here, since it may hold text that this study withholds.]";
const REPLACEMENT_NOTE = "Recomputed: the figures as added came from a version that may hold withheld text.";

/** A search term is often copied from a transcript. An invalid filter is assumed to have one. */
function hasSearchTerm(link: string): boolean {
  return Object.entries(parseRoute(link).params).some(([name, value]) => {
    try {
      return /^(q|a|b|(metric|factor)\..+)$/.test(name) && hasTextTerm(parseFilter(value));
    } catch {
      return true;
    }
  });
}

/**
 * Unchanged unless the study withholds trajectories. Then a quote of one is omitted, and a block from another version
 * is replaced by its `current` value, or omitted. The reviewer's prose is kept.
 */
export async function withholdReport(report: Report, manifest: Manifest, reader: StudyReader): Promise<Report> {
  return withholdBlocks(report, await readWithheldIds(manifest, reader));
}

export async function readWithheldIds(manifest: Manifest, reader: StudyReader): Promise<Set<string>> {
  if (!findFactor(manifest, WITHHELD_COLUMN)) return new Set();
  const [ids, flags] = await Promise.all([reader.readColumn("id"), reader.readColumn(WITHHELD_COLUMN)]);
  return new Set(ids.filter((_, row) => flags[row]) as string[]);
}

/** As `withholdReport`. A block that it does not change keeps its identity. */
export function withholdBlocks(report: Report, withheldIds: Set<string>): Report {
  if (withheldIds.size === 0) return report;

  const withholdEvidence = ({ source, link, trajectoryIds, current }: Evidence): Evidence | undefined => {
    if (!current?.snapshot || !link || hasSearchTerm(link)) return undefined;
    const snapshot = { ...current.snapshot, notes: [...current.snapshot.notes, REPLACEMENT_NOTE] };
    return { source, link, study: current.study, snapshot, trajectoryIds };
  };
  const blocks = report.blocks.map((block): ReportBlock => {
    const { id, text, evidence } = block;
    if (!evidence) return block;
    const isWithheldQuote =
      evidence.source.kind === "quote" && evidence.trajectoryIds.some((id) => withheldIds.has(id));
    if (!isWithheldQuote && evidence.study.hash === report.study.hash) return block;
    const replacement = isWithheldQuote ? undefined : withholdEvidence(evidence);
    return replacement
      ? { ...block, evidence: replacement }
      : { id, type: "text", text: `${OMISSION_TEXT}\n\n${text}`.trim() };
  });
  return { ...report, blocks };
}
