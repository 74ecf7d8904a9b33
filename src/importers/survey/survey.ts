// An account of an import's files, with a proposed mapping for those that were not recognised.
import type { StudyConfig, TableRule } from "../../study/config-schema";
import type { Study } from "../../study/study";
import type { FileStore, InputFile } from "../../util/files";
import { CopiedFileError } from "../copied-files";
import { type ImportOptions, importFiles } from "../import";
import type { ImportFile } from "../inputs";
import type { FileResult } from "../read-logs";
import { findCountQuestion } from "../tables/count-question";
import { findTableRule } from "../tables/rules";
import { type FileGroup, groupFiles } from "./file-groups";
import {
  type DraftField,
  type FieldSection,
  type RunLayout,
  assignFieldUse,
  isUsed,
  listUsedAttachments,
} from "./mapping-draft";
import { type VaryingDirectory, listVaryingDirectories, selectSamplePaths } from "./path-pattern";
import { type SampledLayout, listRunLayouts } from "./run-layouts";
import { sampleField } from "./sample-fields";
import { readSampleDocument } from "./shape";
import { SideFileFinder } from "./side-files";

const MAX_SAMPLE_FILES = 12;
const MAX_SAMPLE_LINES = 2000;
const MAX_SAMPLE_BYTES = 32 * 2 ** 20;
const MAX_PROPOSALS = 20;
const MODEL_NAME_PATTERN = /gpt|claude|gemini|gemma|llama|qwen|mistral|deepseek|grok|kimi|sonnet|opus|haiku|^o\d/i;
const REPEAT_NAME_PATTERN = /^(run|sample|trial|seed|epoch|rep)?[_-]?\d+$/i;

export interface GroupMapping {
  /** The index of its group in the survey. */
  groupIndex: number;
  isEnabled: boolean;
  layouts: RunLayout[];
  layoutIndex: number;
}

export interface CountQuestion {
  path: string;
  text: string;
  counts: NonNullable<TableRule["counts"]>;
}

export interface Survey {
  /** Every file but the ignored ones. */
  files: { path: string; size: number }[];
  /** Source code, documentation, dotfiles and harnesses' bookkeeping. */
  ignoredCount: number;
  groups: FileGroup[];
  mappings: GroupMapping[];
  countQuestions: CountQuestion[];
  /** Set if one file may be a copy of another, which stops the import until the set-up answers. */
  copyQuestion?: string;
}

/** The import's study, or the error that ended it after its files were read. */
export type SurveyedImport = { survey: Survey } & ({ study: Study } | { study?: undefined; error: unknown });

/** `importFiles`, with a survey of the files. Throws if the import fails before it has read them all. */
export async function importWithSurvey(
  files: ImportFile[],
  store: FileStore,
  options: ImportOptions,
): Promise<SurveyedImport> {
  let results: FileResult[] | undefined;
  const outcome = await importFiles(files, store, {
    ...options,
    onFilesRead: (fileResults) => (results = fileResults),
  }).then(
    (study) => ({ study }),
    (error: unknown) => {
      if (!results) throw error;
      return { error };
    },
  );
  const survey = await surveyFiles(results!, options.setup ?? {});
  if ("error" in outcome && outcome.error instanceof CopiedFileError) survey.copyQuestion = outcome.error.message;
  return { ...outcome, survey };
}

async function surveyFiles(results: FileResult[], setup: StudyConfig): Promise<Survey> {
  const groups = await groupFiles(results);
  const inputs = new Map(results.map(({ file }) => [file.path, file]));
  const files = groups.flatMap(({ paths }) => paths.map((path) => ({ path, size: inputs.get(path)!.size })));
  const countQuestions = results
    .flatMap(({ sourceTables }) => sourceTables)
    .flatMap((sourceTable) => {
      const question = findCountQuestion(sourceTable, findTableRule(setup, sourceTable.path));
      return question ? [{ path: sourceTable.path, ...question }] : [];
    });
  const mappings = await proposeMappings(groups, inputs, results);
  return { files, ignoredCount: results.length - files.length, groups, mappings, countQuestions };
}

/** Whether the imported study may be only a part of what the files hold. */
export function needsReview({ groups, mappings, countQuestions, copyQuestion }: Survey): boolean {
  return (
    copyQuestion !== undefined ||
    countQuestions.length > 0 ||
    groups.some(({ isLikelyData }) => isLikelyData) ||
    mappings.some(({ isEnabled }) => isEnabled)
  );
}

