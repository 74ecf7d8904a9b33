import * as z from "zod/mini";
import { computeSha256 } from "../util/hash";
import { assertSupportedVersion } from "../util/format-version";
import { stringifyWithSortedKeys } from "../util/json";
import { qualificationSchema, selectionSchema } from "./qualification-kinds";
import { TABLE_USES, metricFields, studyConfigSchema } from "./config-schema";
import { validateSchema } from "../util/validate";

export const STUDY_FORMAT = "gramscope-study";
/** Version 2 adds the chart table. A study without one is written as version 1. */
export const STUDY_FORMAT_VERSION = 2;
/** Of the `gramscope` object in exported logs and conversations. */
export const EXPORT_VERSION = 1;

export const MANIFEST_FILE = "study.json";
export const TABLE_FILE = "trajectories.parquet";
/** The table without its ids and free text. Only a large study has it. */
export const CHART_TABLE_FILE = "chart-table.parquet";
/** Lists the shards and summaries, so that the manifest stays small however large the study is. */
export const CHECKSUMS_FILE = "checksums.json";
export const PRECOMPUTED_RESULTS_FILE = "saved.json";
/** The source tables, so that the page can map and join them again. Never copied or published. */
export const SOURCE_TABLES_FILE = "tables.json";
/** What an import needs to add logs to the study later. It is never zipped or published. */
export const IMPORT_STATE_FILE = "import-state.json";
/** Marks trajectories whose text was withheld. The column is absent if there are none. */
export const WITHHELD_COLUMN = "withheld";
export const SUMMARIES_PER_FILE = 256;

export function getNumberedFilePath(directory: "transcripts" | "summaries", index: number): string {
  return `${directory}/${String(index).padStart(5, "0")}.parquet`;
}

const NUMBERED_FILE_PATTERN = /^(transcripts|summaries)\/\d+\.parquet$/;

/** Whether `path`, relative to the study directory, is one of a study's files. */
export function isStudyPath(path: string): boolean {
  return (
    [
      MANIFEST_FILE,
      TABLE_FILE,
      CHART_TABLE_FILE,
      CHECKSUMS_FILE,
      PRECOMPUTED_RESULTS_FILE,
      SOURCE_TABLES_FILE,
      IMPORT_STATE_FILE,
    ].includes(path) || NUMBERED_FILE_PATTERN.test(path)
  );
}

const nameSchema = z.string().check(z.regex(/^[\p{L}\p{N}_]+$/u));

const factorSchema = z.object({
  name: nameSchema,
  type: z.enum(["text", "number", "boolean"]),
  /** Whether the factor is offered as a facet. Constant and free-text columns can only be filtered. */
  facet: z.boolean(),
  /** Distinct values, with "missing" as one. */
  distinct: z.number(),
  /** All values, sorted. Absent for a high-cardinality factor. */
  values: z.optional(z.array(z.union([z.string(), z.number(), z.boolean()]))),
  /** Two values differ only in case, so filters must not ignore it. */
  matchCase: z.optional(z.boolean()),
  /** Created by the config, not by the import. */
  derived: z.optional(z.boolean()),
  /** The filter or SQL expression that its values were computed from. */
  definition: z.optional(z.string()),
});

const metricFieldsSchema = z.object(metricFields);
const metricSchema = z.extend(metricFieldsSchema, {
  name: nameSchema,
  min: z.nullable(z.number()),
  max: z.nullable(z.number()),
  /** The imported values, if the config overrides them. */
  imported: z.optional(metricFieldsSchema),
  derived: factorSchema.shape.derived,
  definition: factorSchema.shape.definition,
});

const importDiagnosticSchema = z.object({
  /** `damaged`: data may be missing. `skipped`: not a log. `note`: a choice that the import made. */
  level: z.enum(["damaged", "skipped", "note"]),
  file: z.nullable(z.string()),
  text: z.string(),
});

