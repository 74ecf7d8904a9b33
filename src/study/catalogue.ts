import * as z from "zod/mini";
import { toSlug } from "../util/format";
import { isSimulatedStudy } from "./columns";
import { findSubset } from "./qualifications";
import type { Study } from "./study";

/** What a list of studies shows, without opening them. It is stored in a site's page and in IndexedDB. */
export const studySummarySchema = z.object({
  id: z.string(),
  title: z.string(),
  description: z.string(),
  trajectories: z.number(),
  /** See `Manifest.trials`. */
  trials: z.optional(z.number()),
  /** The files that it was imported from. Absent for the study of a batch. */
  inputs: z.optional(z.object({ count: z.number(), firstPath: z.string() })),
  simulated: z.boolean(),
  hash: z.string(),
  /** When the batch started or the latest log was created, in ISO 8601. */
  created: z.optional(z.string()),
  /** Present when the study is the result of an incomplete batch. */
  incomplete: z.optional(z.object({ done: z.number(), total: z.number() })),
  /** Present when the study is a subset: the number of trajectories in its parent. */
  subsetOf: z.optional(z.number()),
});

export type StudySummary = z.infer<typeof studySummarySchema>;

export function toStudySummary({ manifest, hash }: Study, id: string): StudySummary {
  const { title, trajectories, setup } = manifest;
  const { batch, logs } = manifest.provenance;
  const logDates = logs.flatMap(({ created }) => created ?? []);
  return {
    id,
    title,
    description: setup.description ?? "",
    trajectories,
    trials: manifest.trials,
    inputs: !batch && logs.length > 0 ? { count: logs.length, firstPath: logs[0].path } : undefined,
    simulated: isSimulatedStudy(manifest),
    hash,
    created: batch?.created ?? logDates.sort().at(-1),
    incomplete: batch && batch.done < batch.total ? { done: batch.done, total: batch.total } : undefined,
    subsetOf: findSubset(manifest)?.parent.trajectories,
  };
}

/** The URL of a study's file on a site. `version` invalidates HTTP caches when the study is republished. */
export function getStudyFileUrl(id: string, path: string, version: string): string {
  return `studies/${id}/${path}?v=${version.slice(0, 12)}`;
}

/** The title's slug and a hash prefix, which distinguishes studies that share a title. */
export function formatStudyId({ manifest, hash }: Study): string {
  return `${toSlug(manifest.title)}-${hash.slice(0, 6)}`;
}
