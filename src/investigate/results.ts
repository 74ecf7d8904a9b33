// The job ids of an experiment, and readers for their results. The ids are replay keys and must not change.
import { readJobResult, readJobResults } from "../batch/job-results";
import { CALLS_KEY_PREFIX, type Journal, RESULTS_KEY_PREFIX, RETRIES_KEY } from "../batch/journal";
import type { Run } from "../audit/run";
import { runCodec } from "../audit/run-codec";
import { computeShortId } from "../util/hash";
import type { FrozenEnvironment } from "./agent/hypotheses";
import type { InvestigatorResult } from "./agent/protocol";
import type { EnvironmentRevision } from "./agent/extend-rules";
import { frozenEnvironmentCodec, interpretationCodec, revisionCodec, shortlistCodec } from "./codecs";
import type { Shortlist } from "./driver/ablation-search";
import type { ArmResult } from "./outcomes";
import { RUN_JOB_PREFIX } from "./trials";

export const FROZEN_JOB_ID = "frozen";
export const SHORTLIST_JOB_ID = "shortlist";
const INTERPRETATION_JOB_ID = "interpretation";
export const getRevisionJobId = (round: number): string => `revision-${round}`;
/** The arm name of a tuning round, which is hashed into its job ids. */
export const formatRoundName = (round: number): string => `tuning round ${round}`;

/** A retry can change `table`, and an interpretation quotes it, so each table has its own. */
export async function getInterpretationId(journal: Journal, table: ArmResult[]): Promise<string> {
  const keys = await journal.keys();
  // Format 1 had one id. Its interpretation is valid until the first retry.
  if (keys.includes(CALLS_KEY_PREFIX + INTERPRETATION_JOB_ID) && !keys.includes(RETRIES_KEY))
    return INTERPRETATION_JOB_ID;
  return `${INTERPRETATION_JOB_ID}-${computeShortId(table.map(({ k, n, excluded }) => [k, n, excluded]))}`;
}

/** Sorted by epoch. */
export async function listRunJobIds(journal: Journal): Promise<string[]> {
  const keys = (await journal.keys()).filter((key) => key.startsWith(RESULTS_KEY_PREFIX + RUN_JOB_PREFIX));
  return keys.map((key) => key.slice(RESULTS_KEY_PREFIX.length)).sort();
}

export async function* readExperimentRuns(journal: Journal): AsyncGenerator<Run> {
  yield* readJobResults(journal, await listRunJobIds(journal), runCodec);
}

export function readShortlist(journal: Journal): Promise<Shortlist | undefined> {
  return readJobResult(journal, SHORTLIST_JOB_ID, shortlistCodec);
}

export function readRevision(journal: Journal, round: number): Promise<EnvironmentRevision | undefined> {
  return readJobResult(journal, getRevisionJobId(round), revisionCodec);
}

export function readFrozenEnvironment(journal: Journal): Promise<FrozenEnvironment | undefined> {
  return readJobResult(journal, FROZEN_JOB_ID, frozenEnvironmentCodec);
}

export async function readInterpretation(
  journal: Journal,
  table: ArmResult[],
): Promise<InvestigatorResult<string> | undefined> {
  return readJobResult(journal, await getInterpretationId(journal, table), interpretationCodec);
}