const logSchema = z.object({
  path: z.string(),
  format: z.string(),
  created: z.nullable(z.string()),
  trajectories: z.number(),
  /** Its records have no global identifier, so an equal id in another study shows only equal content. */
  content_ids: z.optional(z.boolean()),
});

/** Present when a batch wrote the study. The batch is incomplete while `done` is less than `total`. */
const batchSchema = z.object({
  name: z.optional(z.string()),
  /** ISO 8601. */
  created: z.optional(z.string()),
  done: z.number(),
  total: z.number(),
});

const checksumSchema = z.object({ bytes: z.number(), sha256: z.string() });
// The pattern keeps every path inside the study.
const checksumsSchema = z.record(z.string().check(z.regex(NUMBERED_FILE_PATTERN)), checksumSchema);

const manifestSchema = z.object({
  format: z.literal(STUDY_FORMAT),
  version: z.literal([1, STUDY_FORMAT_VERSION]),
  title: z.string(),
  trajectories: z.number(),
  /** Present if some rows are copies of one trial for several events: the number of rows without the copies. */
  trials: z.optional(z.number()),
  factors: z.array(factorSchema),
  metrics: z.array(metricSchema),
  setup: studyConfigSchema,
  provenance: z.object({
    logs: z.array(logSchema),
    notices: z.array(importDiagnosticSchema),
    /** The source tables. An `offered` table is unused until the config sets its `use`. */
    tables: z.optional(
      z.array(
        z.object({
          path: z.string(),
          use: z.enum([...TABLE_USES, "offered"]),
          /** The headings of a join's key. */
          key: z.optional(z.array(z.string())),
        }),
      ),
    ),
    /** Present when the study is a saved subset of another. */
    selection: z.optional(selectionSchema),
    batch: z.optional(batchSchema),
    /** Qualifications of the studies and exports that this study was made from. */
    inherited: z.optional(z.array(qualificationSchema)),
    /** Present when the study has every score of the study `parentHash`, but only the transcripts that a report cites. */
    excerpt: z.optional(z.object({ parentHash: z.string().check(z.regex(/^[0-9a-f]{64}$/)), transcripts: z.int() })),
  }),
  files: z.strictObject({
    [TABLE_FILE]: checksumSchema,
    [CHART_TABLE_FILE]: z.optional(checksumSchema),
    [CHECKSUMS_FILE]: checksumSchema,
  }),
});

export type Factor = z.infer<typeof factorSchema>;
export type Metric = z.infer<typeof metricSchema>;
export type ImportDiagnostic = z.infer<typeof importDiagnosticSchema>;
export type LogRecord = z.infer<typeof logSchema>;
export type StudySelection = z.infer<typeof selectionSchema>;
export type BatchProvenance = z.infer<typeof batchSchema>;
export type Checksums = z.infer<typeof checksumsSchema>;
export type Manifest = z.infer<typeof manifestSchema>;

function parseJson(bytes: Uint8Array, file: string): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch (cause) {
    throw new Error(`${file} is not valid JSON`, { cause });
  }
}

export function parseChecksums(bytes: Uint8Array): Checksums {
  return validateSchema(checksumsSchema, parseJson(bytes, CHECKSUMS_FILE), CHECKSUMS_FILE);
}

export function parseManifest(bytes: Uint8Array): Manifest {
  const data = parseJson(bytes, MANIFEST_FILE) as { format?: unknown; version?: unknown } | null;
  if (data?.format !== STUDY_FORMAT) throw new Error(`${MANIFEST_FILE} does not describe a Gramscope study`);
  assertSupportedVersion(MANIFEST_FILE, data.version, STUDY_FORMAT_VERSION);
  return validateSchema(manifestSchema, data, MANIFEST_FILE);
}

/** Covers the data and everything that affects counting. Excludes provenance, which depends on the logs' directory. */
export function computeStudyHash({ files, factors, metrics, setup }: Manifest): string {
  return computeSha256(stringifyWithSortedKeys({ files, factors, metrics, setup }));
}
