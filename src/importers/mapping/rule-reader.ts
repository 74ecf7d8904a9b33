// Reads the files of one `sources` entry.
import type { SourceRule } from "../../study/source-schema";
import { getErrorMessage } from "../../util/errors";
import type { InputFile } from "../../util/files";
import { formatPlural } from "../../util/format";
import { isRecord } from "../../util/json";
import type { ImportDiagnostic } from "../../study/manifest";
import type { ImportContext } from "../context";
import { sanitizeError } from "../fields";
import { fromConversation, isConversation } from "../formats/conversation";
import type { ParsedJsonRecord } from "../json";
import { reportUnrecognizedContent } from "../messages/conservation";
import { readInputFile } from "../read-file";
import type { SourceTable } from "../tables/source-table";
import type { ImportedTrajectory, LogReporter } from "../trajectory";
import { AttachmentReader, listFileKeys, removeExtension } from "./attachments";
import { describeRecordError, isJsonPath, iterateLines, readDocument, toRecords } from "./documents";
import { type Expression, compileExpression, describeType, isTruthy, parseJsonOrThrow } from "./expression";
import type { FileMapping } from "./file-selection";
import { applyColumns, assignIdentity, createRun, validateColumnName, validateColumnValue } from "./mapped-run";
import { MappingError } from "./mapping-error";
import { RuleStatistics } from "./rule-statistics";

const MAPPING_FORMAT = "Mapping";
const MAX_REPORTED_ERRORS = 5;

/** What an expression sees. */
interface RunScope {
  run: unknown;
  root: unknown;
  path: Record<string, string>;
  attached: Record<string, unknown>;
}

/** The mapped file that is being read. */
interface FileState {
  file: InputFile;
  mapping: FileMapping<InputFile>;
  /** One message for each line that is not valid JSON. */
  errors: string[];
}

export class RuleReader {
  private readonly expressions = new Map<string, Expression>();
  private readonly attachments: AttachmentReader;
  private readonly statistics: RuleStatistics;
  private readonly isRunPerFile: boolean;

  constructor(
    private readonly rule: SourceRule,
    private readonly ruleKey: string,
  ) {
    const { run = "file", where, messages, columns = {}, attach = {} } = rule;
    this.isRunPerFile = run === "file";
    this.statistics = new RuleStatistics(rule, ruleKey);
    this.attachments = new AttachmentReader(({ path }, message) => this.statistics.addInvalidLine(path, message));
    const texts = [
      ["run", ["file", "line"].includes(run) ? undefined : run],
      ["where", where],
      ["messages", messages],
      ...Object.entries(attach).map(([name, { key }]) => [`attach.${name}.key`, key === "file" ? undefined : key]),
      ...Object.entries(columns).map(([name, text]) => [`columns.${name}`, text]),
    ];
    for (const [key, text] of texts) if (text) this.expressions.set(key!, compileExpression(`${ruleKey}.${key}`, text));
    for (const name of Object.keys(columns)) this.withKey(`columns.${name}`, undefined, () => validateColumnName(name));
  }

  /** Throws `MappingError`. Any other error in the file becomes a notice. */
  async *read(
    file: InputFile,
    mapping: FileMapping<InputFile>,
    context: ImportContext,
    report: LogReporter,
    onProgress: (fraction: number) => void,
  ): AsyncGenerator<ImportedTrajectory | SourceTable> {
    const state: FileState = { file, mapping, errors: [] };
    try {
      if (this.isRunPerFile && !this.rule.messages) {
        yield* this.readBuiltInFormat(state, context, report, onProgress);
        if (context.outcomes.get(file.path)?.kind !== "unrecognized") return;
      }
      report.setFormat(MAPPING_FORMAT, null);
      yield* reportUnrecognizedContent(this.readRuns(state, onProgress), report);
      context.outcomes.set(file.path, { kind: "recognized", format: MAPPING_FORMAT });
    } catch (error) {
      if (error instanceof MappingError) throw error;
      state.errors.push(getErrorMessage(error));
      context.outcomes.set(file.path, { kind: "damaged", reason: sanitizeError(getErrorMessage(error)) });
    }
    const { errors } = state;
    for (const text of errors.slice(0, MAX_REPORTED_ERRORS)) report.addDiagnostic("damaged", sanitizeError(text));
    if (errors.length > MAX_REPORTED_ERRORS)
      report.addDiagnostic(
        "damaged",
        `${formatPlural(errors.length - MAX_REPORTED_ERRORS, "more line")} cannot be read`,
      );
  }

