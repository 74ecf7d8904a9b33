// What `build --dry-run` prints. Every JSON key written here is public.
import { rollups } from "d3-array";
import { stringify } from "yaml";
import { isUsed } from "../../../importers/survey/mapping-draft";
import { isTrialDirectory, listVaryingDirectories } from "../../../importers/survey/path-pattern";
import type { ImportChoices } from "../../../importers/survey/proposed-setup";
import type { Survey, SurveyedImport } from "../../../importers/survey/survey";
import { GROUP_LABELS, formatGroupSize, formatIgnoredCount } from "../../../importers/survey/survey-text";
import { formatStudyConfig } from "../../../study/config-file";
import type { StudyConfig } from "../../../study/config-schema";
import { getErrorMessage } from "../../../util/errors";
import { formatPlural, formatTrajectoryCount } from "../../../util/format";

const MAX_LISTED_GROUPS = 30;
const MAX_LISTED_VALUES = 8;

interface DryRunReport {
  /** The import with the given set-up, or with none. */
  current: SurveyedImport;
  /** The import with `setup`, if that has further mappings. */
  proposed?: SurveyedImport;
  choices: ImportChoices;
  setup: StudyConfig;
}

export function serializeDryRun({ current, proposed, setup }: DryRunReport): object {
  const { groups, ignoredCount, countQuestions } = current.survey;
  return {
    ...serializeOutcome(current),
    groups: groups.map(({ kind, description, glob, paths, bytes, recordCount, isLikelyData }) => ({
      kind,
      description,
      glob,
      files: paths.length,
      bytes,
      records: recordCount,
      likely_data: isLikelyData,
      directories: listVaryingDirectories(paths).map(({ name, values }) => ({ name, values })),
    })),
    ignored: ignoredCount,
    questions: countQuestions.map(({ path, text, counts }) => ({ file: path, text, counts })),
    setup,
    proposed: proposed ? serializeOutcome(proposed) : null,
  };
}

function serializeOutcome(outcome: SurveyedImport): object {
  const manifest = outcome.study?.manifest;
  return {
    trajectories: manifest?.trajectories ?? 0,
    metrics: manifest?.metrics.map(({ name }) => name) ?? [],
    notices: manifest?.provenance.notices.map(({ level, file, text }) => ({ level, file, text })) ?? [],
    error: outcome.study ? null : getErrorMessage(outcome.error),
  };
}

/** The account is written as YAML comments, so that the output can be saved and used as the set-up. */
export function formatDryRun({ current, proposed, choices, setup }: DryRunReport): string[] {
  const { survey } = current;
  const account = [
    ...survey.groups
      .slice(0, MAX_LISTED_GROUPS)
      .flatMap((group) => [
        `${GROUP_LABELS[group.kind]}: ${group.glob} (${formatGroupSize(group)})`,
        `  ${group.description}`,
        ...listVaryingDirectories(group.paths).map(({ name, values }) => `  {${name}}: ${formatList(values)}`),
      ]),
    ...(survey.groups.length > MAX_LISTED_GROUPS
      ? [`And ${formatPlural(survey.groups.length - MAX_LISTED_GROUPS, "more group")}; --json lists all.`]
      : []),
    ...(survey.ignoredCount > 0 ? [formatIgnoredCount(survey.ignoredCount)] : []),
    "",
    ...(proposed && !current.study
      ? ["Without a mapping, no trajectories are found."]
      : formatOutcome("A build gives", current)),
    ...(proposed ? formatOutcome("With the set-up below, a build gives", proposed) : []),
    ...listUnusedFields(survey, choices),
    ...listTrialDirectories(survey),
    ...survey.countQuestions.flatMap(({ path, text, counts }) => [
      `${path}: ${text}`,
      `  If so, add: tables: ${stringify({ [path]: { counts } }, { collectionStyle: "flow", lineWidth: 0 }).trim()}`,
      "  If each row is one run, set counts to false.",
    ]),
    "",
    Object.keys(setup).length > 0
      ? 'Proposed set-up. Save this output as gramscope.yaml, check it, and build with "--config gramscope.yaml".'
      : "No set-up is proposed.",
  ];
  return [...account.map((line) => `# ${line}`.trimEnd()), ...formatStudyConfig(setup).trimEnd().split("\n")];
}

function formatOutcome(prefix: string, outcome: SurveyedImport): string[] {
  if (!outcome.study) return [`${prefix} an error: ${getErrorMessage(outcome.error)}`];
  const { trajectories, metrics, provenance } = outcome.study.manifest;
  const metricNames = metrics.length > 0 ? `the metrics ${formatList(metrics.map(({ name }) => name))}` : "no metric";
  return [
    `${prefix} ${formatTrajectoryCount(trajectories)}, with ${metricNames}.`,
    // The groups above name the unrecognised files.
    ...provenance.notices
      .filter(({ level, file }) => level !== "skipped" || file)
      .slice(0, MAX_LISTED_GROUPS)
      .map(({ level, file, text }) => `  ${level}: ${file ? `${file}: ` : ""}${text}`),
  ];
}

function listUnusedFields({ groups }: Survey, { mappings }: ImportChoices): string[] {
  return mappings.flatMap(({ groupIndex, isEnabled, layouts: [{ sections }] }) => {
    const fields = sections.flatMap((section) => section.fields);
    const eventFields = fields
      .filter(({ use }) => use === "events")
      .flatMap(({ eventKinds = [] }) =>
        eventKinds.filter((kind) => !kind.fields.some(isUsed)).map(({ label }) => `events of the kind ${label}`),
      );
    const names = [...eventFields, ...fields.filter((field) => !isUsed(field)).map(({ expression }) => expression)];
    const { glob, isLikelyData } = groups[groupIndex];
    if (!isEnabled)
      return isLikelyData
        ? [
            `No conversation was found in ${glob}. Its fields: ${formatList(
              fields.map(({ expression }) => expression),
              30,
            )}`,
          ]
        : [];
    return names.length > 0 ? [`Not mapped in ${glob}: ${formatList(names, 30)}`] : [];
  });
}

function listTrialDirectories({ groups }: Survey): string[] {
  const paths = groups
    .filter(({ kind, isLikelyData }) => isLikelyData || kind === "logs" || kind === "tables")
    .flatMap((group) => group.paths);
  const getTrialDirectory = (path: string): string => {
    const directories = path.split("/").slice(0, -1);
    return directories.slice(0, directories.findIndex(isTrialDirectory) + 1).join("/");
  };
  return rollups(paths, ({ length }) => length, getTrialDirectory)
    .filter(([directory, count]) => directory && count < paths.length)
    .slice(0, MAX_LISTED_VALUES)
    .map(
      ([directory, count]) =>
        `${directory}/ (${formatPlural(count, "file")}) may hold pilot or archived runs. To exclude it, add to sources: - exclude: [${JSON.stringify(`${directory}/**`)}]`,
    );
}

function formatList(values: string[], maxCount = MAX_LISTED_VALUES): string {
  return (
    values.slice(0, maxCount).join(", ") + (values.length > maxCount ? ` and ${values.length - maxCount} more` : "")
  );
}
