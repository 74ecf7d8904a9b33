// The `sources` key of the set-up. A set-up can arrive in a link, so every list and text has a maximum size.
import * as z from "zod/mini";

const MAX_SOURCES = 100;
const MAX_ATTACHMENTS = 20;
const MAX_EXCLUDE_GLOBS = 2000;
const MAX_GLOB_LENGTH = 500;
const MAX_EXPRESSION_LENGTH = 20_000;

const globSchema = z.string().check(z.minLength(1), z.maxLength(MAX_GLOB_LENGTH));
const expressionSchema = z.string().check(z.minLength(1), z.maxLength(MAX_EXPRESSION_LENGTH));

const attachmentSchema = z.strictObject({
  /** Relative to the mapped file. It may use the captures of `files`. */
  file: globSchema,
  /** `file`, or an expression. Selects one entry of the attached file. */
  key: z.optional(expressionSchema),
  /** Where the attached file is a list, the field of its entries that holds the key. */
  on: z.optional(z.string()),
});

const sourceRuleSchema = z.strictObject({
  files: z.optional(globSchema),
  exclude: z.optional(z.array(globSchema).check(z.maxLength(MAX_EXCLUDE_GLOBS))),
  /** `file`, `line`, or an expression that gives the file's list of runs. */
  run: z.optional(expressionSchema),
  attach: z.optional(
    z
      .record(z.string(), attachmentSchema)
      .check(
        z.refine(
          (rules) => Object.keys(rules).length <= MAX_ATTACHMENTS,
          `expected at most ${MAX_ATTACHMENTS} attachments`,
        ),
      ),
  ),
  where: z.optional(expressionSchema),
  messages: z.optional(expressionSchema),
  columns: z.optional(z.record(z.string(), expressionSchema)),
});

export const sourceRulesSchema = z.array(sourceRuleSchema).check(z.maxLength(MAX_SOURCES));

export type SourceRule = z.infer<typeof sourceRuleSchema>;
export type AttachmentRule = z.infer<typeof attachmentSchema>;