async function proposeMappings(
  groups: FileGroup[],
  inputs: Map<string, InputFile>,
  results: FileResult[],
): Promise<GroupMapping[]> {
  const mappedPaths = new Set(results.filter(({ file }) => file.plan?.kind === "mapped").map(({ file }) => file.path));
  const sampledGroups = [];
  for (const group of groups.filter(({ kind }) => kind === "unrecognized").slice(0, MAX_PROPOSALS)) {
    const documents = await readSampleDocuments(group, inputs);
    const layouts = documents.length > 0 ? listRunLayouts(documents) : [];
    const hasMessages = layouts[0]?.fields.some(
      ({ field }) => ["events", "assistant"].includes(field.use) && field.label !== "Text",
    );
    if (layouts.length > 0) sampledGroups.push({ group, layouts, hasMessages });
  }
  // A recognised log that holds one run can take its labels from a side file too.
  const logGroups = groups
    .filter(
      ({ kind, paths, recordCount }) => kind === "logs" && recordCount === paths.length && !mappedPaths.has(paths[0]),
    )
    .map((group) => ({ group, layouts: [createFileLayout(group)], hasMessages: true }));
  const runGroups = new Set(
    [...sampledGroups, ...logGroups].filter(({ hasMessages }) => hasMessages).map(({ group }) => group),
  );

  const mappings: GroupMapping[] = [];
  const attachedPaths = new Set<string>();
  for (const { group, layouts: sampledLayouts, hasMessages } of [...sampledGroups, ...logGroups].toSorted(
    (a, b) => Number(b.hasMessages) - Number(a.hasMessages),
  )) {
    const isRecognized = group.kind === "logs";
    // Beside recognised logs, a table is joined in the set-up.
    const candidates = groups.filter(
      (other) =>
        other !== group &&
        !runGroups.has(other) &&
        (other.kind === "unrecognized" || (other.kind === "tables" && !isRecognized)),
    );
    if (group.paths.every((path) => attachedPaths.has(path)) || (isRecognized && candidates.length === 0)) continue;
    const finder = new SideFileFinder(group.paths, hasMessages ? candidates : [], inputs);
    const layouts: RunLayout[] = [];
    for (const layout of sampledLayouts)
      layouts.push(
        toRunLayout(layout, isRecognized ? [] : listDirectoryFields(group, layout), await finder.listSections(layout)),
      );
    const attachments = listUsedAttachments(layouts[0].sections);
    if (isRecognized && attachments.length === 0) continue;
    for (const path of attachments.flatMap(({ paths }) => paths)) attachedPaths.add(path);
    // Records with no conversation may be anything, so they are imported only on request.
    mappings.push({
      groupIndex: groups.indexOf(group),
      isEnabled: hasMessages && (isRecognized || group.isLikelyData),
      layouts,
      layoutIndex: 0,
    });
  }
  return mappings;
}

async function readSampleDocuments(
  { paths, bytes }: FileGroup,
  inputs: Map<string, InputFile>,
): Promise<{ path: string; root: unknown }[]> {
  const sampleCount = Math.min(MAX_SAMPLE_FILES, Math.ceil((MAX_SAMPLE_BYTES * paths.length) / Math.max(1, bytes)));
  const documents = [];
  for (const path of selectSamplePaths(paths, sampleCount)) {
    const root = await readSampleDocument(inputs.get(path)!, MAX_SAMPLE_LINES).catch(() => undefined);
    if (root !== undefined) documents.push({ path, root });
  }
  return documents;
}

function createFileLayout({ paths }: FileGroup): SampledLayout {
  const samples = selectSamplePaths(paths, MAX_SAMPLE_FILES).map((path) => ({ path, record: null, root: null }));
  return { run: "file", label: "Each file", samples, fields: [] };
}

function toRunLayout(
  { run, label, fields: sampledFields }: SampledLayout,
  directoryFields: DraftField[],
  sideSections: FieldSection[],
): RunLayout {
  const sections = [
    { title: "Record", fields: sampledFields.map(({ field }) => field) },
    ...sideSections,
    { title: "Directory names", fields: directoryFields },
  ].filter(({ fields }) => fields.length > 0);
  // Where two fields were proposed for one column, the first keeps it, and a directory becomes a plain factor.
  const assignedFields: DraftField[] = [];
  for (const field of sections.flatMap(({ fields }) => fields).filter(isUsed)) {
    const isTaken =
      !["score", "factor", "user", "system"].includes(field.use) && assignedFields.some(({ use }) => use === field.use);
    assignFieldUse(assignedFields, field, !isTaken ? field.use : directoryFields.includes(field) ? "factor" : "none");
    assignedFields.push(field);
  }
  return { run, label, sections };
}

function listDirectoryFields({ paths }: FileGroup, { run }: SampledLayout): DraftField[] {
  const directories = listVaryingDirectories(paths);
  const isRunName = ({ values }: VaryingDirectory): boolean =>
    run === "file" && values.length > 2 && values.length === paths.length;
  const isModel = ({ values }: VaryingDirectory): boolean => values.every((value) => MODEL_NAME_PATTERN.test(value));
  const condition = directories.findLast(
    (directory) =>
      !isRunName(directory) &&
      !isModel(directory) &&
      !directory.values.every((value) => REPEAT_NAME_PATTERN.test(value)),
  );
  return directories.map((directory): DraftField => {
    const { name, depth, values } = directory;
    const { field } = sampleField([values.slice(0, 8).join(", ")], `path.${name}`, `Directory ${depth + 1}`, name);
    const use = isModel(directory)
      ? "model"
      : isRunName(directory)
        ? "none"
        : directory === condition
          ? "condition"
          : "factor";
    return { ...field, type: "value", use };
  });
}
