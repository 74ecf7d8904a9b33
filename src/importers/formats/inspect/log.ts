import { getErrorMessage } from "../../../util/errors";
import type { Bytes, InputFile } from "../../../util/files";
import type { ZipMember } from "../../../util/zip";
import { compareText, formatCount, formatPlural } from "../../../util/format";
import { type LogReporter, UnsupportedFormatError, type ImportedTrajectory } from "../../trajectory";
import { fromConversation } from "../conversation";
import { EXPORT_FORMAT } from "../exported-fields";
import { isRecord } from "../../../util/json";
import { sanitizeError } from "../../fields";
import { parsePythonJson, splitJson } from "../../json";
import type { ImportPool } from "../../parallel/pool";
import { applyConvertedItem, readAhead } from "../../parallel/read-ahead";
import { parseSample } from "./large-sample";
import { listReducers } from "./run-records";
import { detectLogFormat, convertInspectSample } from "./sample";
import type { InspectHeader, InspectSample } from "./types";

const HEADER_PATHS = ["header.json", "_journal/start.json"];
const HEADER_KEYS = ["eval", "plan", "status", "error", "results"];

export function isEvalArchive(members: InputFile[]): boolean {
  return members.some((member) => HEADER_PATHS.includes(member.path));
}

/** Reads the members of a `.eval` file, one sample at a time. */
export async function* readEvalLog(
  members: ZipMember[],
  report: LogReporter,
  onProgress: (fraction: number) => void,
  pool?: ImportPool,
): AsyncGenerator<ImportedTrajectory> {
  const headerFile = HEADER_PATHS.map((path) => members.find((member) => member.path === path)).find(Boolean)!;
  const header = parsePythonJson(await headerFile.read(0, headerFile.size));
  if (!isHeader(header)) throw new UnsupportedFormatError(`${headerFile.path} is not an Inspect header`);

  const samples = members.filter((member) => /^samples\/.*_epoch_\d+\.json$/s.test(member.path));
  const chunked = members.filter((member) => /^samples\/.*_epoch_\d+\/sample\.json$/s.test(member.path));
  if (chunked.length > 0) {
    report.addDiagnostic(
      "damaged",
      `${formatPlural(chunked.length, "sample")} in Inspect's experimental chunked layout cannot be read`,
    );
  }
  samples.sort((a, b) => compareText(a.path, b.path));
  const entries = readAhead(samples, pool, {
    getSize: ({ size }) => size,
    canConvert: ({ shadowed }) => !shadowed,
    convert: async (api, batch) => {
      const compressedEntries = await Promise.all(batch.map((member) => member.readCompressed()));
      // A message would include the whole buffer of a view.
      return api.convertSamples(
        header,
        compressedEntries.map(({ entry, bytes }) => ({ entry, bytes: bytes.slice() })),
      );
    },
  });
  let doneCount = 0;
  for await (const { item: member, converted } of entries) {
    if (converted) yield* applyConvertedItem(converted, report);
    for (const version of converted ? [] : await listDistinctSamples(member)) {
      const trajectory = await readSample(header, () => parseSample(version), member.path, report);
      if (trajectory) yield trajectory;
    }
    onProgress(doneCount++ / samples.length);
  }
  reportLogStatus(header, samples.length + chunked.length, report);
}

/** A member that is written again supersedes the earlier one, but the sample ids 1 and "1" also share a name. */
async function listDistinctSamples(member: ZipMember): Promise<InputFile[]> {
  if (!member.shadowed) return [member];
  const membersById = new Map<unknown, InputFile>();
  for (let version: ZipMember | undefined = member; version; version = version.shadowed) {
    const sample = (await parseSample(version).catch(() => undefined)) as InspectSample | undefined;
    if ((sample || version === member) && !membersById.has(sample?.id)) membersById.set(sample?.id, version);
  }
  return [...membersById.values()].reverse();
}

