// Finds the run of each call record: among the records of its file, or among the one-call files of its directory.
import type { InputFile } from "../../util/files";
import { compareText } from "../../util/format";
import { getDirectory } from "../context";
import type { JsonRecord } from "../messages/parts";
import { type CallSummary, foldCalls, groupCalls, isCallRecord, summarizeCall } from "./call-log";
import { type JsonSource, getFileName, peekJsonObject, readJsonObject } from "./harnesses/harness";

/** Reads a file twice, so that only the calls of unfinished runs are in memory. */
export class CallIndex {
  private runsByCall?: Map<number, number[]>;
  private readonly pendingCalls = new Map<number, JsonRecord>();
  private callCount = 0;

  /** `iterateValues` yields the same records as those that the caller reads. */
  constructor(
    private readonly source: JsonSource,
    private readonly iterateValues: () => AsyncIterable<{ value?: unknown }>,
  ) {}

  /** Takes the file's call records in order. Returns the record of the run that `call` completes, if it does. */
  async add(call: JsonRecord): Promise<JsonRecord | undefined> {
    const files = await this.findRunFiles();
    if (files) return files.length === 1 ? call : this.readRunFiles(files);
    this.runsByCall ??= await this.indexFile();
    const index = this.callCount++;
    const run = this.runsByCall.get(index)!;
    if (run.length === 1) return call;
    this.pendingCalls.set(index, call);
    if (run.some((member) => member > index)) return undefined;
    const calls = run.map((member) => this.pendingCalls.get(member)!);
    for (const member of run) this.pendingCalls.delete(member);
    return foldCalls(calls);
  }

  private async indexFile(): Promise<Map<number, number[]>> {
    const summaries: CallSummary[] = [];
    for await (const { value } of this.iterateValues()) if (isCallRecord(value)) summaries.push(summarizeCall(value));
    return new Map(groupCalls(summaries).flatMap((run) => run.map((index) => [index, run])));
  }

  /** Undefined unless the file is one call. */
  private async findRunFiles(): Promise<InputFile[] | undefined> {
    const { file, context } = this.source;
    if (!getFileName(file).endsWith(".json")) return undefined;
    const directory = getDirectory(file.path);
    return (await context.getCached(`Calls ${directory}`, () => indexFiles(context.listFiles(directory)))).get(file);
  }

  /** A run is read through the file of its first call. */
  private async readRunFiles(files: InputFile[]): Promise<JsonRecord | undefined> {
    if (files[0] !== this.source.file) return undefined;
    const calls: JsonRecord[] = [];
    for (const file of files) calls.push(await readJsonObject(file));
    return foldCalls(calls);
  }
}

async function indexFiles(files: InputFile[]): Promise<Map<InputFile, InputFile[]>> {
  const [callFiles, summaries]: [InputFile[], CallSummary[]] = [[], []];
  const jsonFiles = files.filter((file) => getFileName(file).endsWith(".json"));
  for (const file of jsonFiles.sort((a, b) => compareText(a.path, b.path))) {
    const record = await peekJsonObject(file);
    if (!isCallRecord(record)) continue;
    callFiles.push(file);
    summaries.push(summarizeCall(record));
  }
  const runs = groupCalls(summaries).map((run) => run.map((index) => callFiles[index]));
  return new Map(runs.flatMap((run) => run.map((file) => [file, run])));
}
