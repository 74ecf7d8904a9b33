import * as z from "zod/mini";
import { type SourcePointer, sourcePointerSchema } from "../../../sources/pointer";
import { type StudySummary, studySummarySchema } from "../../../study/catalogue";
import { validateSchema } from "../../../util/validate";

/** A study in the browser. `id` is stable; each version's files have a `storageId` of their own. */
export interface StoredStudy extends StudySummary {
  storageId: string;
  /** When this version was written, in milliseconds since the Unix epoch. */
  storedAt: number;
  /** For an unedited offline copy, where the study is served. */
  sourceUrl?: string;
  /** Present while the study is what this source and its set-up build. */
  source?: SourcePointer;
  /** The keys of the versions that this one was derived from. */
  earlierKeys: string[];
}

const studyRecordSchema = z.extend(studySummarySchema, {
  shelf: z.string(),
  added: z.number(),
  keptFrom: z.optional(z.string()),
  source: z.optional(sourcePointerSchema),
  earlierKeys: z.optional(z.array(z.string())),
});

export type StudyRecord = z.infer<typeof studyRecordSchema>;

export function isStoredStudy(studySummary: StudySummary): studySummary is StoredStudy {
  return "storageId" in studySummary;
}

export function serializeStudyRecord(study: StoredStudy): StudyRecord {
  const { storageId, storedAt, sourceUrl, earlierKeys } = study;
  return {
    ...z.parse(studySummarySchema, study),
    shelf: storageId,
    added: storedAt,
    keptFrom: sourceUrl,
    ...(study.source && { source: z.parse(sourcePointerSchema, study.source) }),
    earlierKeys,
  };
}

export function parseStudyRecord(data: unknown): StoredStudy {
  const {
    shelf: storageId,
    added: storedAt,
    keptFrom: sourceUrl,
    earlierKeys = [],
    ...studySummary
  } = validateSchema(studyRecordSchema, data, "A stored study");
  return { ...studySummary, storageId, storedAt, sourceUrl, earlierKeys };
}
