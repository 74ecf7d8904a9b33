// Stores a study's source tables, and reapplies table rules when its set-up changes.
import * as z from "zod/mini";
import type { Value } from "../../study/columns";
import { type ProgressCallback, copyStudyWithTable } from "../../study/copy";
import { type FileStore, encodeJson } from "../../util/files";
import { SOURCE_TABLES_FILE, type Metric, type ImportDiagnostic } from "../../study/manifest";
import { inheritQualifications, isSubsetCaveat } from "../../study/qualifications";
import { StudyReader } from "../../study/reader";
import { removeStudyConfig } from "../../study/apply-config";
import type { StudyConfig } from "../../study/config-schema";
import type { Study } from "../../study/study";
import { validateSchema } from "../../util/validate";
import { isRecord } from "../../util/json";
import { readImportState, writeImportState } from "../import-state";
import { retainSources } from "../mapping/stored-sources";
import { type LogImportResult, type ImportSources, addTables } from "./add-tables";
import { findTableRule } from "./rules";
import type { SourceTable } from "./source-table";

const SOURCE_TABLES_VERSION = 1;
/** Distinguishes our tables.json from any other file of that name. */
export const SOURCE_TABLES_PREFIX = `{"version":${SOURCE_TABLES_VERSION},"base":`;

// Cells can number 50,000,000, so only the structure is checked. `metrics` and `provenance` are as in study.json.
const createArraySchema = <Item>(): z.ZodMiniCustom<Item[]> => z.custom<Item[]>(Array.isArray);
const sourceTablesSchema = z.object({
  base: z.object({
    imported: z.object({
      table: z.array(z.tuple([z.string(), createArraySchema<Value>()])),
      metrics: createArraySchema<Metric>(),
    }),
    provenance: z.custom<LogImportResult["provenance"]>(isRecord),
  }),
  sheets: z.array(
    z.object({
      path: z.string(),
      id_salt: z.optional(z.string()),
      headings: z.array(z.string()),
      columns: z.array(createArraySchema<Value>()),
      lines: createArraySchema<number>(),
      delimiter: z.optional(z.string()),
    }),
  ),
});

export async function writeSourceTables(store: FileStore, { base, sourceTables }: ImportSources): Promise<void> {
  const stored: z.infer<typeof sourceTablesSchema> = {
    base: {
      imported: { table: [...base.imported.table], metrics: base.imported.metrics },
      provenance: base.provenance,
    },
    sheets: sourceTables.map((sourceTable) => ({
      path: sourceTable.path,
      id_salt: sourceTable.idSalt,
      headings: sourceTable.columnNames,
      columns: sourceTable.columns,
      lines: sourceTable.lineNumbers,
      delimiter: sourceTable.delimiter,
    })),
  };
  await store.write(
    SOURCE_TABLES_FILE,
    encodeJson({ version: SOURCE_TABLES_VERSION, base: stored.base, sheets: stored.sheets }),
  );
}

async function readSourceTables({ manifest, source }: Study): Promise<ImportSources | undefined> {
  // Some hosts answer a request for a missing file with their index page.
  const bytes = manifest.provenance.tables && (await source.read(SOURCE_TABLES_FILE));
  const text = bytes ? new TextDecoder().decode(bytes) : "";
  if (!text.startsWith(SOURCE_TABLES_PREFIX)) return undefined;
  const { base, sheets: sourceTables } = validateSchema(sourceTablesSchema, JSON.parse(text), SOURCE_TABLES_FILE);
  return {
    base: {
      imported: { table: new Map(base.imported.table), metrics: base.imported.metrics },
      provenance: base.provenance,
    },
    sourceTables: sourceTables.map((sourceTable) => ({
      path: sourceTable.path,
      idSalt: sourceTable.id_salt,
      columnNames: sourceTable.headings,
      columns: sourceTable.columns,
      lineNumbers: sourceTable.lines,
      delimiter: sourceTable.delimiter,
    })),
  };
}

/** The study before its set-up. If its source tables were not stored, their rows and columns are part of `base`. */
export async function loadImportSources(study: Study): Promise<ImportSources> {
  return (await readSourceTables(study)) ?? { base: await readBaseImport(study), sourceTables: [] };
}

