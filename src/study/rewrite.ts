// Writes a study from some of another's rows. A shard with any other content is re-encoded, so that no
// unselected row's text is copied.
import { extent } from "d3-array";
import { createBulkReader } from "./bulk-reader";
import { type Table, findFactor, getScoreColumn } from "./columns";
import type { ProgressCallback } from "./copy";
import { omitMetricDerivations } from "./derived-columns";
import { describeFactor } from "./factors";
import type { FileStore } from "../util/files";
import { type Manifest, type Metric, WITHHELD_COLUMN } from "./manifest";
import { readCopyableShard } from "./shard-copy";
import type { Study } from "./study";
import { StudyWriter } from "./writer";

export interface StudyRewriteSpec extends Pick<Manifest, "setup" | "provenance"> {
  /** For each new row, its index in the source study. */
  rows: number[];
  /** The new rows. One whose `shard` is null loses its transcript and summary. */
  table: Table;
  metrics: Metric[];
  /** Defaults to the source study's title. */
  title?: string;
}

export async function rewriteStudy(
  study: Study,
  spec: StudyRewriteSpec,
  destination: FileStore,
  onProgress?: ProgressCallback,
): Promise<Study> {
  const { manifest } = study;
  const { rows, provenance, title = manifest.title } = spec;
  // Factor rules can contain values from unselected rows, so only their results are kept.
  const { factors: _rules, scenario: _scenario, tables: _tables, ...setup } = spec.setup;
  if (setup.metrics) setup.metrics = omitMetricDerivations(setup.metrics);
  const table: Table = new Map([...spec.table].filter(([name]) => !name.startsWith("imported_")));

  const [reader, writer] = [await createBulkReader(study), new StudyWriter(destination)];
  const ids = table.get("id") as string[];
  const [shards, summaries] = [[...table.get("shard")!], rows.map(() => "")];
  const sourceShards = (await reader.readColumn("shard")) as number[];
  const indexesByShard = Map.groupBy(
    rows.keys().filter((i) => shards[i] !== null),
    (i) => sourceShards[rows[i]],
  );
  // By a source shard's index: the index of its copy, or undefined if it is re-encoded.
  const copiedShards = new Map<number, number | undefined>();
  for (const [i, row] of rows.entries()) {
    if (shards[i] === null) continue;
    const sourceShard = sourceShards[row];
    if (!copiedShards.has(sourceShard)) {
      const keptIds = indexesByShard.get(sourceShard)!.map((index) => ids[index]);
      const bytes = await readCopyableShard(study, sourceShard, keptIds);
      copiedShards.set(sourceShard, bytes && (await writer.addShard(bytes)));
    }
    shards[i] = copiedShards.get(sourceShard) ?? (await writer.addTranscript(ids[i], await reader.readTranscript(row)));
    summaries[i] = await reader.readSummary(row);
    onProgress?.(i / rows.length);
  }
  table.set("shard", shards);
  await writer.addSummaries(ids, summaries);

  const scoreColumns = new Set(spec.metrics.map(({ name }) => getScoreColumn(name)));
  const facets = new Set(manifest.factors.flatMap(({ name, facet }) => (facet ? [name] : [])));
  const factors = [...table.keys()]
    .filter((name) => !scoreColumns.has(name))
    .map((name) => {
      const { derived, ...factor } = describeFactor(name, table.get(name)!, facets.has(name));
      // The type of an all-null column cannot be inferred.
      const { type = factor.type, definition } = findFactor(manifest, name) ?? {};
      // A definition could quote withheld text.
      return { ...factor, type, ...(definition && !table.has(WITHHELD_COLUMN) && { definition }) };
    });
  const metrics = spec.metrics.map(({ derived, ...metric }) => withScoreRange(metric, table));
  return writer.finishConfigured({ table, factors, metrics }, { setup, title, provenance });
}

export function withScoreRange(metric: Metric, table: Table): Metric {
  const values = metric.type === "category" ? [] : (table.get(getScoreColumn(metric.name)) as number[]);
  const [min = null, max = null] = extent(values);
  return { ...metric, min, max };
}
