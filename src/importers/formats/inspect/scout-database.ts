// An Inspect Scout transcript database: Parquet files with a row for each transcript, whose content is JSON text.
import { getErrorMessage } from "../../../util/errors";
import { formatPlural } from "../../../util/format";
import { isRecord } from "../../../util/json";
import { isErrorValue, normalizeColumnName, parseMetricName } from "../../column-aliases";
import { parsePythonJson } from "../../json";
import { toText } from "../../messages/messages";
import { type ParquetFile, iterateParquetRows } from "../../tables/parquet-file";
import { isScoutScan } from "../../tables/scout";
import { type ImportedTrajectory, type LogReporter, isEpoch } from "../../trajectory";
import { convertInspectSample } from "./sample";
import type { InspectHeader, InspectSample, JsonObject, RawScore } from "./types";

const MAX_REPORTED_ERRORS = 5;

/** Scout's own columns. Any other column is the author's metadata or score. */
const STANDARD_COLUMNS = new Set(
  `transcript_id source_type source_id source_uri date task_set task_id task_repeat agent agent_args model model_options
  score score_explanation success message_count total_time total_tokens error limit trust_content messages_from messages
  events timelines events_data filename metadata`.split(/\s+/),
);
/** The columns that Scout adds for a transcript from an Inspect log. Older releases have only these names. */
const EVAL_LOG_COLUMNS = new Set(
  `id epoch sample_id eval_id eval_created eval_metadata eval_status eval_tags generate_config input log model_roles
  sample_metadata scores solver solver_args target task_args task_name working_time`.split(/\s+/),
);

export function isScoutDatabase(columnNames: string[]): boolean {
  const hasContent = columnNames.includes("messages") || columnNames.includes("events");
  return columnNames.includes("transcript_id") && hasContent && !isScoutScan(columnNames);
}

/** An invalid row becomes a notice, and the rest of the file is still read. */
export async function* readScoutDatabase(
  parquet: ParquetFile,
  report: LogReporter,
  onProgress: (fraction: number) => void,
): AsyncGenerator<ImportedTrajectory> {
  let [rowNumber, errorCount] = [0, 0];
  for await (const row of iterateParquetRows(parquet)) {
    onProgress(rowNumber++ / parquet.rowCount);
    report.setFormat("Inspect Scout database", row.date ?? row.eval_created);
    const warn = (text: string): void => {
      if (++errorCount <= MAX_REPORTED_ERRORS) report.addDiagnostic("damaged", `row ${rowNumber}: ${text}`);
    };
    let trajectory: ImportedTrajectory | undefined;
    try {
      trajectory = convertRow(row, warn);
    } catch (error) {
      warn(getErrorMessage(error));
    }
    if (trajectory) yield trajectory;
  }
  if (errorCount > MAX_REPORTED_ERRORS)
    report.addDiagnostic("damaged", `${formatPlural(errorCount - MAX_REPORTED_ERRORS, "more row")} cannot be read`);
}

function convertRow(row: JsonObject, warn: (text: string) => void): ImportedTrajectory {
  const getText = (...names: string[]): string | undefined => names.map((name) => toText(row[name])).find(Boolean);
  const getJson = <T>(name: string): T | undefined => parseJsonColumn(row, name) as T | undefined;
  const transcriptId = getText("transcript_id");
  if (!transcriptId) throw new Error('"transcript_id" is empty');
  const isFromLog = row.source_type === "eval_log" || Boolean(row.eval_id);
  const extraEntries = Object.entries(row).filter(
    ([name]) => !STANDARD_COLUMNS.has(name) && !(isFromLog && EVAL_LOG_COLUMNS.has(name)) && name !== "scores",
  );
  const isScore = ([name]: [string, unknown]): boolean => parseMetricName(normalizeColumnName(name)) !== undefined;
  const [task, sampleId] = [getText("task_set", "task_name"), getText("task_id", "id")];
  const epoch = Number(row.task_repeat ?? row.epoch ?? NaN);

  const header: InspectHeader = {
    plan: {
      config: getJson("model_options") ?? getJson("generate_config"),
      steps: [{ params: getJson("agent_args") }],
    },
    eval: {
      task,
      // Scout does not record which runs are retries of others.
      task_id: transcriptId,
      model: getText("model"),
      model_roles: getJson("model_roles"),
      task_args: getJson("task_args"),
      metadata: { agent: getText("agent", "solver"), ...getJson<JsonObject>("eval_metadata") },
    },
  };
  const sample: InspectSample = {
    id: sampleId ?? transcriptId,
    epoch: isEpoch(epoch) ? epoch : 1,
    uuid: transcriptId,
    // Scout prints a log's input as a conversation.
    input: isFromLog ? getText("input")?.replace(/^user:\n([^]*)\n$/, "$1") : undefined,
    messages: getJson("messages"),
    events: getJson("events"),
    events_data: getJson("events_data"),
    timelines: getJson("timelines"),
    scores: readScores(row, extraEntries.filter(isScore)),
    metadata: {
      ...Object.fromEntries(extraEntries.filter((entry) => !isScore(entry))),
      ...getJson<JsonObject>("metadata"),
      ...getJson<JsonObject>("sample_metadata"),
    },
    error: isErrorValue(row.error) ? { message: toText(row.error) } : null,
    limit: getText("limit") ? { type: getText("limit") } : null,
  };
  const trajectory = convertInspectSample(header, sample, warn);
  return {
    ...trajectory,
    task: task ?? null,
    epoch: isEpoch(epoch) ? epoch : null,
    ...(!sampleId && { sample: null, scenario: null }),
    ...(!sample.messages && !sample.events && trajectory.status === "no_reply" && { status: "ok", transcript: null }),
  };
}

/** `scores` is complete. `score` repeats the first of the named scores, and `success` is a reduction of `score`. */
function readScores(row: JsonObject, scoreEntries: [string, unknown][]): Record<string, RawScore> {
  const toScore = (value: unknown): RawScore => (isRecord(value) && "value" in value ? value : { value });
  const logScores = parseJsonColumn(row, "scores");
  const scores = new Map(Object.entries(isRecord(logScores) ? logScores : {}));
  for (const [name, value] of scoreEntries) {
    const scorer = parseMetricName(normalizeColumnName(name))!;
    const isListed = scores.has(scorer) || scores.has(name.replace(/^score_/, ""));
    if (!isListed && value !== null) scores.set(scorer, parseScoreCell(value));
  }
  const score = parseScoreCell(row.score);
  if (score !== null && !(scores.size > 0 && (row.source_type === "eval_log" || row.eval_id)))
    scores.set("score", { value: score, explanation: row.score_explanation });
  else if (score === null && typeof row.success === "boolean") scores.set("success", row.success);
  return Object.fromEntries([...scores].map(([scorer, value]) => [scorer, toScore(value)]));
}

/** Scout stores a text score such as "C" without JSON's quotation marks. */
function parseScoreCell(cell: unknown): unknown {
  if (typeof cell !== "string") return cell ?? null;
  try {
    return parsePythonJson(new TextEncoder().encode(cell));
  } catch {
    return cell || null;
  }
}

function parseJsonColumn(row: JsonObject, name: string): unknown {
  const cell = row[name];
  if (typeof cell !== "string") return cell ?? undefined;
  try {
    return (cell && parsePythonJson(new TextEncoder().encode(cell))) || undefined;
  } catch (cause) {
    throw new Error(`"${name}" is not valid JSON: ${getErrorMessage(cause)}`, { cause });
  }
}
