import * as z from "zod/mini";
import { sourceEndpointsSchema } from "./endpoints";
import { sourcePointerSchema } from "./pointer";

/** The id of the JSON element that carries the settings from the command line to the page. */
export const SOURCE_SETTINGS_ID = "source-settings";

export const sourceSettingsSchema = z.object({
  endpoints: z.prefault(sourceEndpointsSchema, {}),
  /** By the id of the served study. */
  pointers: z._default(z.record(z.string(), sourcePointerSchema), {}),
});

export type SourceSettings = z.infer<typeof sourceSettingsSchema>;

export function embedSourceSettings(page: string, settings: SourceSettings): string {
  const json = JSON.stringify(z.parse(sourceSettingsSchema, settings)).replaceAll("<", "\\u003c");
  return page.replace(
    "</head>",
    () => `<script type="application/json" id="${SOURCE_SETTINGS_ID}">${json}</script></head>`,
  );
}