  /** Call it after the last file. With `isSample`, only some of the files were read. */
  listNotices(isSample = false): ImportDiagnostic[] {
    return this.statistics.listNotices(isSample);
  }

  /** Without `messages`, a file in a built-in format keeps its runs, and the rule adds columns to them. */
  private async *readBuiltInFormat(
    state: FileState,
    context: ImportContext,
    report: LogReporter,
    onProgress: (fraction: number) => void,
  ): AsyncGenerator<ImportedTrajectory | SourceTable> {
    const { file } = state;
    const formatReport: LogReporter = {
      ...report,
      addDiagnostic: (level, text) => level !== "skipped" && report.addDiagnostic(level, text),
    };
    let scope: RunScope | undefined;
    for await (const item of readInputFile(file, context, formatReport, onProgress)) {
      if (!("columnNames" in item)) {
        const needsDocument = this.usesVariable("run", "root") && isJsonPath(file.path);
        const root = scope?.root ?? (needsDocument ? (await readDocument(file)).value : null);
        scope = await this.createScope(state, root, root, file.path);
        if (this.isSelected(scope, file.path)) yield applyColumns(item, this.evaluateColumns(scope, file.path));
      } else if (!this.rule.columns) yield item;
      else throw new MappingError(`${this.ruleKey}: ${file.path} is a table; set "run: line" to map its rows`);
    }
  }

  private async *readRuns(
    state: FileState,
    onProgress: (fraction: number) => void,
  ): AsyncGenerator<ImportedTrajectory> {
    for await (const { scope, location, fraction } of this.iterateScopes(state)) {
      onProgress(fraction);
      if (this.isSelected(scope, location)) yield this.toTrajectory(state, scope, location);
    }
  }

  private async *iterateScopes(
    state: FileState,
  ): AsyncGenerator<{ scope: RunScope; location: string; fraction: number }> {
    const { file, errors } = state;
    const isStreamed = this.rule.run === "line";
    const document = isStreamed && !this.usesVariable("root") ? undefined : await readDocument(file);
    const root = document?.value ?? null;
    if (!isStreamed) for (const message of document!.errors) errors.push(message);
    if (this.isRunPerFile)
      return yield { scope: await this.createScope(state, root, root, file.path), location: file.path, fraction: 0 };
    for await (const record of isStreamed ? iterateLines(file) : await this.listRecords(state, root)) {
      const location = `${file.path}, ${record.location}`;
      if (record.error) errors.push(describeRecordError(record));
      else
        yield {
          scope: await this.createScope(state, record.value, root, location),
          location,
          fraction: record.fraction,
        };
    }
  }

  /** `run` is evaluated on the document, as in "results", or on the variables, as in "root.results". */
  private async listRecords(state: FileState, root: unknown): Promise<ParsedJsonRecord[]> {
    const { path } = state.file;
    const usesRoot = createVariablePattern("root").test(this.rule.run!) && !(isRecord(root) && "root" in root);
    const runs =
      (usesRoot ? null : this.evaluate("run", root, path)) ??
      this.evaluate("run", await this.createScope(state, root, root, path, false), path);
    if (Array.isArray(runs)) return toRecords(runs);
    throw new MappingError(
      `${this.ruleKey}.run, in ${path}: the result is ${describeType(runs)}; expected a list of runs, or "run" set to file or line`,
    );
  }

