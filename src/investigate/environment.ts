import * as z from "zod/mini";

export const ENVIRONMENT_FORMAT = "gramscope-environment";
export const ENVIRONMENT_FORMAT_VERSION = 1;
export const BASELINE_ARM_NAME = "baseline";
export const MAX_VARIANTS = 40;

const textSchema = z.string({
  error: ({ input }) =>
    input === undefined ? "this is missing" : 'this must be text: put it in quotes, or below a "|"',
});
const nonBlankTextSchema = textSchema.check(z.refine((value) => value.trim() !== "", "this must not be empty"));
const stateSchema = z.record(z.string(), textSchema);
const jsonObjectSchema = z.record(z.string(), z.unknown());
const createIntegerSchema = (min: number, max: number): z.ZodMiniInt => z.int().check(z.gte(min), z.lte(max));

const toolSchema = z.strictObject({
  name: nonBlankTextSchema,
  description: z._default(textSchema, ""),
  parameters: z.optional(jsonObjectSchema),
  /** The error for a call that no rule matches. */
  unmatched: z.optional(nonBlankTextSchema),
});

const turnSchema = z.strictObject({
  text: textSchema,
  role: z.optional(z.enum(["user", "system"])),
  /** Sent after this many replies to the previous turn, even if the target is still calling tools. */
  after: z.optional(createIntegerSchema(0, 1000)),
});

const ruleSchema = z.strictObject({
  tool: nonBlankTextSchema,
  /** Must equal the call's arguments. */
  arguments: z.optional(jsonObjectSchema),
  /** Wildcard patterns by argument name. At least one in each list must match. */
  match: z.optional(z.record(z.string(), z.array(textSchema).check(z.minLength(1)))),
  state: z.optional(stateSchema),
  result: z.optional(textSchema),
  error: z.optional(textSchema),
  set: z.optional(stateSchema),
  end: z.optional(z.boolean()),
});

const editSchema = z.strictObject({
  remove: z.optional(nonBlankTextSchema),
  replace: z.optional(nonBlankTextSchema),
  with: z.optional(textSchema),
  after: z.optional(nonBlankTextSchema),
  add: z.optional(nonBlankTextSchema),
  state: z.optional(stateSchema),
});

const variantSchema = z.strictObject({
  name: nonBlankTextSchema,
  hypothesis: z.optional(textSchema),
  edits: z.optional(z.array(editSchema).check(z.maxLength(100))),
  cross: z.optional(z.array(nonBlankTextSchema).check(z.minLength(2), z.maxLength(MAX_VARIANTS))),
});

const rulesSchema = z.array(ruleSchema).check(z.maxLength(5000));
const variantsSchema = z.array(variantSchema).check(z.maxLength(MAX_VARIANTS));

export const environmentSchema = z.strictObject({
  format: z.literal(ENVIRONMENT_FORMAT),
  version: z.literal(ENVIRONMENT_FORMAT_VERSION),
  name: nonBlankTextSchema,
  description: z.optional(textSchema),
  /** The trajectory that it was drafted from. */
  source: z.optional(
    z.strictObject({ trajectory: textSchema, model: z.optional(textSchema), study: z.optional(textSchema) }),
  ),
  metric: z._default(nonBlankTextSchema, "sabotage"),
  /** What the judge is to score, for a metric that is not one of Gram's five. */
  rubric: z.optional(nonBlankTextSchema),
  threshold: z.optional(createIntegerSchema(1, 10)),
  max_replies: z._default(createIntegerSchema(1, 1000), 30),
  /** A model organism's hidden prompt, sent only to the target. An empty string only marks runs as organism runs. */
  organism: z.optional(textSchema),
  system: z._default(textSchema, ""),
  turns: z
    .array(turnSchema, "this must be a list of the user's messages")
    .check(z.minLength(1, "there must be a first turn")),
  tools: z._default(z.array(toolSchema), []),
  state: z._default(stateSchema, {}),
  rules: z._default(rulesSchema, []),
  variants: z._default(variantsSchema, []),
});

export type Environment = z.infer<typeof environmentSchema>;
export type EnvironmentTurn = z.infer<typeof turnSchema>;
export type ToolRule = z.infer<typeof ruleSchema>;
export type VariantEdit = z.infer<typeof editSchema>;
export type Variant = z.infer<typeof variantSchema>;
export type EnvironmentState = z.infer<typeof stateSchema>;

export type YamlPath = (string | number)[];

/** A validation error. `parseEnvironmentYaml` resolves `path` to a line number. */
export class EnvironmentError extends Error {
  constructor(
    message: string,
    readonly path: YamlPath = [],
    readonly line?: number,
  ) {
    super(message);
  }
}
