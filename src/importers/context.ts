// The files of one import, for formats that span several of them.
import { group } from "d3-array";
import type { StudyConfig } from "../study/config-schema";
import { AsyncLruCache } from "../util/async-lru-cache";
import type { InputFile } from "../util/files";
import { stripCompressionSuffix } from "./compression";
import { findTableRuleName } from "./tables/rules";

/** What `readInputFile` made of a file. */
export type FileOutcome =
  /** The file gave trajectories or a table, or is a log with no runs. */
  | { kind: "recognized"; format: string }
  /** The file's content is read with another file's runs, as a Harbor trial's reward is. */
  | { kind: "side_file"; format: string }
  /** The file cannot hold results, such as an empty text file. */
  | { kind: "ignored"; reason: string }
  /** No built-in format matches the file. A mapping may read it. */
  | { kind: "unrecognized"; reason: string }
  /** The file is corrupt, or over a limit. Trajectories before the error were yielded. */
  | { kind: "damaged"; reason: string };

export class ImportContext {
  /** By path. `readInputFile` sets a file's entry before it returns. */
  readonly outcomes = new Map<string, FileOutcome>();
  private readonly filesByPath: Map<string, InputFile>;
  private readonly filesByDirectory: Map<string, InputFile[]>;
  private readonly cache = new AsyncLruCache<unknown>(Infinity);

  /** `files` are all that the import reads. A file that is not among them is never used as a side file. */
  constructor(
    readonly files: InputFile[],
    private readonly setup: StudyConfig = {},
  ) {
    this.filesByPath = new Map(files.map((file) => [stripCompressionSuffix(file.path), file]));
    for (const file of files) this.filesByPath.set(file.path, file);
    this.filesByDirectory = group(files, (file) => getDirectory(file.path));
  }

  /** Also finds a compressed copy, such as `path` + ".gz". */
  findFile(path: string): InputFile | undefined {
    return this.filesByPath.get(path);
  }

  /** The files directly in `directory`, which is empty or ends in a slash. */
  listFiles(directory: string): InputFile[] {
    return this.filesByDirectory.get(directory) ?? [];
  }

  /** Whether the set-up has a rule for `path` under `tables`, which overrides the detection of another format. */
  isDeclaredTable(path: string): boolean {
    return findTableRuleName(this.setup, path) !== undefined;
  }

  /** Calls `load` once for each `key`. Keys start with the format's name, so that each has one value type. */
  getCached<T>(key: string, load: () => Promise<T>): Promise<T> {
    return this.cache.get(key, load) as Promise<T>;
  }
}

/** Empty, or with a trailing slash. */
export function getDirectory(path: string): string {
  return path.slice(0, path.lastIndexOf("/") + 1);
}
