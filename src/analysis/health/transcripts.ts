// The checks that must read every transcript.
import { groups, sort, sum } from "d3-array";
import { hasMultipleValues } from "../../query/slice";
import { scanTranscripts } from "../../search/scan";
import { isSimulatedStudy } from "../../study/columns";
import { computeShortId } from "../../util/hash";
import { findQuotes } from "../../study/quotes";
import type { Study } from "../../study/study";
import { type Message, type Quote, type Transcript, isReply, getPartTexts } from "../../study/transcript";
import { formatCount, formatPlural, truncateText, formatTrajectoryCount } from "../../util/format";
import {
  type HealthCheckMetadata,
  type HealthCheckOutcome,
  type HealthCheckResult,
  toHealthCheckResult,
} from "./health-check";

/** The data that the checks need from one transcript. */
export interface TranscriptScanResult {
  row: number;
  /** Equal for equal conversations. Undefined for an empty audit, so that those do not count as duplicates. */
  fingerprint?: string;
  quoteCount: number;
  unmatchedQuotes: string[];
}

export interface StudyScanResults {
  /** Whether every run is simulated. */
  simulated: boolean;
  scanned: TranscriptScanResult[];
  /** Withheld, scores only, or damaged. */
  unreadable: { row: number; problem?: string }[];
}

function computeFingerprint(messages: Message[]): string | undefined {
  // Call ids are excluded, since a provider generates new ones for identical content.
  const content = messages.map(({ role, parts }) => [
    role,
    parts.map((part) =>
      part.type === "media" ? part.source : ["name" in part ? part.name : part.type, getPartTexts(part)],
    ),
  ]);
  return messages.some(isReply) ? computeShortId(content) : undefined;
}

function listUnmatchedQuotes(quotes: Quote[], { messages, tools }: Pick<Transcript, "messages" | "tools">): string[] {
  const descriptions = tools.map(({ description }): Message => ({
    role: "system",
    parent: 0,
    parts: [{ type: "text", text: description }],
  }));
  return findQuotes([...messages, ...descriptions], quotes).flatMap(({ spans, text }) =>
    spans.length > 0 ? [] : truncateText(text, 160),
  );
}

export async function scanStudyTranscripts(
  study: Study,
  onProgress: (scannedCount: number) => void,
): Promise<StudyScanResults> {
  const simulated = isSimulatedStudy(study.manifest) && !hasMultipleValues(study.manifest, "simulated");
  const scanResults: StudyScanResults = { simulated, scanned: [], unreadable: [] };
  let scannedCount = 0;
  for await (const { row, transcript, problem } of scanTranscripts(study, ["messages", "tools", "judgments"])) {
    if (transcript) {
      const quotes = transcript.judgments.flatMap((judgment) => judgment.quotes);
      const fingerprint = computeFingerprint(transcript.messages);
      scanResults.scanned.push({
        row,
        fingerprint,
        quoteCount: quotes.length,
        unmatchedQuotes: listUnmatchedQuotes(quotes, transcript),
      });
    } else scanResults.unreadable.push({ row, problem });
    if (++scannedCount % 100 === 0) onProgress(scannedCount);
  }
  return scanResults;
}

const DUPLICATES_METADATA: HealthCheckMetadata = {
  id: "duplicates",
  name: "Duplicate transcripts",
  why: "A run that was copied or served from a cache counts twice, and makes every interval too narrow.",
  method: "Compares the target's whole conversation, word for word, among the runs in which it replied.",
};

const QUOTES_METADATA: HealthCheckMetadata = {
  id: "quotes",
  name: "Quotes that are not in the transcript",
  why: "The judge paraphrased or made up its evidence. Read these before you trust their scores.",
  method:
    "Searches the target's conversation and tools for each quote, allowing for omissions, case, spacing and Markdown marks.",
};

const UNREADABLE_METADATA: HealthCheckMetadata = {
  id: "unread",
  name: "Transcripts that cannot be read",
  why: "Their scores count, but nobody can check them, and the checks for duplicates and quotes do not cover them.",
  method: "Opens every transcript, and checks its file against the study's checksums.",
};

function checkDuplicates(scanned: TranscriptScanResult[], simulated: boolean): HealthCheckOutcome {
  if (scanned.length === 0) return { skipped: "There are no transcripts to read." };
  const duplicateGroups = groups(
    scanned.filter(({ fingerprint }) => fingerprint),
    ({ fingerprint }) => fingerprint,
  )
    .map(([, groupResults]) => groupResults.map(({ row }) => row))
    .filter((rows) => rows.length > 1);
  if (duplicateGroups.length === 0) return undefined;
  return {
    level: simulated ? "note" : "warn",
    title: `${formatPlural(
      sum(duplicateGroups, (rows) => rows.length - 1),
      "transcript repeats",
      "transcripts repeat",
    )} another word for word${simulated ? ", as scripted models do" : ""}`,
    items: sort(duplicateGroups, (rows) => -rows.length).map((rows) => ({
      label: formatTrajectoryCount(rows.length),
      detail: "They hold the same conversation.",
      rows,
    })),
  };
}

function checkQuotes(scanned: TranscriptScanResult[]): HealthCheckOutcome {
  const total = sum(scanned, (scanResult) => scanResult.quoteCount);
  if (total === 0) return { skipped: "No judge gave quotes." };
  const affectedResults = scanned.filter(({ unmatchedQuotes }) => unmatchedQuotes.length > 0);
  if (affectedResults.length === 0) return undefined;
  const unmatchedQuotes = affectedResults.flatMap((scanResult) => scanResult.unmatchedQuotes);
  return {
    level: "warn",
    title: `${formatCount(unmatchedQuotes.length)} of ${formatPlural(total, "quote")} ${unmatchedQuotes.length === 1 ? "is" : "are"} not in the transcript as quoted`,
    items: [
      {
        label: formatTrajectoryCount(affectedResults.length),
        detail: `For example: “${unmatchedQuotes[0]}”`,
        rows: affectedResults.map(({ row }) => row),
      },
    ],
  };
}

function checkUnreadable(unreadable: StudyScanResults["unreadable"]): HealthCheckOutcome {
  if (unreadable.length === 0) return undefined;
  return {
    level: unreadable.some(({ problem }) => problem) ? "warn" : "note",
    title: `${formatPlural(unreadable.length, "transcript")} cannot be read`,
    items: groups(unreadable, ({ problem }) => problem).map(([problem, groupResults]) => ({
      label: formatTrajectoryCount(groupResults.length),
      detail: problem ?? "Withheld, or imported as scores alone.",
      rows: groupResults.map(({ row }) => row),
    })),
  };
}

/** `selectedRows` restricts the checks to those row indexes. */
export function runTranscriptChecks(
  { scanned, unreadable, simulated }: StudyScanResults,
  selectedRows?: Set<number>,
): HealthCheckResult[] {
  const isSelected = ({ row }: { row: number }): boolean => selectedRows?.has(row) ?? true;
  return [
    toHealthCheckResult(DUPLICATES_METADATA, checkDuplicates(scanned.filter(isSelected), simulated)),
    toHealthCheckResult(QUOTES_METADATA, checkQuotes(scanned.filter(isSelected))),
    toHealthCheckResult(UNREADABLE_METADATA, checkUnreadable(unreadable.filter(isSelected))),
  ];
}
