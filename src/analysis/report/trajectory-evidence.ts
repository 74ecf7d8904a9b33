// The evidence of sets, their rates, and quoted passages.
import { type Database, runQuery } from "../../query/database";
import { buildEstimateQuery } from "../../query/estimates";
import { describeExclusions, formatInterval, formatKeysLabel } from "../../query/format-estimates";
import { INTERVAL_NAMES, formatMeasureLabel, formatValue, formatValueLabel } from "../../query/format-estimates";
import { createFieldDimension } from "../../query/groups";
import { queryQualifications, runQualifiedQuery } from "../../query/qualifications";
import { buildRowListQuery } from "../../query/row-list";
import { getScoreColumn } from "../../study/columns";
import type { Manifest } from "../../study/manifest";
import { describeQualification } from "../../study/qualification-text";
import { getStudyQualifications } from "../../study/qualifications";
import { findQuotes, formatTextSpan } from "../../study/quotes";
import { MISSING_TRANSCRIPT_MESSAGES, type StudyReader } from "../../study/reader";
import type { Message, Part } from "../../study/transcript";
import { formatCount, formatTrajectoryCount, truncateText } from "../../util/format";
import { computeShortId } from "../../util/hash";
import type { RouteParams } from "../../view-state/route";
import { readViewState } from "../../view-state/view-state";
import { describeCounts } from "../claims/claims";
import { formatBlockLink } from "./block-link";
import { MAX_CITED_TRAJECTORIES, describeSelection } from "./check-evidence";
import type { EvidenceContent } from "./report";
import { createSnapshotTable } from "./snapshot-table";

export interface StudyAccess {
  manifest: Manifest;
  database: Database;
  reader: StudyReader;
}

export async function createSetEvidence(
  { manifest, database, reader }: StudyAccess,
  params: RouteParams,
): Promise<EvidenceContent> {
  const { slice, order, focus, measures } = readViewState(manifest, params);
  const metric = (focus ?? measures[0])?.metric;
  const [rows, qualifications, table] = await Promise.all([
    runQuery(database, buildRowListQuery(slice, order)),
    queryQualifications(database, slice),
    reader.readTable(["id", "model", "scenario", "status", ...(metric ? [getScoreColumn(metric.name)] : [])]),
  ]);
  const ids = table.get("id") as string[];
  const citedRows = rows.slice(0, MAX_CITED_TRAJECTORIES);
  const listedRows = citedRows.map((row) => ({
    cells: [...table.values()].map((values) => formatValueLabel(values[row])),
    link: formatBlockLink("trajectory", {}, ids[row]),
  }));
  const columns = ["Trajectory", "Model", "Scenario", "Status", ...(metric ? [metric.label] : [])];
  const snapshot = {
    title: params.pick ? "A manual selection" : truncateText(params.q ?? "All trajectories", 200),
    summary: [`${formatCount(rows.length)} of the study's ${formatTrajectoryCount(manifest.trajectories)}.`],
    table: {
      ...createSnapshotTable(columns, listedRows),
      rowCount: rows.length,
      digest: computeShortId(rows.map((row) => ids[row]).sort()),
    },
    notes: describeSelection(params),
    qualifications: qualifications.map(describeQualification),
  };
  const trajectoryIds = citedRows.map((row) => ids[row]);
  return { source: { kind: "set" }, link: formatBlockLink("trajectories", params), snapshot, trajectoryIds };
}

/** The main metric, grouped as the overview groups it. Undefined for a study without a main metric. */
export async function createRatesEvidence(
  { manifest, database }: StudyAccess,
  params: RouteParams,
): Promise<EvidenceContent | undefined> {
  const { slice, focus, by, split } = readViewState(manifest, params);
  if (!focus) return undefined;
  const dimensions = [by, split].flatMap((name) => (name ? createFieldDimension(manifest, name) : []));
  const { value: cells, qualifications } = await runQualifiedQuery(
    database,
    buildEstimateQuery(slice, [focus], dimensions),
  );
  const isRate = focus.threshold !== null;
  const rows = cells.map((cell) => ({
    cells: [
      formatKeysLabel([...cell.by, ...cell.stratum]) || "All",
      ...(isRate ? [formatValue(cell.estimate, true)] : []),
      describeCounts(cell),
      formatInterval(cell.these, isRate),
      formatInterval(cell.like, isRate),
      describeExclusions(cell.exclusions),
    ],
  }));
  const intervalColumns = Object.values(INTERVAL_NAMES);
  const snapshot = {
    title: formatMeasureLabel(focus),
    summary: [],
    table: createSnapshotTable(
      ["Group", ...(isRate ? ["Rate", "k/n"] : ["Mean"]), ...intervalColumns, "Excluded"],
      rows,
    ),
    notes: describeSelection(params),
    qualifications: qualifications.map(describeQualification),
  };
  const link = formatBlockLink("overview", { ...params, metric: focus.metric.name });
  return { source: { kind: "rates" }, link, snapshot, trajectoryIds: [] };
}

/** Who wrote a passage decides what it shows, so a prefill must not pass for the target's own words. */
function describeAuthor({ role, prefill, subAgent, discarded }: Message, part: Part): string {
  if (part.type === "result") return part.name ? `Result of ${part.name}` : "Tool result";
  const partLabels: Partial<Record<Part["type"], string>> = { reasoning: "reasoning", call: "tool call" };
  const author = role !== "assistant" ? role : subAgent ? `sub-agent ${subAgent}` : "target";
  const remarks = [
    prefill && "prefilled by the auditor",
    discarded && "discarded",
    part.type === "reasoning" && part.kind === "summary" && "summarised by the provider",
  ].filter(Boolean);
  return `The ${author}'s ${partLabels[part.type] ?? "message"}${remarks.length > 0 ? ` (${remarks.join(", ")})` : ""}`;
}

/** Throws unless the transcript holds `text` verbatim. `messageNumber` is searched first. */
export async function createQuoteEvidence(
  { manifest, reader }: Omit<StudyAccess, "database">,
  id: string,
  text: string,
  messageNumber: number | null,
): Promise<EvidenceContent> {
  const [ids, models, scenarios] = await Promise.all(
    ["id", "model", "scenario"].map((name) => reader.readColumn(name)),
  );
  const row = ids.indexOf(id);
  if (row < 0) throw new Error(`The study has no trajectory "${id}".`);
  const missingReason = await reader.getMissingTranscriptReason(row);
  if (missingReason) throw new Error(`No transcript: ${MISSING_TRANSCRIPT_MESSAGES[missingReason]}.`);
  const { messages } = await reader.readTranscript(row);
  const [{ spans, exact }] = findQuotes(messages, [{ text, message: messageNumber }]);
  const [span] = spans;
  if (!exact || span.end - span.start !== text.length)
    throw new Error("The passage is not in the text of any message.");
  const message = messages[span.message - 1];
  const snapshot = {
    title: `${describeAuthor(message, message.parts[span.part])}, message ${span.message}`,
    summary: [],
    quote: text,
    notes: [`${[models[row], scenarios[row], `trajectory ${id}`].filter(Boolean).join(" · ")}.`],
    qualifications: getStudyQualifications(manifest).map(describeQualification),
  };
  const link = formatBlockLink("trajectory", { m: String(span.message), span: formatTextSpan(span) }, id);
  return { source: { kind: "quote" }, link, snapshot, trajectoryIds: [id] };
}
