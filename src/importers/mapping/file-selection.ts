// Decides from paths alone what an import does with each file.
import type { StudyConfig } from "../../study/config-schema";
import type { SourceRule } from "../../study/source-schema";
import { getErrorMessage } from "../../util/errors";
import { formatPlural } from "../../util/format";
import { getDirectory } from "../context";
import { findTableRule } from "../tables/rules";
import { MappingError } from "./mapping-error";
import { type Captures, type GlobMatcher, compileGlob, listCaptureNames, substituteCaptures } from "./glob";
import { getExtension, isHiddenFile, isNonDataFile } from "../../util/ignored-files";

const BASE_GLOB_STEPS = 10_000_000;
const GLOB_STEPS_PER_FILE = 1000;

interface ListedFile {
  path: string;
  /** The number of path segments below the input that the user named. */
  inputDepth?: number;
}

export interface FileMapping<File> {
  kind: "mapped";
  rule: SourceRule;
  /** "sources[0]", for messages. */
  ruleKey: string;
  captures: Captures;
  /** By name. Undefined if no input has the attachment's path. */
  attachments: Map<string, File | undefined>;
}

/** A `detected` file is read as whichever built-in format it has. An `ignored` one is source code or a dotfile. */
export type FilePlan<File> = FileMapping<File> | { kind: "detected" | "attachment" | "excluded" | "ignored" };

interface CompiledRule {
  rule: SourceRule;
  ruleKey: string;
  matchFiles: GlobMatcher;
  isExcluded(path: string): boolean;
}

/** Whether `rule` only selects files, with `files` and `exclude`. */
export function isFilterRule({ run, attach, where, messages, columns }: SourceRule): boolean {
  return [run, attach, where, messages, columns].every((value) => value === undefined);
}

/** The files that an import with `setup` reads. It needs no content, so it can precede a download. */
export function selectFiles<File extends ListedFile>(files: File[], setup: StudyConfig): File[] {
  const plans = planFiles(files, setup);
  // A published site is detected by its service worker.
  const isUnread = ({ path }: File, { kind }: FilePlan<File>): boolean =>
    kind === "excluded" || (kind === "ignored" && !path.endsWith("/service-worker.js"));
  return files.filter((file, index) => !isUnread(file, plans[index]));
}

/**
 * One plan for each of `files`. `parentDirectories` are the names of the directories above their paths, so that
 * "results/*.json" also matches when the input is the directory "results" itself.
 */
export function planFiles<File extends ListedFile>(
  files: File[],
  setup: StudyConfig,
  parentDirectories: string[] = [],
): FilePlan<File>[] {
  const rules = compileRules(setup, files.length);
  const filters = rules.filter(({ rule }) => isFilterRule(rule));
  const mappings = rules.filter(({ rule }) => !isFilterRule(rule));
  const inclusions = filters.filter(({ rule }) => rule.files !== undefined);
  const prefix = findPathPrefix(files, rules, parentDirectories);
  const filesByPath = new Map(files.map((file) => [prefix + file.path, file]));

  const planFile = (file: File): FilePlan<File> => {
    const path = prefix + file.path;
    // A dot directory that the user named is read.
    const relativePath =
      file.inputDepth === 0
        ? ""
        : file.path
            .split("/")
            .slice(-(file.inputDepth ?? 0))
            .join("/");
    const [isHidden, isNonData] = [isHiddenFile(relativePath), isNonDataFile(path)];
    // A wildcard alone does not match an ignored file.
    const isEligible = ({ rule: { files: glob = "" } }: CompiledRule): boolean =>
      (!isHidden || /(^|\/)\.\w/.test(glob)) &&
      (!isNonData || (getExtension(path) !== "json" && glob.toLowerCase().endsWith(`.${getExtension(path)}`)));
    const matches = mappings.filter((candidate) => isEligible(candidate) && candidate.matchFiles(path));
    if (matches.length === 0 && (isHidden || isNonData)) return { kind: "ignored" };
    if (filters.some(({ isExcluded }) => isExcluded(path) || (prefix && isExcluded(file.path))))
      return { kind: "excluded" };
    const match = matches.find(({ isExcluded }) => !isExcluded(path));
    if (!match) {
      const isIncluded = inclusions.length === 0 || inclusions.some(({ matchFiles }) => matchFiles(path));
      const isRead = (matches.length === 0 && isIncluded) || findTableRule(setup, file.path);
      return { kind: isRead ? "detected" : "excluded" };
    }
    const { rule, ruleKey } = match;
    const captures = match.matchFiles(path)!;
    const attachments = Object.entries(rule.attach ?? {}).map(
      ([name, { file: template }]) => [name, filesByPath.get(resolveAttachmentPath(path, template, captures))] as const,
    );
    return { kind: "mapped", rule, ruleKey, captures, attachments: new Map(attachments) };
  };

  const plans = files.map(planFile);
  const attachedFiles = new Set(
    plans.flatMap((plan) => (plan.kind === "mapped" ? [...plan.attachments.values()] : [])),
  );
  return files.map((file, index) =>
    attachedFiles.has(file) && !findTableRule(setup, file.path) ? { kind: "attachment" } : plans[index],
  );
}

