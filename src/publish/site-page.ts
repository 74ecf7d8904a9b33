import * as z from "zod/mini";
import { type StudySummary, formatStudyId, studySummarySchema, toStudySummary } from "../study/catalogue";
import type { Study } from "../study/study";
import { toSlug } from "../util/format";
import { CATALOGUE_TAG } from "./site-files";

/** Assigns each study the id that its directory and URLs use. */
export function assignStudyIds(studies: Study[]): Map<string, Study> {
  const studiesById = new Map<string, Study>();
  for (const study of studies) {
    const slug = toSlug(study.manifest.title);
    studiesById.set(studiesById.has(slug) ? formatStudyId(study) : slug, study);
  }
  return studiesById;
}

export function toStudySummaries(studies: Map<string, Study>): StudySummary[] {
  return [...studies].map(([id, study]) => toStudySummary(study, id));
}

/** Returns the HTML `page` with `summaries` in its catalogue element. */
export function embedCatalogue(page: string, summaries: StudySummary[]): string {
  const json = JSON.stringify(z.parse(z.array(studySummarySchema), summaries));
  return page.replace(`${CATALOGUE_TAG}[]`, () => CATALOGUE_TAG + json.replaceAll("<", "\\u003c"));
}

/** The inverse of `embedCatalogue`. `page` is untrusted, so entries whose id is not a safe path segment are dropped. */
export function parseCatalogue(page: string): StudySummary[] {
  const entries: unknown[] = JSON.parse(page.split(CATALOGUE_TAG)[1]?.split("<")[0] ?? "[]");
  return entries
    .flatMap((entry) => studySummarySchema.safeParse(entry).data ?? [])
    .filter(({ id }) => /^[\w-]+$/.test(id));
}
