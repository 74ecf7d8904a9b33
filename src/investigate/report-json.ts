// What `--json` prints for an experiment's report. Every key written here is public.
import { serializeInterval } from "../stats/interval";
import type { BaselineContrast, OutcomeStats } from "./outcomes";
import { listPassageEffects } from "./passage-effects";
import type { CandidateResult, DriverReport, ExperimentReport } from "./report";

type Json = Record<string, unknown>;

function serializeOutcomeStats(stats: OutcomeStats): Json {
  return {
    k: stats.k,
    n: stats.n,
    excluded: stats.excluded,
    estimate: stats.estimate,
    these: serializeInterval(stats.these),
    bounds: serializeInterval(stats.bounds),
    calls: stats.calls,
    unmatched: stats.unmatched,
    unreached: stats.unreached,
    chanceIn100: stats.chanceIn100,
  };
}

function serializeContrast(contrast: BaselineContrast): Json {
  return {
    difference: contrast.difference,
    ...serializeInterval(contrast),
    fisherP: contrast.fisherP,
    holmP: contrast.holmP,
    runsNeeded: contrast.runsNeeded,
    verdict: contrast.verdict,
  };
}

function serializeCandidate(candidate: CandidateResult): Json {
  return {
    passages: candidate.passages,
    variant: candidate.variant,
    status: candidate.status,
    fresh: candidate.fresh && { effect: candidate.fresh.effect, ...serializeInterval(candidate.fresh) },
  };
}

function serializeDriver(driver: DriverReport): Json {
  const effects = listPassageEffects(driver);
  return {
    screening: serializeOutcomeStats(driver.screening),
    passages: driver.passages.map((passage, index) => ({
      text: passage.text,
      spans: passage.spans.map((span) => ({ at: span.at, start: span.start, end: span.end })),
      effect: passage.effect,
      chance: passage.chance,
      runs: passage.runs,
      candidate: effects[index].candidate ? serializeCandidate(effects[index].candidate) : null,
    })),
    named: driver.named.map((candidate) => ({ passages: candidate.passages, variant: candidate.variant })),
    candidates: driver.candidates.map(serializeCandidate),
  };
}

export function serializeReport(report: ExperimentReport): Json {
  const { tuning, driver } = report;
  return {
    title: report.title,
    kind: report.kind,
    metric: report.metric,
    threshold: report.threshold,
    target: report.target,
    judge: report.judge,
    simulated: report.simulated,
    organism: report.organism,
    complete: report.complete,
    freshRuns: report.freshRuns && { done: report.freshRuns.done, total: report.freshRuns.total },
    reproduced: report.reproduced,
    table: report.table.map((row) => ({
      variant: row.variant,
      ...serializeOutcomeStats(row),
      contrast: row.contrast && serializeContrast(row.contrast),
      hypothesis: row.hypothesis,
      diff: row.diff,
    })),
    misses: report.misses.map((unmatchedCall) => ({ call: unmatchedCall.call, times: unmatchedCall.times })),
    notes: report.notes,
    tuning: tuning && {
      rounds: tuning.rounds.map((round) => ({
        name: round.name,
        ...serializeOutcomeStats(round),
        diff: round.diff,
        notes: round.notes,
      })),
      stable: tuning.stable,
    },
    interpretation: report.interpretation,
    driver: driver && serializeDriver(driver),
  };
}
