import * as z from "zod/mini";
import english from "zod/v4/locales/en.js";

z.config(english());

/** Throws an error with `fileName`, the field path and the first schema violation. */
export function validateSchema<T>(schema: z.ZodMiniType<T>, data: unknown, fileName: string): T {
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const { path, message } = result.error.issues[0];
  throw new Error(`${fileName}${path.length ? `, at ${path.join(".")}` : ""}: ${message}`);
}