/** Reads a `.json` log, one sample at a time. */
export async function* readJsonLog(
  file: InputFile,
  report: LogReporter,
  onProgress: (fraction: number) => void,
  pool?: ImportPool,
): AsyncGenerator<ImportedTrajectory> {
  let header: Record<string, unknown> = {};
  async function* iterateSamples(): AsyncGenerator<{ header: InspectHeader; bytes: Bytes }> {
    // Buffers the samples of a file that has them before its header.
    const pendingSamples: Bytes[] = [];
    let bytesRead = 0;
    for await (const [key, bytes] of splitJson(file, "samples")) {
      if (key === "samples" && bytes.includes(0x7b)) pendingSamples.push(bytes);
      // Copied, so that a sample that is converted later has the header as it was at the sample's position.
      else if (HEADER_KEYS.includes(key)) header = { ...header, [key]: parsePythonJson(bytes) };
      onProgress((bytesRead += bytes.length) / file.size);
      if (isHeader(header)) for (const sample of pendingSamples.splice(0)) yield { header, bytes: sample };
    }
  }
  let firstHeader: InspectHeader | undefined;
  const entries = readAhead(iterateSamples(), pool, {
    getSize: ({ bytes }) => bytes.length,
    canConvert: (sample) => sample.header === (firstHeader ??= sample.header),
    convert: (api, batch) =>
      api.convertSamples(
        firstHeader!,
        batch.map(({ bytes }) => bytes.slice()),
      ),
  });
  let sampleCount = 0;
  try {
    for await (const { item, converted } of entries) {
      const name = `sample number ${++sampleCount}`;
      if (converted) {
        yield* applyConvertedItem(converted, report);
        continue;
      }
      const trajectory = await readSample(item.header, async () => parsePythonJson(item.bytes), name, report);
      if (trajectory) yield trajectory;
    }
  } catch (error) {
    // Without a header the file may be another format, whose reader reports the error.
    if (isHeader(header)) throw error;
  }
  if (!isHeader(header)) throw new UnsupportedFormatError('the JSON has no "eval" header, so it is not an Inspect log');
  reportLogStatus(header, sampleCount, report);
}

function isHeader(value: unknown): value is InspectHeader {
  return typeof (value as InspectHeader | null)?.eval?.task === "string";
}

/** An invalid sample becomes a notice, and the rest of the log is still read. */
export async function readSample(
  header: InspectHeader,
  loadSample: () => Promise<unknown>,
  name: string,
  report: LogReporter,
): Promise<ImportedTrajectory | undefined> {
  try {
    const sample = (await loadSample()) as InspectSample;
    const warn = (text: string): void => report.addDiagnostic("damaged", `${name}: ${text}`);
    // A Gramscope export keeps the fields that Inspect's format lacks in `store.gramscope`.
    const exported = sample?.store?.gramscope;
    const trajectory = isRecord(exported)
      ? fromConversation({ ...exported, messages: sample.messages })
      : convertInspectSample(header, sample, warn);
    report.setFormat(isRecord(exported) ? EXPORT_FORMAT : detectLogFormat(header, sample), header.eval.created ?? null);
    return trajectory;
  } catch (error) {
    const cause = getErrorMessage(error);
    report.addDiagnostic("damaged", cause.startsWith(name) ? cause : `${name} cannot be read: ${cause}`);
    return undefined;
  }
}

function reportLogStatus(header: InspectHeader, sampleCount: number, report: LogReporter): void {
  const { status = "started", error, results } = header;
  reportReducers(header, report);
  const plannedCount = results?.total_samples ?? 0;
  if (status !== "success") {
    const statusText = status === "started" ? "never finished" : status === "error" ? "failed" : `was ${status}`;
    const cause = error?.message ? ` (${sanitizeError(error.message)})` : "";
    report.addDiagnostic("note", `the run ${statusText}${cause}; the log holds ${formatPlural(sampleCount, "sample")}`);
  } else if (sampleCount === 0) report.addDiagnostic("note", "the log holds no samples");
  else if (sampleCount < plannedCount)
    report.addDiagnostic(
      "note",
      `the log holds ${formatCount(sampleCount)} of its ${formatCount(plannedCount)} samples`,
    );
}

/** Explains why the authors' headline differs from a rate over all epochs. */
function reportReducers(header: InspectHeader, report: LogReporter): void {
  const reducers = listReducers(header);
  if (reducers.length === 0) return;
  const { name, metrics } = header.results?.scores?.[0] ?? {};
  const [metricName, metric] = Object.entries(metrics ?? {})[0] ?? [];
  const headline =
    typeof metric?.value === "number" ? ` (${name}: ${metricName} ${Number(metric.value.toPrecision(3))})` : "";
  report.addDiagnostic(
    "note",
    `the log's own results${headline} reduce each sample's epochs with ${reducers.join(", ")}; rates here count every epoch`,
  );
}
