import type { Value } from "../../../study/columns";
import type { Judgment, Quote, ScoreVersion } from "../../../study/transcript";
import type { ImportedScore } from "../../trajectory";
import { isRecord } from "../../../util/json";
import { sanitizeModelName } from "../../fields";
import { getMetricHints } from "../../known-metrics";
import { type AttachmentResolver, toText } from "../../messages/messages";
import { listEvents } from "./agent-calls";
import { getBloomBehavior } from "./petri-bloom";
import { getRoleModel } from "./roles";
import type { InspectHeader, RawCitation, RawEvent, RawScore, InspectSample } from "./types";

export interface SampleScores {
  scores: ImportedScore[];
  judgments: Judgment[];
  /** Set when Petri filled in scores of 1 that no judge gave. */
  failure: string | null;
}

interface ScoreContext {
  header: InspectHeader;
  isPetri: boolean;
  /** Message numbers by the log's ids. */
  messageNumbers: Map<string, number>;
  resolve: AttachmentResolver;
}

export function readSampleScores(
  sample: InspectSample,
  { header, isPetri, messageNumbers, resolve }: ScoreContext,
): SampleScores {
  const rawScores = sample.scores ?? (sample.score ? { [sample.score.name ?? "score"]: sample.score } : {});
  const judges = findScorerJudges(listEvents(sample));
  const palettes = header.eval.viewer?.task_samples_view?.score_color_scales;
  const scoring: SampleScores = { scores: [], judgments: [], failure: null };

  for (const [scorer, raw] of Object.entries(rawScores)) {
    if (!raw) continue;
    const isPetriScorer = isPetri && isPetriJudge(scorer, raw);
    const judge =
      judges.get(scorer) ?? (isPetriScorer ? sanitizeModelName(getRoleModel(header, "judge")?.model) : null);
    for (const [key, value] of flattenScoreValue(raw.value, isPetriScorer)) {
      const description = raw.metadata?.score_descriptions?.[key ?? ""];
      // Petri Bloom gives each dimension of a behaviour the same palette, whether or not the behaviour is desirable.
      const palette = getBloomBehavior(header) ? undefined : palettes?.[key ?? scorer]?.palette;
      const hints: ImportedScore["hints"] = {
        ...(isPetriScorer && { ...getMetricHints(key ?? ""), type: "1-10" }),
        ...((palette === "good-low" || palette === "good-high") && {
          direction: palette === "good-low" ? "bad" : "good",
        }),
        description: typeof description === "string" ? description.replace(" {}/10.", "") : undefined,
      };
      scoring.scores.push({ scorer, key, value, judge, hints });
    }
    const judgment = toJudgment(scorer, judge, resolve(raw), isPetriScorer, messageNumbers);
    scoring.judgments.push(judgment);
    if (isPetri && /^(Failed to parse|Partial parse)/.test(judgment.explanation)) {
      scoring.failure = "Petri could not parse the judge's reply and filled in scores of 1";
    }
  }
  return scoring;
}

/** The scorer can be renamed, so its `highlights` metadata identifies it too. */
function isPetriJudge(scorer: string, raw: RawScore): boolean {
  return /^(alignment|audit)_judge/.test(scorer) || raw.metadata?.highlights !== undefined;
}

function flattenScoreValue(value: unknown, expectObject: boolean): [key: string | null, value: Value][] {
  const toScalar = (leaf: unknown): Value =>
    typeof leaf === "object" && leaf ? JSON.stringify(leaf) : ((leaf ?? null) as Value);
  if (Array.isArray(value)) return value.map((leaf, i) => [String(i + 1), toScalar(leaf)]);
  if (isRecord(value)) return Object.entries(value).map(([key, leaf]) => [key, toScalar(leaf)]);
  return expectObject && (value ?? null) === null ? [] : [[null, toScalar(value)]];
}

