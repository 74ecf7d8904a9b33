// The allow-list for study.json. Each object is built field by field, so that a new field is withheld by default.
import { type Table, findFactor, getScoreColumn } from "../study/columns";
import type { Manifest, Metric, ImportDiagnostic } from "../study/manifest";
import type { Qualification } from "../study/qualification-schema";
import { inheritQualifications } from "../study/qualifications";
import type { StudyConfig } from "../study/config-schema";
import { formatCount, formatPlural, formatTitle } from "../util/format";
import { type RedactionContext, isAllowListed } from "./redact-table";
import { findReferences } from "./config-references";

const DEFAULT_TITLE = "Study";

export type RedactedManifest = Pick<Manifest, "title" | "metrics" | "setup" | "provenance">;

export function redactManifest(source: Table, redaction: RedactionContext, erasedColumns: string[]): RedactedManifest {
  const { manifest, isWithheld, references, placeholders } = redaction;
  const hasPublicScore = ({ name }: Metric): boolean =>
    source.get(getScoreColumn(name))!.some((value, rowIndex) => value !== null && !isWithheld[rowIndex]);
  const withheldMetrics = new Set(manifest.metrics.filter((metric) => !hasPublicScore(metric)).map(({ name }) => name));

  const publicLogs = new Set(source.get("log")!.filter((_, rowIndex) => !isWithheld[rowIndex]));
  const isPublicLog = (path: string): boolean =>
    publicLogs.has(path) || Boolean(references.valuesByField.get("log")?.has(path.toLowerCase()));
  const logs = manifest.provenance.logs.map(({ path, format, created, trajectories }) => ({
    path: isPublicLog(path) ? path : placeholders.get("log", path),
    format,
    created,
    trajectories,
  }));
  // Without a title in the set-up, a study of one log is named after its file.
  const isTitleWithheld =
    manifest.setup.title === undefined &&
    manifest.provenance.logs.some(({ path }) => !isPublicLog(path) && path.replace(/\.\w+$/, "") === manifest.title);
  const title = isTitleWithheld ? DEFAULT_TITLE : manifest.title;

  const { batch, notices } = manifest.provenance;
  return {
    title,
    metrics: manifest.metrics.map((metric) => redactMetric(metric, withheldMetrics.has(metric.name), redaction)),
    setup: addErasureCaveat(redactStudyConfig(manifest.setup, withheldMetrics), erasedColumns),
    provenance: {
      logs,
      notices: summarizeNotices(notices),
      batch: batch && { created: batch.created, done: batch.done, total: batch.total },
      inherited: inheritQualifications(manifest)?.map((qualification) =>
        redactQualification(qualification, redaction, title),
      ),
    },
  };
}

function redactMetric(
  metric: Metric,
  isWithheldOnly: boolean,
  { manifest, metricNames, quotesSeed }: RedactionContext,
): Metric {
  const { type, direction, threshold, role, scale, min, max } = metric;
  const name = metricNames.get(metric.name)!;
  const label = name === metric.name ? metric.label : formatTitle(name);
  const redacted = { name, label, type, direction, threshold, role, scale, min, max };
  // The rubric of a metric that only withheld scenarios have describes those scenarios.
  if (isWithheldOnly) return redacted;
  // Where the rubric varies between runs, the import keeps the first, which can be a withheld run's.
  const hasSeveralRubrics = manifest.provenance.notices.some(({ text }) =>
    text.includes(`describe ${metric.name} with `),
  );
  const filterRubric = (rubric: string | undefined): string | undefined =>
    rubric === undefined || hasSeveralRubrics || quotesSeed(rubric) ? undefined : rubric;
  return {
    ...redacted,
    description: manifest.setup.metrics?.[metric.name]?.description ?? filterRubric(metric.description),
    definition: filterRubric(metric.definition),
    imported: metric.imported && { ...metric.imported, description: filterRubric(metric.imported.description) },
  };
}

/** Keeps the author's own text. The rules that derive columns name values of withheld runs. */
function redactStudyConfig(setup: StudyConfig, withheldMetrics: Set<string>): StudyConfig {
  const { title, description, source, caveats, main, design, claims, figures, views } = setup;
  const metrics = Object.entries(setup.metrics ?? {}).map(([name, settings]) => {
    const { label, description, type, direction, threshold, role, scale } = settings;
    const isRubricPublic = !withheldMetrics.has(name);
    return [name, { label, ...(isRubricPublic && { description }), type, direction, threshold, role, scale }];
  });
  const metricSettings = setup.metrics && Object.fromEntries(metrics);
  return { title, description, source, caveats, main, design, metrics: metricSettings, claims, figures, views };
}

/** A filter can quote withheld text. An empty one reads as "not recorded". */
function redactQualification(qualification: Qualification, redaction: RedactionContext, title: string): Qualification {
  const { manifest, metricNames } = redaction;
  if (!("filter" in qualification)) return qualification;
  const { valuesByField, hasTextSearch } = findReferences([qualification.filter]);
  const isPublicField = (name: string): boolean =>
    findFactor(manifest, name) ? isAllowListed(manifest, name) : metricNames.get(name) === name;
  const hasFreeText = hasTextSearch || /["“]/.test(qualification.filter);
  const filter = !hasFreeText && [...valuesByField.keys()].every(isPublicField) ? qualification.filter : "";
  if (qualification.kind !== "subset") return { ...qualification, filter };
  const { parent } = qualification;
  return {
    ...qualification,
    filter,
    parent: { ...parent, title: parent.title === manifest.title ? title : parent.title },
  };
}

function addErasureCaveat(setup: StudyConfig, erasedColumns: string[]): StudyConfig {
  if (erasedColumns.length === 0) return setup;
  const caveat =
    `Values of withheld trajectories were erased from these columns: ${erasedColumns.join(", ")}. ` +
    "Rates that filter or group by them can differ from those of the source study.";
  return { ...setup, caveats: [...new Set([...(setup.caveats ?? []), caveat])] };
}

/** Notices quote the logs. A reader must still learn that data may be missing. */
function summarizeNotices(notices: ImportDiagnostic[]): ImportDiagnostic[] {
  const damagedCount = notices.filter(({ level }) => level === "damaged").length;
  const text = `the import had ${formatPlural(notices.length, "notice")}, ${formatCount(damagedCount)} about damaged files; their text is withheld`;
  return notices.length === 0 ? [] : [{ level: damagedCount ? "damaged" : "note", file: null, text }];
}
