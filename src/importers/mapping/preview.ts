// Reads a sample of the mapped files as an import would, for the import screen.
import type { Status, Value } from "../../study/columns";
import type { StudyConfig } from "../../study/config-schema";
import { classifyInlineReasoning } from "../../study/inline-reasoning";
import type { ImportDiagnostic } from "../../study/manifest";
import type { Message } from "../../study/transcript";
import { ImportContext } from "../context";
import { groupRepeatedNotes } from "../group-notes";
import type { ImportFile } from "../inputs";
import { selectSamplePaths } from "../survey/path-pattern";
import type { ImportedTrajectory, LogReporter } from "../trajectory";
import { planFiles, validateSourceMatches } from "./file-selection";
import { RuleReader } from "./rule-reader";

const MAX_PREVIEW_RUNS = 12;

export interface PreviewRun {
  path: string;
  status: Status;
  statusReason: string | null;
  /** The columns that have a value, by their names in the study. */
  columns: Record<string, Value>;
  /** Null for a run that has only scores. */
  messages: Message[] | null;
}

export interface MappingPreview {
  mappedFileCount: number;
  runs: PreviewRun[];
  /** About the sampled runs only. */
  notices: string[];
}

export interface PreviewOptions {
  /** Only these files are sampled. */
  focusPaths?: string[];
  parentDirectories?: string[];
}

/** Throws `MappingError`. */
export async function previewMapping(
  files: ImportFile[],
  setup: StudyConfig,
  { focusPaths, parentDirectories }: PreviewOptions = {},
): Promise<MappingPreview> {
  validateSourceMatches(files, setup, parentDirectories);
  const plans = planFiles(files, setup, parentDirectories);
  const focus = focusPaths && new Set(focusPaths);
  const mappedFiles = new Map(
    files.flatMap((file, index) => {
      const plan = plans[index];
      return plan.kind === "mapped" && (!focus || focus.has(file.path)) ? [[file.path, { file, plan }] as const] : [];
    }),
  );
  const context = new ImportContext(files);
  const readers = new Map<string, RuleReader>();
  const [runs, notices]: [PreviewRun[], ImportDiagnostic[]] = [[], []];
  const paths = selectSamplePaths([...mappedFiles.keys()].sort(), MAX_PREVIEW_RUNS);
  for (const [index, path] of paths.entries()) {
    const { file, plan } = mappedFiles.get(path)!;
    if (!readers.has(plan.ruleKey)) readers.set(plan.ruleKey, new RuleReader(plan.rule, plan.ruleKey));
    const report: LogReporter = {
      setFormat: () => {},
      addDiagnostic: (level, text) => notices.push({ level, file: path, text }),
    };
    for await (const item of readers.get(plan.ruleKey)!.read(file, plan, context, report, () => {})) {
      if (!("columnNames" in item)) runs.push(toPreviewRun(path, item));
      if (runs.length >= (MAX_PREVIEW_RUNS * (index + 1)) / paths.length) break;
    }
  }
  for (const reader of readers.values()) notices.push(...reader.listNotices(true));
  const texts = groupRepeatedNotes(notices).map(({ file, text }) => (file ? `${file}: ${text}` : text));
  return { mappedFileCount: mappedFiles.size, runs, notices: texts };
}

function toPreviewRun(path: string, trajectory: ImportedTrajectory): PreviewRun {
  const { status, statusReason, model, task, scenario, epoch, judge, scores, fields, transcript } = trajectory;
  const columns = [
    ...scores.map(({ scorer, key, value }) => [`score_${key ?? scorer}`, value]),
    ...Object.entries({ model, task, scenario, epoch, judge }),
    ...fields.map(({ key, value }) => [key, value]),
  ];
  return {
    path,
    status,
    statusReason,
    columns: Object.fromEntries(columns.filter(([, value]) => value !== null)),
    messages: transcript && classifyInlineReasoning(transcript.messages),
  };
}