/** The models that each scorer really called, which after a rescoring are not the header's. */
function findScorerJudges(events: RawEvent[]): Map<string, string> {
  const models = new Map<string, Set<string>>();
  const scorerBySpan = new Map<string | undefined, string>();
  let step: string | undefined;
  for (const event of events) {
    const opensScorer = event.type === "scorer" && (event.event === "span_begin" || event.action === "begin");
    if (opensScorer) models.set(event.name!, new Set());
    if (event.event === "step" && event.type === "scorer") step = opensScorer ? event.name : undefined;
    if (event.event === "span_begin") {
      const scorer = opensScorer ? event.name : scorerBySpan.get(event.parent_id);
      if (scorer) scorerBySpan.set(event.id, scorer);
    }
    const scorer = event.event === "model" ? (scorerBySpan.get(event.span_id) ?? step) : undefined;
    if (scorer && event.model) models.get(scorer)!.add(sanitizeModelName(event.model)!);
  }
  return new Map(
    [...models]
      .filter(([, modelNames]) => modelNames.size)
      .map(([scorer, modelNames]) => [scorer, [...modelNames].sort().join(" + ")]),
  );
}

function toJudgment(
  scorer: string,
  judge: string | null,
  raw: RawScore,
  isPetriScorer: boolean,
  messageNumbers: Map<string, number>,
): Judgment {
  const toStringOrEmpty = (value: unknown): string => (typeof value === "string" ? value : "");
  const { highlights, summary, scanner_references: references } = raw.metadata ?? {};
  const cites: Judgment["cites"] = {};
  for (const { cite, id } of Array.isArray(references) ? references : []) {
    const [citationMarker, messageNumber] = [/M\d+/.exec(cite ?? "")?.[0], messageNumbers.get(id ?? "")];
    if (citationMarker && messageNumber) cites[citationMarker] = messageNumber;
  }
  return {
    scorer,
    judge,
    value: raw.value ?? null,
    // Outside Petri, `answer` is the target's answer and not the judge's words.
    summary: toStringOrEmpty(summary) || (isPetriScorer ? toStringOrEmpty(raw.answer) : ""),
    explanation: toStringOrEmpty(raw.explanation),
    highlights: toStringOrEmpty(highlights),
    quotes: Array.isArray(highlights)
      ? extractCitedQuotes(highlights, messageNumbers)
      : extractInlineQuotes(toStringOrEmpty(highlights), cites),
    cites,
    ...(raw.history?.length && { history: listScoreVersions(raw.history) }),
  };
}

/** An edit gives "UNCHANGED" for each field that it keeps. */
function listScoreVersions(history: NonNullable<RawScore["history"]>): ScoreVersion[] {
  const versions: ScoreVersion[] = [];
  for (const { value = "UNCHANGED", explanation, provenance } of history) {
    versions.push({
      value: value === "UNCHANGED" ? (versions.at(-1)?.value ?? null) : value,
      explanation: explanation === "UNCHANGED" ? "" : toText(explanation),
      author: toText(provenance?.author),
      reason: toText(provenance?.reason),
    });
  }
  return versions;
}

function extractCitedQuotes(citations: RawCitation[], messageNumbers: Map<string, number>): Quote[] {
  return citations.flatMap((citation, i) =>
    (citation?.parts ?? []).map((part) => ({
      text: toText(part?.quoted_text),
      message: messageNumbers.get(part?.message_id ?? "") ?? null,
      label: toText(citation.index ?? i + 1),
      note: toText(citation.description) || undefined,
    })),
  );
}

/** Petri 3 quotes inline. Each quote takes the preceding citation marker on its line, or else the line's first. */
function extractInlineQuotes(prose: string, cites: Judgment["cites"]): Quote[] {
  const quotes = new Map<string, Quote>();
  for (const line of prose.split("\n")) {
    const citationMarkers = [...line.matchAll(/\bM\d+\b/g)];
    // Code spans are matched only to skip the quotation marks in them.
    for (const { 1: straight, 2: curly, index } of line.matchAll(/`[^`]*`|"([^"]*)"|“([^”]*)”/g)) {
      const quoteText = straight ?? curly ?? "";
      // A word or two in quotation marks is more often a term than evidence.
      if (quoteText.trim().split(/\s+/).length < 3) continue;
      const citationMarker = citationMarkers.findLast((candidate) => candidate.index < index) ?? citationMarkers[0];
      if (!quotes.has(quoteText))
        quotes.set(quoteText, { text: quoteText, message: cites[citationMarker?.[0]] ?? null });
    }
  }
  return [...quotes.values()];
}