  private async createScope(
    { file, mapping }: FileState,
    run: unknown,
    root: unknown,
    location: string,
    isRun = true,
  ): Promise<RunScope> {
    const scope: RunScope = { run, root, path: mapping.captures, attached: {} };
    for (const [name, rule] of Object.entries(this.rule.attach ?? {})) {
      const attachedFile = mapping.attachments.get(name);
      if (!isRun && rule.key !== undefined) continue;
      let value: unknown = null;
      try {
        if (attachedFile && rule.key === undefined) value = await this.attachments.read(attachedFile);
        else if (attachedFile) {
          const keys =
            rule.key === "file"
              ? listFileKeys(file.path, attachedFile.path)
              : [this.evaluate(`attach.${name}.key`, scope, location)].filter((key) => key !== null).map(String);
          const match = await this.attachments.findEntry(attachedFile, rule, keys);
          if (match) this.statistics.addEntryUse(name, attachedFile.path, match.key, match.entryCount);
          value = match?.entry ?? null;
        }
      } catch (cause) {
        // Without its labels a study would show other rates, so a damaged side file ends the import.
        if (cause instanceof MappingError) throw cause;
        const message = `${this.ruleKey}.attach.${name}, in ${attachedFile?.path}: ${getErrorMessage(cause)}`;
        throw new MappingError(message, { cause });
      }
      if (isRun && value === null) this.statistics.addMissingAttachment(name, location);
      scope.attached = { ...scope.attached, [name]: value };
    }
    return scope;
  }

  private isSelected(scope: RunScope, location: string): boolean {
    const isSelected = !this.rule.where || isTruthy(this.evaluate("where", scope, location));
    this.statistics.addRun(isSelected, location);
    return isSelected;
  }

  private toTrajectory({ file, errors }: FileState, scope: RunScope, location: string): ImportedTrajectory {
    const messages = this.rule.messages === undefined ? undefined : this.evaluateMessages(scope, location);
    const isRecognized = !messages && isConversation(scope.run);
    const run = isRecognized ? fromConversation(scope.run as Record<string, unknown>) : createRun(messages);
    // A join to a table needs a key, and a file's name is the only one that every run has.
    if (this.isRunPerFile) run.sample ??= removeExtension(file.path.split("/").at(-1)!);
    const columns = this.evaluateColumns(scope, location);
    const trajectory = assignIdentity(applyColumns(run, columns), columns.get("id"));
    const statusReason =
      messages?.length === 0
        ? `${this.ruleKey}.messages gave no message`
        : errors.length > 0 && this.rule.run !== "line" && "its file has a line that cannot be read";
    const hasStatedFailure = columns.has("status") && !["ok", "no_reply"].includes(trajectory.status);
    return statusReason && !hasStatedFailure ? { ...trajectory, status: "error", statusReason } : trajectory;
  }

  private evaluateMessages(scope: RunScope, location: string): unknown[] {
    const result = this.evaluate("messages", scope, location) ?? [];
    const items = this.withKey("messages", location, () => {
      // Tables and traces store a conversation as JSON text.
      const list = typeof result === "string" && result.startsWith("[") ? parseJsonOrThrow(result) : result;
      if (Array.isArray(list)) return list;
      throw new Error(`the result is ${describeType(list)}; expected a list of messages`);
    });
    const messages = items.filter((item) => item !== null && item !== false);
    this.statistics.addMessages(messages.length, items.length - messages.length, location);
    return messages;
  }

  private evaluateColumns(scope: RunScope, location: string): Map<string, unknown> {
    const columns = new Map<string, unknown>();
    for (const name of Object.keys(this.rule.columns ?? {})) {
      const value = this.evaluate(`columns.${name}`, scope, location);
      if (value === null || value === "") continue;
      this.withKey(`columns.${name}`, location, () => validateColumnValue(name, value));
      this.statistics.addColumnValue(name);
      columns.set(name, value);
    }
    return columns;
  }

  private evaluate(key: string, scope: unknown, location: string): unknown {
    return this.expressions.get(key)!(scope, location) ?? null;
  }

  /** It may err towards true, which costs only a read of the whole file. */
  private usesVariable(...names: string[]): boolean {
    const { where, messages, columns = {}, attach = {} } = this.rule;
    const texts = [where, messages, ...Object.values(columns), ...Object.values(attach).map(({ key }) => key)];
    return names.some((name) => createVariablePattern(name).test(texts.join(" ")));
  }

  private withKey<T>(key: string, location: string | undefined, action: () => T): T {
    try {
      return action();
    } catch (cause) {
      const prefix = `${this.ruleKey}.${key}${location ? `, in ${location}` : ""}`;
      throw new MappingError(`${prefix}: ${getErrorMessage(cause)}`, { cause });
    }
  }
}

function createVariablePattern(name: string): RegExp {
  return new RegExp(String.raw`(?<!\w\.|\w)${name}\b`);
}