export async function readBaseImport(study: Study): Promise<LogImportResult> {
  const { manifest } = study;
  return {
    imported: removeStudyConfig(manifest, await new StudyReader(study).readTable()),
    provenance: manifest.provenance,
  };
}

/** The stored tables whose use is "offered" or "skip". */
export async function readUnusedTables(study: Study): Promise<SourceTable[]> {
  const unusedTables = study.manifest.provenance.tables?.filter(({ use }) => use === "offered" || use === "skip") ?? [];
  const storedSources = unusedTables.length > 0 ? await readSourceTables(study) : undefined;
  return (
    storedSources?.sourceTables.filter((sourceTable) => unusedTables.some(({ path }) => path === sourceTable.path)) ??
    []
  );
}

/** Applies `setup` to the tables. One of `appliedRules` may name a table that is no longer available. */
export function applyTableRules(
  { base, sourceTables }: ImportSources,
  setup: StudyConfig,
  appliedRules: StudyConfig["tables"][],
  isFinal = false,
): LogImportResult {
  const isPending = ([name, rule]: [string, unknown]): boolean =>
    sourceTables.some(({ path }) => findTableRule(setup, path) === rule) ||
    appliedRules.every((rules) => JSON.stringify(rule) !== JSON.stringify(rules?.[name]));
  const tables = Object.fromEntries(Object.entries(setup.tables ?? {}).filter(isPending));
  return addTables(base, sourceTables, { ...setup, tables }, isFinal);
}

export function reapplyTableRules({ manifest }: Study, sources: ImportSources, setup: StudyConfig): LogImportResult {
  return applyTableRules(sources, setup, [manifest.setup.tables]);
}

/** A table that is given again replaces the earlier one of its path. */
export function combineSourceTables(existingTables: SourceTable[], addedTables: SourceTable[]): SourceTable[] {
  return [
    ...new Map([...existingTables, ...addedTables].map((sourceTable) => [sourceTable.path, sourceTable])).values(),
  ];
}

interface ReconfigureOptions {
  /** Tables to add, and notices about others that came with them. */
  sourceTables?: SourceTable[];
  notices?: ImportDiagnostic[];
  keepTables?: boolean;
  progress?: ProgressCallback;
}

/** The same study as importing its logs and tables with `setup` would give. */
export async function reconfigureStudy(
  study: Study,
  setup: StudyConfig,
  destination: FileStore,
  options: ReconfigureOptions = {},
): Promise<Study> {
  if (!options.sourceTables?.length) setup = retainSources(study.manifest.setup, setup);
  const { base, sourceTables } = await loadSourcesWithTables(study, options.sourceTables ?? []);
  const provenance = { ...base.provenance, notices: [...base.provenance.notices, ...(options.notices ?? [])] };
  // An older subset is marked only by a caveat, which `setup` may lack.
  if (study.manifest.setup.caveats?.some(isSubsetCaveat) && !setup.caveats?.some(isSubsetCaveat)) {
    provenance.inherited = inheritQualifications(study.manifest);
  }
  const sources = { base: { ...base, provenance }, sourceTables };
  const isFinal = !options.keepTables && Boolean(options.sourceTables?.length);
  const contents = {
    ...applyTableRules(sources, setup, [study.manifest.setup.tables], isFinal),
    setup,
    title: study.manifest.title,
  };
  if (options.keepTables && sources.sourceTables.length > 0) await writeSourceTables(destination, sources);
  await writeImportState(destination, await readImportState(study));
  return copyStudyWithTable(study, contents, destination, options.progress);
}

/** The sources plus `addedTables`. Earlier tables become part of `base` if `addedTables` could displace their data. */
async function loadSourcesWithTables(study: Study, addedTables: SourceTable[]): Promise<ImportSources> {
  const usedTables = study.manifest.provenance.tables?.filter(({ use }) => use === "rows" || use === "join") ?? [];
  const canDisplace = usedTables.some(({ path, use }) =>
    addedTables.some((sourceTable) => use === "rows" || sourceTable.path === path),
  );
  const { base, sourceTables } = canDisplace
    ? { base: await readBaseImport(study), sourceTables: await readUnusedTables(study) }
    : await loadImportSources(study);
  return { base, sourceTables: combineSourceTables(sourceTables, addedTables) };
}
