// Turns a survey and the user's choices into a set-up.
import type { FactorRule, StudyConfig } from "../../study/config-schema";
import type { SourceRule } from "../../study/source-schema";
import { toColumnName } from "../../util/format";
import { compileExclusions } from "../mapping/file-selection";
import { compileGlob, escapeGlob } from "../mapping/glob";
import type { FileGroup } from "./file-groups";
import { listUsedAttachments, toSourceRule } from "./mapping-draft";
import { FILE_NAME_CAPTURE, type VaryingDirectory, buildGlob, listVaryingDirectories } from "./path-pattern";
import type { GroupMapping, Survey } from "./survey";

/** A directory level of the recognised files, which becomes a `factors` rule. */
export interface DirectoryFactor extends VaryingDirectory {
  isEnabled: boolean;
  factorName: string;
}

export interface ImportChoices {
  /** The set-up that the import was given, with the user's exclusions and answers about count tables. */
  baseSetup: StudyConfig;
  mappings: GroupMapping[];
  directoryFactors: DirectoryFactor[];
}

export function proposeChoices({ groups, mappings }: Survey, baseSetup: StudyConfig): ImportChoices {
  // A set-up that reads paths has already named them.
  const readsPaths = Object.values(baseSetup.factors ?? {}).some(({ from }) => from === "folder" || from === "log");
  const paths = readsPaths ? [] : listRecognizedPaths(groups);
  const directoryFactors = listVaryingDirectories(paths).map((directory) => ({
    ...directory,
    // A directory for each of many files names a run.
    isEnabled: directory.values.length <= Math.max(8, paths.length / 2),
    factorName: directory.name,
  }));
  return { baseSetup, mappings, directoryFactors };
}

export function buildSetup(survey: Survey, { baseSetup, mappings, directoryFactors }: ImportChoices): StudyConfig {
  const isExcluded = compileExclusions(baseSetup, survey.files.length);
  const groups = survey.groups.map((group) => ({ ...group, paths: group.paths.filter((path) => !isExcluded(path)) }));
  const activeMappings = mappings.filter(
    ({ isEnabled, groupIndex }) => isEnabled && groups[groupIndex].paths.length > 0,
  );
  const attachedPaths = listAttachedPaths(activeMappings);
  const rules = activeMappings.flatMap((mapping) =>
    buildGroupRules(mapping, survey.groups[mapping.groupIndex].paths, groups, attachedPaths),
  );

  const recognizedPaths = listRecognizedPaths(groups).filter((path) => !attachedPaths.has(path));
  const varyingDepths = new Set(listVaryingDirectories(recognizedPaths).map(({ depth }) => depth));
  const factors = directoryFactors
    .filter(({ isEnabled, depth }) => isEnabled && varyingDepths.has(depth))
    .map(({ factorName, depth }): [string, FactorRule] => [
      toColumnName(factorName),
      { from: "folder", match: `^${"[^/]+/".repeat(depth)}([^/]+)` },
    ]);
  // A rule for a table that is not read would end the import.
  const tables = Object.entries(baseSetup.tables ?? {}).filter(([path]) => !isExcluded(path.replace(/#.*/, "")));
  const { sources = [], tables: _, ...setup } = baseSetup;
  return {
    ...setup,
    ...(sources.length + rules.length > 0 && { sources: [...sources, ...rules] }),
    ...(factors.length > 0 && { factors: { ...Object.fromEntries(factors), ...baseSetup.factors } }),
    ...(tables.length > 0 && { tables: Object.fromEntries(tables) }),
  };
}

/** The side files that `mappings` read. */
function listAttachedPaths(mappings: GroupMapping[]): Set<string> {
  const layouts = mappings.filter(({ isEnabled }) => isEnabled).map(({ layouts, layoutIndex }) => layouts[layoutIndex]);
  return new Set(layouts.flatMap(({ sections }) => listUsedAttachments(sections).flatMap(({ paths }) => paths)));
}

function listRecognizedPaths(groups: FileGroup[]): string[] {
  const logGroups = groups.filter(({ kind }) => kind === "logs");
  const runGroups = logGroups.length > 0 ? logGroups : groups.filter(({ kind }) => kind === "tables");
  // A mapping names its own directories.
  return runGroups.filter(({ description }) => description !== "Mapping").flatMap(({ paths }) => paths);
}

/** The group's rule, preceded by any that keep its glob from taking recognised files. */
function buildGroupRules(
  { groupIndex, layouts, layoutIndex }: GroupMapping,
  paths: string[],
  groups: FileGroup[],
  attachedPaths: Set<string>,
): SourceRule[] {
  const rule = toSourceRule(layouts[layoutIndex]);
  const capturesFileName = Object.values(rule.attach ?? {}).some(({ file }) => file.includes(`{${FILE_NAME_CAPTURE}}`));
  const files = buildGlob(paths, capturesFileName);
  const matchFiles = compileGlob(files);
  const [exclude, builtInGlobs]: string[][] = [[], []];
  for (const other of groups.filter((_, index) => index !== groupIndex)) {
    const overlap = other.paths.filter((path) => !attachedPaths.has(path) && matchFiles(path));
    if (overlap.length === 0) continue;
    const overlapGlob = buildGlob(overlap);
    const globs = paths.some(compileGlob(overlapGlob)) ? overlap.map(escapeGlob) : [overlapGlob];
    if (["unrecognized", "excluded"].includes(other.kind))
      exclude.push(...globs.map((glob) => (glob.includes("/") ? glob : `/${glob}`)));
    else builtInGlobs.push(...globs);
  }
  return [
    ...builtInGlobs.map((glob) => ({ files: glob, run: "file" })),
    { files, ...(exclude.length > 0 && { exclude }), ...rule },
  ];
}
