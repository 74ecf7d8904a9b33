import * as z from "zod/mini";

const headingSchema = z.string().check(z.minLength(1));
const headingsSchema = z.union(
  [headingSchema, z.array(headingSchema).check(z.minLength(1))],
  "expected a column heading or a list of them",
);

/** `rates` have no event count beside them. With neither `events` nor `rates`, each trial has the row's scores. */
const countColumnsSchema = z.strictObject({
  events: z.optional(headingsSchema),
  rates: z.optional(headingsSchema),
  /** A heading, or the number of trials in every row. */
  trials: z.pipe(z.union([headingSchema, z.int().check(z.positive())]), z.transform(String)),
});

/** False states that each row is one run. */
export const countRuleSchema = z.union(
  [z.literal(false), countColumnsSchema],
  "expected {events: <column>, trials: <column>}, or false if each row is one run",
);

export type CountRule = z.infer<typeof countColumnsSchema>;