/** Throws if a `files` glob matches nothing: the study would lack those runs and look complete. */
export function validateSourceMatches(files: ListedFile[], setup: StudyConfig, parentDirectories: string[] = []): void {
  const rules = compileRules(setup, files.length);
  const prefix = findPathPrefix(files, rules, parentDirectories);
  for (const { rule, ruleKey, matchFiles } of rules) {
    if (rule.files === undefined || files.some(({ path }) => matchFiles(prefix + path))) continue;
    const paths = files.map(({ path }) => path).filter((path) => !isHiddenFile(path) && !isNonDataFile(path));
    const example = paths.find((path) => getExtension(path) === getExtension(rule.files!)) ?? paths[0];
    const hint = example ? `; paths are relative to the imported directory, as in "${example}"` : "";
    throw new MappingError(`${ruleKey}.files: no file matches "${rule.files}"${hint}`);
  }
}

/**
 * The result is only ever looked up among the inputs, so no template can reach another file. It is empty for a path
 * above the root. A leading slash stands for the root.
 */
export function resolveAttachmentPath(path: string, template: string, captures: Captures): string {
  const directory = template.startsWith("/") ? "" : getDirectory(path);
  const segments: string[] = [];
  for (const segment of (directory + substituteCaptures(template, captures)).split("/")) {
    if (segment === ".." && segments.pop() === undefined) return "";
    if (!["", ".", ".."].includes(segment)) segments.push(segment);
  }
  return segments.join("/");
}

/** Whether the `exclude` of a filter rule matches a path, for testing `fileCount` paths. */
export function compileExclusions(setup: StudyConfig, fileCount: number): (path: string) => boolean {
  const filters = compileRules(setup, fileCount).filter(({ rule }) => isFilterRule(rule));
  return (path) => filters.some(({ isExcluded }) => isExcluded(path));
}

/** The rules share a limit on their matching work, since the page plans a listing on its main thread. */
function compileRules({ sources = [] }: StudyConfig, fileCount: number): CompiledRule[] {
  let remainingSteps = BASE_GLOB_STEPS + GLOB_STEPS_PER_FILE * fileCount;
  const countSteps = (stepCount: number): void => {
    remainingSteps -= stepCount;
    if (remainingSteps < 0)
      throw new MappingError(
        `sources: the globs take too long to match against ${formatPlural(fileCount, "file")}; use fewer or simpler ones`,
      );
  };
  return sources.map((rule, index) => compileRule(rule, index, countSteps));
}

function compileRule(rule: SourceRule, index: number, countSteps: (stepCount: number) => void): CompiledRule {
  const ruleKey = `sources[${index}]`;
  const compileKey = (key: string, glob: string): GlobMatcher => {
    try {
      if (glob.split("/").includes(".."))
        throw new Error(`"${glob}" has "..", but a glob matches only the given files`);
      return compileGlob(glob, countSteps);
    } catch (cause) {
      throw new MappingError(`${ruleKey}.${key}: ${getErrorMessage(cause)}`, { cause });
    }
  };
  if (rule.files === undefined && !isFilterRule(rule))
    throw new MappingError(`${ruleKey}.files is missing; expected a glob of the files to map`);
  const captureNames = listCaptureNames(rule.files ?? "");
  for (const [name, { file }] of Object.entries(rule.attach ?? {})) {
    const unknownName = listCaptureNames(file).find((captureName) => !captureNames.includes(captureName));
    if (unknownName)
      throw new MappingError(`${ruleKey}.attach.${name}.file: "${rule.files}" does not capture {${unknownName}}`);
  }
  // As in .gitignore, a directory's name excludes its contents, and a glob with no slash matches at any depth.
  const exclusions = (rule.exclude ?? []).flatMap((glob) => {
    const name = glob.replace(/\/$/, "");
    const anchoredGlob = name.includes("/") ? name : `**/${name}`;
    return [compileKey("exclude", anchoredGlob), compileKey("exclude", `${anchoredGlob}/**`)];
  });
  return {
    rule,
    ruleKey,
    matchFiles: compileKey("files", rule.files ?? "**"),
    isExcluded: (path) => exclusions.some((matchGlob) => matchGlob(path)),
  };
}

/**
 * The shortest suffix of `parentDirectories` with which a `files` glob matches or, if there is none, some files but
 * not all are excluded. Empty, or ends in a slash.
 */
function findPathPrefix(files: ListedFile[], rules: CompiledRule[], parentDirectories: string[]): string {
  const matchers = rules.filter(({ rule }) => rule.files !== undefined).map(({ matchFiles }) => matchFiles);
  const prefixes = parentDirectories.map((_, index) => `${parentDirectories.slice(-1 - index).join("/")}/`);
  const hasMatch = (prefix: string): boolean =>
    matchers.length > 0
      ? matchers.some((matchFiles) => files.some(({ path }) => matchFiles(prefix + path)))
      : new Set(files.map(({ path }) => rules.some(({ isExcluded }) => isExcluded(prefix + path)))).size > 1;
  return rules.length > 0 ? (["", ...prefixes].find(hasMatch) ?? "") : "";
}
