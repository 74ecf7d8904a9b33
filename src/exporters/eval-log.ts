import { ZipWriter } from "@zip.js/zip.js/lib/zip-core-native.js";
import { isSimulatedStudy, getJudgeColumn, getScoreColumn } from "../study/columns";
import type { Manifest } from "../study/manifest";
import { type Qualification, serializeQualifications } from "../study/qualification-schema";
import type { Study } from "../study/study";
import type { Judgment } from "../study/transcript";
import { toColumnName } from "../util/format";
import type { SegmentDeflater } from "./deflate";
import { toInspectMessage } from "./messages";
import { type ExportedTrajectory, toExportRecord } from "./export-record";
import { addTextEntry } from "./zip-entry";

/** One Inspect log, with a sample for each trajectory and a scorer for each metric. */
export async function writeEvalLog(
  { manifest, hash }: Study,
  trajectories: AsyncIterable<ExportedTrajectory>,
  qualifications: Qualification[],
  output: WritableStream,
  deflate: SegmentDeflater,
): Promise<void> {
  // Deflate, since every release of Inspect reads it.
  const zip = new ZipWriter(output, { useWebWorkers: false });
  const addJsonEntry = (path: string, value: unknown): Promise<void> =>
    addTextEntry(zip, path, [JSON.stringify(value)], deflate);
  const summaries: Record<string, unknown>[] = [];
  const models = new Set<unknown>();
  let pendingEntry: Promise<void> | undefined;
  for await (const exported of trajectories) {
    const { row, transcript } = exported;
    const { messages, ...gramscope } = toExportRecord(manifest, exported, toInspectMessage, qualifications);
    const scores = manifest.metrics.flatMap(({ name }) => {
      const [value, judge] = [row[getScoreColumn(name)], row[getJudgeColumn(manifest, name)]];
      const explanation = transcript?.judgments.find((judgment) => isJudgmentForMetric(judgment, name))?.explanation;
      return value === null ? [] : [[name, { value, explanation, metadata: { judge } }] as const];
    });
    const error =
      row.status === "error" || row.status === "blocked" ? String(row.status_reason ?? row.status) : undefined;
    // Inspect expects every sample id in every epoch, so each trajectory is a sample with one epoch.
    // The trajectory's own epoch is in the metadata.
    const commonFields = {
      id: row.id,
      uuid: row.id,
      epoch: 1,
      target: "",
      metadata: getFactorValues(manifest, row),
    };
    const input = transcript?.seed ?? "";
    const sample = {
      ...commonFields,
      input,
      scores: Object.fromEntries(scores),
      error: error && { message: error, traceback: "", traceback_ansi: "" },
      store: { gramscope },
    };
    const segments = serializeSample(sample, String(row.model ?? "none/none"), messages as { role: string }[]);
    const path = `samples/${commonFields.id}_epoch_${commonFields.epoch}.json`;
    const nextEntry = addTextEntry(zip, path, segments, deflate, pendingEntry);
    // Compression overlaps with reading the next transcript. A failure is thrown when the entry is awaited.
    nextEntry.catch(() => {});
    await pendingEntry;
    pendingEntry = nextEntry;
    const values = Object.fromEntries(scores.map(([name, { value }]) => [name, { value }]));
    summaries.push({ ...commonFields, input: input.slice(0, 1000), scores: values, error, completed: true });
    models.add(row.model);
  }

  await pendingEntry;

  // Without it, Inspect's data frames have no rows.
  await addJsonEntry("summaries.json", summaries);
  const created = new Date().toISOString();
  await addJsonEntry("header.json", {
    version: 2,
    status: "success",
    eval: {
      created,
      task: toColumnName(manifest.title),
      model: (models.size === 1 && [...models][0]) || "none/none",
      // `read_eval_log_samples` looks up each of `sample_ids` in each of `epochs`.
      dataset: { samples: summaries.length, sample_ids: summaries.map(({ id }) => id) },
      config: { epochs: 1 },
      metadata: {
        title: manifest.title,
        study: hash,
        simulated: isSimulatedStudy(manifest),
        qualifications: serializeQualifications(qualifications),
      },
    },
    results: { total_samples: summaries.length, completed_samples: summaries.length },
    stats: { started_at: created, completed_at: created },
  });
  await zip.close();
}

/**
 * The JSON of `sample` with its `messages` and `events`. `messages_df` reads messages only from model events, so one
 * event holds the whole conversation too. The messages that both have are one repeated segment.
 */
function serializeSample(sample: object, model: string, messages: { role: string }[]): string[] {
  if (messages.length === 0) return [JSON.stringify({ ...sample, messages, events: [] })];
  const reply = messages.at(-1)!.role === "assistant" ? messages.at(-1) : undefined;
  const inputJson = JSON.stringify(reply ? messages.slice(0, -1) : messages).slice(1, -1);
  const replyJson = reply ? `${inputJson && ","}${JSON.stringify(reply)}` : "";
  const output = { model, choices: reply ? [{ message: reply }] : [] };
  const event = { event: "model", model, tools: [], tool_choice: "auto", config: {}, output };
  const openObject = (value: object): string => JSON.stringify(value).slice(0, -1);
  return [
    `${openObject(sample)},"messages":[`,
    inputJson,
    `${replyJson}],"events":[${openObject(event)},"input":[`,
    inputJson,
    "]}]}",
  ];
}

function getFactorValues({ factors }: Manifest, row: ExportedTrajectory["row"]): ExportedTrajectory["row"] {
  return Object.fromEntries(factors.flatMap(({ name }) => ((row[name] ?? null) === null ? [] : [[name, row[name]]])));
}

function isJudgmentForMetric({ scorer, value }: Judgment, metric: string): boolean {
  const keys = typeof value === "object" && value ? Object.keys(value) : [];
  return [scorer, ...keys, ...keys.map((key) => `${scorer}_${key}`)].some((name) => toColumnName(name) === metric);
}
