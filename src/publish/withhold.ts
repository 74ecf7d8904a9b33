// Studies that keep the scores of some scenarios and none of their text.
import { getKnownDirection } from "../importers/known-metrics";
import { type Table, type Value, getScoreColumn } from "../study/columns";
import type { ProgressCallback } from "../study/copy";
import type { FileStore } from "../util/files";
import { StudyReader } from "../study/reader";
import { rewriteStudy } from "../study/rewrite";
import type { Study } from "../study/study";
import { tokenizeAll } from "./phrase-index";
import { Placeholders } from "./placeholders";
import { redactManifest } from "./redact-manifest";
import { type RedactionContext, redactTable } from "./redact-table";
import { type WithheldSelection, selectWithheldRuns } from "./select-withheld";
import { findConfigReferences } from "./config-references";

/** What the author must review about one study that has withheld runs. */
export interface WithholdingReport {
  title: string;
  scenarioCount: number;
  trajectoryCount: number;
  publishedValues: Map<string, Value[]>;
  /** The published names of the metrics that withheld runs have scores for. */
  metricNames: string[];
  renamedMetricCount: number;
  omittedColumnCount: number;
  erasedColumns: string[];
  /** A claim or saved view searches the text, which readers cannot do in withheld runs. */
  hasTextSearch: boolean;
}

export interface Withholding {
  /** In the order of the input. */
  studies: Study[];
  reports: WithholdingReport[];
  selection: WithheldSelection;
}

interface WithholdingSource {
  study: Study;
  table: Table;
  isWithheld: boolean[];
}

/** `matchedRows` has the row indexes that the filters match in each of `studies`. */
export async function withholdRuns(
  studies: Study[],
  matchedRows: (readonly number[])[],
  createStore: () => FileStore,
  progress?: ProgressCallback,
): Promise<Withholding> {
  const selection = await selectWithheldRuns(studies, matchedRows, (fraction) => progress?.(fraction / 2));
  const placeholders = new Placeholders();
  const sources: WithholdingSource[] = [];
  for (const study of studies) {
    const table = await new StudyReader(study).readTable();
    sources.push({ study, table, isWithheld: table.get("id")!.map(() => false) });
    for (const values of table.values()) placeholders.reserve(new Set(values));
    placeholders.reserve(study.manifest.metrics.map(({ name }) => name));
  }
  for (const { studyIndex, rowIndex } of selection.runs) sources[studyIndex].isWithheld[rowIndex] = true;
  const publicMetricNames = new Set(sources.flatMap((source) => listScoredMetrics(source, false)));
  const quotesSeed = (text: string): boolean =>
    tokenizeAll(text).some((candidate) => selection.seedIndex.findQuotedSeed(candidate));

  const withholding: Withholding = { studies: [], reports: [], selection };
  for (const source of sources) {
    const { study, table, isWithheld } = source;
    // A rerun's metadata names the trajectory that it came from.
    selection.metadata.markPublic(table.get("id"));
    if (!isWithheld.includes(true)) {
      withholding.studies.push(study);
      continue;
    }
    const { manifest } = study;
    const references = findConfigReferences(manifest.setup);
    // A metric's name is a key from the logs. If no run is open, no name is specific to the withheld ones.
    const isPublicMetric = (name: string): boolean =>
      publicMetricNames.size === 0 ||
      references.valuesByField.has(name) ||
      Object.hasOwn(manifest.setup.metrics ?? {}, name) ||
      [name, name.replace(/_\d+$/, "")].some(
        (candidate) => publicMetricNames.has(candidate) || getKnownDirection(candidate),
      );
    const metricNames = new Map(
      manifest.metrics.map(({ name }) => [name, isPublicMetric(name) ? name : placeholders.getMetricName(name)]),
    );
    const redaction: RedactionContext = { manifest, isWithheld, references, metricNames, placeholders, quotesSeed };
    const { table: redactedTable, publishedValues, omittedColumnCount, erasedColumns } = redactTable(table, redaction);
    const redactedManifest = redactManifest(table, redaction, erasedColumns);
    const changes = { ...redactedManifest, rows: [...isWithheld.keys()], table: redactedTable };
    withholding.studies.push(
      await rewriteStudy(study, changes, createStore(), (fraction) => progress?.((1 + fraction) / 2)),
    );

    const scenarios = table.get("scenario")!.filter((name, rowIndex) => name !== null && isWithheld[rowIndex]);
    withholding.reports.push({
      title: redactedManifest.title,
      scenarioCount: new Set(scenarios).size,
      trajectoryCount: isWithheld.filter(Boolean).length,
      publishedValues,
      metricNames: listScoredMetrics(source, true).map((name) => metricNames.get(name)!),
      renamedMetricCount: [...metricNames].filter(([name, publishedName]) => name !== publishedName).length,
      omittedColumnCount,
      erasedColumns,
      hasTextSearch: references.hasTextSearch,
    });
    const { logs } = redactedManifest.provenance;
    selection.metadata.markPublic([[...publishedValues.values()], [...redactedTable.keys()], logs]);
  }
  return withholding;
}

function listScoredMetrics({ study, table, isWithheld }: WithholdingSource, inWithheldRuns: boolean): string[] {
  return study.manifest.metrics
    .map(({ name }) => name)
    .filter((name) =>
      table
        .get(getScoreColumn(name))!
        .some((value, rowIndex) => value !== null && isWithheld[rowIndex] === inWithheldRuns),
    );
}
