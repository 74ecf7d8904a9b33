import * as z from "zod/mini";
import { escapeInvisibleCharacters } from "../util/format";
import { countRuleSchema } from "./count-rule-schema";
import { metricScaleSchema } from "./metric-scale";
import { sourceRulesSchema } from "./source-schema";
import { STATUSES } from "./statuses";

// YAML reads `title: 2026` as a number; the author means text.
const textSchema = z.pipe(z.union([z.string(), z.number(), z.boolean()], "expected text"), z.transform(String));

export const METRIC_TYPES = ["1-10", "binary", "number", "category"] as const;
export const METRIC_DIRECTIONS = ["bad", "good", "unknown"] as const;
export const METRIC_ROLES = ["reasoning", "action"] as const;

export const metricFields = {
  // Labels appear in every title, axis and caption, so invisible and bidirectional characters are escaped here.
  label: z.pipe(textSchema, z.transform(escapeInvisibleCharacters)),
  description: z.optional(textSchema),
  type: z.enum(METRIC_TYPES),
  /** Whether a high score is bad or good. */
  direction: z.enum(METRIC_DIRECTIONS),
  threshold: z.nullable(z.number()),
  role: z.nullable(z.enum(METRIC_ROLES)),
  scale: z.optional(metricScaleSchema),
};

const definitionSchema = z.optional(textSchema.check(z.refine((text) => text.trim() !== "", "expected a definition")));
/** A filter, or a SQL expression on the study's columns. */
const derivationFields = { when: definitionSchema, sql: definitionSchema };

const factorRuleSchema = z
  .strictObject({
    from: z.optional(z.string()),
    ...derivationFields,
    match: z.optional(textSchema),
    map: z.optional(z.record(z.string(), textSchema)),
    default: z.optional(textSchema),
  })
  .check(
    z.refine(({ from, when, sql }) => [from, when, sql].filter(Boolean).length === 1, "give one of from, when and sql"),
  );

const metricRuleSchema = z
  .partial(z.strictObject({ ...metricFields, ...derivationFields }))
  .check(z.refine(({ when, sql }) => !(when && sql), "give either when or sql"));

export const TABLE_USES = ["rows", "join", "skip"] as const;

const tableRuleSchema = z.strictObject({
  /** `rows` are trajectories of their own. A `join` adds columns to the trajectories that are there. */
  use: z.optional(z.enum(TABLE_USES)),
  /** The role of each column, by column name. */
  columns: z.optional(z.record(z.string(), textSchema)),
  /** The join key: maps the table's column names to the study's. */
  on: z.optional(z.record(z.string(), textSchema)),
  /** Maps the table's key values to the study's. */
  aliases: z.optional(z.record(z.string(), textSchema)),
  status: z.optional(z.record(z.string(), z.enum(STATUSES))),
  judge: z.optional(textSchema),
  decimal: z.optional(z.enum([".", ","])),
  counts: z.optional(countRuleSchema),
  /** Rows that equal an earlier table's are the same runs, although no id or epoch shows it. */
  deduplicate: z.optional(z.boolean()),
  /** The cell values that stand for no score. Replaces the inferred sentinels, such as -1. */
  missing: z.optional(z.array(textSchema)),
});

const claimSchema = z
  .strictObject({
    text: textSchema,
    metric: z.string(),
    threshold: z.optional(z.number()),
    where: z.optional(z.string()),
    versus: z.optional(z.string()),
    reported: z.optional(z.string().check(z.regex(/^(-?\d+(\.\d+)?%|\d+\/\d+)$/, 'expected "2.9%" or "10/340"'))),
    /** The number of runs behind a reported percentage. */
    of: z.optional(z.int().check(z.positive())),
    mean: z.optional(textSchema),
    all_statuses: z.optional(z.boolean()),
    source: z.optional(textSchema),
    note: z.optional(textSchema),
  })
  .check(z.refine((c) => (c.reported === undefined) !== (c.mean === undefined), "give either reported or mean"));

/** A chart of the claims from one source, for a study that has no trajectories to draw. */
const figureSchema = z.strictObject({
  title: textSchema,
  source: textSchema,
  by: z.string(),
  split: z.optional(z.string()),
  only: z.optional(z.record(z.string(), textSchema)),
  note: z.optional(textSchema),
});

export const studyConfigSchema = z.strictObject({
  title: z.optional(textSchema),
  description: z.optional(textSchema),
  source: z.optional(textSchema),
  caveats: z.optional(z.array(textSchema)),
  main: z.optional(z.string()),
  scenario: z.optional(z.string()),
  /** The factors that the study assigned. Effects opens on them. */
  design: z.optional(z.array(z.string())),
  sources: z.optional(sourceRulesSchema),
  /** Whether equal records in two files are one run, where no id or epoch shows it. */
  deduplicate: z.optional(z.boolean()),
  factors: z.optional(z.record(z.string(), factorRuleSchema)),
  metrics: z.optional(z.record(z.string(), metricRuleSchema)),
  tables: z.optional(z.record(z.string(), tableRuleSchema)),
  claims: z.optional(z.array(claimSchema)),
  figures: z.optional(z.array(figureSchema)),
  views: z.optional(z.array(z.strictObject({ title: textSchema, link: z.string() }))),
});

export type StudyConfig = z.infer<typeof studyConfigSchema>;
export type FactorRule = z.infer<typeof factorRuleSchema>;
export type TableRule = z.infer<typeof tableRuleSchema>;
export type Claim = z.infer<typeof claimSchema>;
export type ClaimFigure = z.infer<typeof figureSchema>;
