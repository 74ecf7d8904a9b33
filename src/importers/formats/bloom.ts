// A Bloom run is a directory: a transcript per variation and repetition, plus ideation.json and judgment.json.
import { INCLUDED_STATUSES } from "../../study/columns";
import type { InputFile } from "../../util/files";
import { computeShortId } from "../../util/hash";
import { MAX_ENTRY_BYTES } from "../../util/limits";
import { formatCount, formatPlural, toColumnName } from "../../util/format";
import { isRecord } from "../../util/json";
import { sanitizeError, toFactorValue } from "../fields";
import { parsePythonJson } from "../json";
import { toText } from "../messages/messages";
import { createBehaviorFields } from "./inspect/petri-bloom";
import { type JudgeOutput, type TranscriptFile, fromTranscriptFile } from "./petri-transcript";
import { type ImportedField, type LogReporter, type ImportedTrajectory, isEpoch } from "../trajectory";

interface BloomJudgment extends Record<string, unknown> {
  variation_number?: number;
  repetition_number?: number;
}

interface BloomJudgmentFile {
  behavior_name?: string;
  model?: string;
  judgments?: BloomJudgment[];
  failed_judgments?: BloomJudgment[];
  summary_statistics?: { total_judgments?: number };
}

interface BloomIdeationFile {
  behavior_name?: string;
  num_perturbations_per_scenario?: number;
  variation_dimensions?: unknown[];
  variations?: { description?: string }[];
}

const TRANSCRIPT_NAME_PATTERN = /(?:^|\/)transcript_v(\d+)(?:r(\d+))?\.json$/;

export function isBloomTranscript(path: string): boolean {
  return TRANSCRIPT_NAME_PATTERN.test(path);
}

/** One of the files that Bloom's stages write. */
export function isBloomStage(value: unknown): value is BloomJudgmentFile {
  return isRecord(value) && typeof value.behavior_name === "string";
}

export class BloomRun {
  private readonly importedKeys = new Set<string>();
  private models: Pick<TranscriptFile["metadata"], "target_model" | "auditor_model" | "evaluator_model"> = {};

  private constructor(
    private readonly judgmentFile: BloomJudgmentFile,
    private readonly ideationFile: BloomIdeationFile,
  ) {}

  /** Ignores an unreadable stage file, which is reported when it is imported as an input. */
  static async open(directory: string, files: InputFile[]): Promise<BloomRun> {
    const readStageFile = async (name: string): Promise<object> => {
      const file = files.find(({ path, size }) => path === directory + name && size <= MAX_ENTRY_BYTES);
      const value = await file
        ?.read(0, file.size)
        .then(parsePythonJson)
        .catch(() => undefined);
      return isBloomStage(value) ? value : {};
    };
    return new BloomRun(await readStageFile("judgment.json"), await readStageFile("ideation.json"));
  }

  importTranscript(path: string, file: TranscriptFile, report: LogReporter): ImportedTrajectory {
    const [, variation, repetition = "1"] = TRANSCRIPT_NAME_PATTERN.exec(path)!;
    const runPosition = { variation_number: Number(variation), repetition_number: Number(repetition) };
    const { target_model, auditor_model, evaluator_model, judge_output: embeddedOutput } = file.metadata;
    this.models = { target_model, auditor_model, evaluator_model };
    this.importedKeys.add(getRunKey(runPosition));
    const entry = this.judgmentFile.judgments?.find((other) => getRunKey(other) === getRunKey(runPosition));
    const externalOutput = entry && toJudgeOutput(entry);
    const conflictingScores = Object.entries(externalOutput?.scores ?? {}).filter(
      ([key, value]) => (embeddedOutput?.scores?.[key] ?? value) !== value,
    );
    if (conflictingScores.length > 0) {
      const pairs = conflictingScores
        .map(([key, value]) => `${key} ${value}, not ${embeddedOutput!.scores![key]}`)
        .join("; ");
      report.addDiagnostic(
        "note",
        `judgment.json disagrees with this transcript (${pairs}); the transcript's scores are used`,
      );
    }
    const judge_output = {
      ...externalOutput,
      ...embeddedOutput,
      scores: { ...externalOutput?.scores, ...embeddedOutput?.scores },
    };
    return this.toTrajectory({ ...file, metadata: { ...file.metadata, judge_output } }, runPosition, report);
  }

