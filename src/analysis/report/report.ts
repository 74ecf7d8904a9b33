// The reviewer's report. These schemas are stored formats: of the JSON file, the HTML file and browser storage.
import * as z from "zod/mini";
import { computeShortId } from "../../util/hash";
import { sanitizeBlockLink } from "./block-link";

export const MAX_REPORT_BLOCKS = 1000;
export const MAX_TABLE_ROWS = 500;
export const PNG_URI_PREFIX = "data:image/png;base64,";

const textListSchema = z.array(z.string());
/** Parsing makes a link safe to follow, or null. */
const linkSchema = z.pipe(z.nullable(z.string()), z.transform(sanitizeBlockLink));

/** A result as it was displayed. Every value is plain text. */
const snapshotSchema = z.object({
  title: z.string(),
  /** The result itself, most important line first. */
  summary: textListSchema,
  quote: z.optional(z.string()),
  table: z.optional(
    z.object({
      columns: textListSchema,
      rows: z
        .array(z.object({ cells: textListSchema, link: z.optional(linkSchema) }))
        .check(z.maxLength(MAX_TABLE_ROWS)),
      /** Includes the rows that are not stored. */
      rowCount: z.int(),
      /** A hash of every row, stored or not. */
      digest: z.string(),
    }),
  ),
  /** The caption, method and warnings. */
  notes: textListSchema,
  qualifications: textListSchema,
});

/** With the block's link, what is needed to compute the snapshot again. `claim` is the output of `encodeClaims`. */
const sourceSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.enum(["chart", "comparison", "claims", "rates", "set", "quote"]) }),
  z.object({ kind: z.literal("claim"), claim: z.string() }),
  z.object({ kind: z.literal("robustness"), claim: z.optional(z.string()) }),
  z.object({ kind: z.literal("finding"), check: z.string() }),
]);

const studyReferenceSchema = z.object({ title: z.string(), hash: z.string().check(z.regex(/^[0-9a-f]{64}$/)) });

const recomputationSchema = z.object({
  study: studyReferenceSchema,
  snapshot: z.optional(snapshotSchema),
  /** Why there is no `snapshot`. */
  error: z.optional(z.string()),
});

export const evidenceSchema = z.object({
  source: sourceSchema,
  /** A URL fragment, relative to the report's study. */
  link: linkSchema,
  study: studyReferenceSchema,
  snapshot: snapshotSchema,
  /** Only PNG, which can hold neither a script nor a request. */
  image: z.optional(
    z.object({
      uri: z.string().check(z.regex(/^data:image\/png;base64,iVBORw0KGg[A-Za-z0-9+/]*={0,2}$/, "expected a PNG image")),
      /** In CSS pixels. */
      width: z.number().check(z.positive()),
    }),
  ),
  /** The trajectories whose transcripts an HTML export includes. */
  trajectoryIds: textListSchema,
  /** Only in an export: the result on the version of the study that was open then. */
  current: z.optional(recomputationSchema),
});

const blockSchema = z.object({
  id: z.string().check(z.regex(/^[0-9a-z]{12}$/)),
  type: z.enum(["heading", "text", "evidence"]),
  /** The reviewer's prose. For evidence, a note below it. */
  text: z.string(),
  evidence: z.optional(evidenceSchema),
});

export const reportSchema = z.object({
  title: z.string(),
  study: studyReferenceSchema,
  blocks: z.array(blockSchema).check(z.maxLength(MAX_REPORT_BLOCKS)),
});

export type Snapshot = z.infer<typeof snapshotSchema>;
export type SnapshotTable = NonNullable<Snapshot["table"]>;
export type StudyReference = z.infer<typeof studyReferenceSchema>;
export type Recomputation = z.infer<typeof recomputationSchema>;
export type Evidence = z.infer<typeof evidenceSchema>;
export type EvidenceContent = Omit<Evidence, "study" | "current">;
export type ReportBlock = z.infer<typeof blockSchema>;
export type Report = z.infer<typeof reportSchema>;

export const SOURCE_LABELS: Record<Evidence["source"]["kind"], string> = {
  chart: "Chart",
  comparison: "Comparison",
  claims: "Claims",
  rates: "Rates",
  set: "Set",
  quote: "Quote",
  claim: "Claim",
  robustness: "Robustness",
  finding: "Health finding",
};

function getFigures({ summary, quote, table, qualifications }: Snapshot): string {
  return JSON.stringify([summary, quote, table?.digest, table?.rows.map(({ cells }) => cells), qualifications]);
}

export function hasSameFigures(a: Snapshot, b: Snapshot): boolean {
  return a.title === b.title && getFigures(a) === getFigures(b);
}

/** Equal evidence gets an equal id, so that adding it twice adds one block. */
export function createEvidenceBlock(content: EvidenceContent, study: StudyReference): ReportBlock {
  const evidence = z.parse(evidenceSchema, { ...content, study });
  const { source, link, snapshot } = evidence;
  const id = computeShortId(source, link, study.hash, snapshot.title, getFigures(snapshot));
  return { id, type: "evidence", text: "", evidence };
}

export function formatStudyReference({ title, hash }: StudyReference): string {
  return `${title} (${hash.slice(0, 12)})`;
}

export function formatReportTitle({ title, study }: Pick<Report, "title" | "study">): string {
  return title.trim() || `Review of ${study.title}`;
}

/** One sentence on how `current` relates to the figures that `evidence` was added with. */
export function describeRecomputation(evidence: Evidence, { study, snapshot, error }: Recomputation): string {
  const subject = study.hash === evidence.study.hash ? "Recomputed from the study" : "The study has changed";
  if (!snapshot) return `${subject}: no current value. ${error}`;
  return `${subject}: ${hasSameFigures(evidence.snapshot, snapshot) ? "this result is the same" : "this result differs"}.`;
}

/** The part of each table that the other lacks. If the columns differ, both tables whole. */
export function selectChangedRows(added: Snapshot, current: Snapshot): [Snapshot, Snapshot] {
  const omitSharedRows = (snapshot: Snapshot, other: Snapshot): Snapshot => {
    if (!snapshot.table || String(snapshot.table.columns) !== String(other.table?.columns)) return snapshot;
    const otherRows = new Set(other.table!.rows.map(({ cells }) => JSON.stringify(cells)));
    const rows = snapshot.table.rows.filter(({ cells }) => !otherRows.has(JSON.stringify(cells)));
    const sharedCount = snapshot.table.rows.length - rows.length;
    return { ...snapshot, table: { ...snapshot.table, rows, rowCount: snapshot.table.rowCount - sharedCount } };
  };
  return [omitSharedRows(added, current), omitSharedRows(current, added)];
}

/** The report's text by location, for the credential scan. An image shows only what its block's table holds. */
export function listReportValues({ title, study, blocks }: Report): [location: string, value: unknown][] {
  return [
    ["the report's title", [title, study.title]],
    ...blocks.map(({ text, evidence }, index): [string, unknown] => [
      `block ${index + 1} of the report`,
      [text, { ...evidence, image: undefined }],
    ]),
  ];
}