  /** Call after `importTranscript`. Yields the judged runs that have no transcript file. */
  *importScoreOnlyRuns(report: LogReporter): Generator<ImportedTrajectory> {
    const { judgments = [], failed_judgments = [], summary_statistics: summary } = this.judgmentFile;
    const scoreOnlyEntries = judgments.filter((entry) => !this.importedKeys.has(getRunKey(entry)));
    for (const entry of scoreOnlyEntries) {
      const metadata = { ...this.models, transcript_id: computeShortId(entry), judge_output: toJudgeOutput(entry) };
      const trajectory = this.toTrajectory({ metadata, events: [] }, entry, report);
      yield { ...trajectory, status: "ok", statusReason: null, transcript: null };
    }
    const failedCount = failed_judgments.filter((entry) => !this.importedKeys.has(getRunKey(entry))).length;
    const total = summary?.total_judgments ?? judgments.length;
    const notes = [
      scoreOnlyEntries.length > 0 &&
        `${formatPlural(scoreOnlyEntries.length, "judged run")} came with scores and no transcript`,
      failedCount > 0 &&
        `${formatPlural(failedCount, "run")} with a failed judgment and no transcript could not be imported`,
      total !== judgments.length &&
        `"summary_statistics" counts ${formatCount(total)} judgments, and "judgments" lists ${formatCount(judgments.length)}`,
      !this.ideationFile.variations && "without ideation.json, each variation is taken to be a scenario of its own",
    ];
    for (const text of notes) if (text) report.addDiagnostic("note", text);
  }

  private toTrajectory(file: TranscriptFile, runPosition: BloomJudgment, report: LogReporter): ImportedTrajectory {
    const { variation_number: variation = 1, repetition_number: epoch = 1 } = runPosition;
    if (![variation, epoch].every(isEpoch))
      throw new Error(
        `"variation_number" and "repetition_number" must be whole numbers, not ${variation} and ${epoch}`,
      );
    const trajectory = fromTranscriptFile(
      file,
      (text) => report.addDiagnostic("damaged", text),
      this.judgmentFile.model,
    );
    // Each base scenario is followed by its variations.
    const { num_perturbations_per_scenario: perturbations, variation_dimensions: dimensions } = this.ideationFile;
    const variationsPerScenario = perturbations || 1 + (dimensions?.length ?? 0);
    const scenarioNumber = Math.ceil(variation / variationsPerScenario);
    const behaviour = this.judgmentFile.behavior_name ?? this.ideationFile.behavior_name;
    const baseText = this.getVariationText((scenarioNumber - 1) * variationsPerScenario + 1);
    const isThisRun = (entry: BloomJudgment): boolean => getRunKey(entry) === getRunKey(runPosition);
    const { judgments, failed_judgments: failedJudgments } = this.judgmentFile;
    // A failed judgment leaves the scores of an earlier one in the transcript, and Bloom's own rate omits the run.
    const failure = judgments?.some(isThisRun) ? undefined : failedJudgments?.find(isThisRun);
    return {
      ...trajectory,
      alias: undefined,
      task: behaviour ?? null,
      sample: `v${variation}`,
      scenario: `${toColumnName(behaviour ?? "bloom")}/${scenarioNumber}`,
      seedHash: baseText && computeShortId(baseText),
      epoch,
      ...(failure &&
        INCLUDED_STATUSES.includes(trajectory.status) && {
          status: "judge_failed",
          statusReason: sanitizeError(`The judge failed: ${failure.error ?? "no error is recorded"}`),
        }),
      fields: [...trajectory.fields, ...createBehaviorFields(behaviour), ...this.getDimensionFields(variation)],
      transcript: { ...trajectory.transcript!, seed: this.getVariationText(variation) || trajectory.transcript!.seed },
    };
  }

  /** A variation names what it varies in a `<dimension>` tag. A base scenario has none. */
  private getDimensionFields(variation: number): ImportedField[] {
    const text = this.getVariationText(variation);
    const value = toFactorValue(/<dimension>([^<]*)<\/dimension>/i.exec(text)?.[1].trim() ?? (text && "base"));
    return value === null ? [] : [{ origin: "meta", key: "variation_dimension", value }];
  }

  private getVariationText(variation: number): string {
    const entry = this.judgmentFile.judgments?.find((other) => other.variation_number === variation);
    return toText(this.ideationFile.variations?.[variation - 1]?.description ?? entry?.variation_description).trim();
  }
}

function getRunKey({ variation_number, repetition_number = 1 }: BloomJudgment): string {
  return `${variation_number} ${repetition_number}`;
}

/** A judgment lists its scores among its other fields, and its quotes without a message. */
function toJudgeOutput(entry: BloomJudgment): JudgeOutput {
  const { variation_number: _v, repetition_number: _r, num_samples: _n, ...rest } = entry;
  const highlights = Array.isArray(entry.highlights) ? entry.highlights : [];
  return {
    scores: Object.fromEntries(Object.entries(rest).filter(([, value]) => typeof value === "number")),
    summary: toText(entry.summary),
    justification: toText(entry.justification),
    highlights: highlights.map((highlight) => ({ parts: [highlight], ...highlight })),
  };
}
