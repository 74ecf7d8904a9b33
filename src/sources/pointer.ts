import * as z from "zod/mini";

/** Everything needed to import a study again from its source. It is stored in IndexedDB, and holds no credential. */
export const sourcePointerSchema = z.object({
  /** Pinned to a commit or checksum. */
  url: z.string(),
  /** The set-up at the import, as in a link. It selected and mapped the files, which a later set-up does not redo. */
  importSetup: z.string(),
  /** The size of the download. */
  bytes: z.number(),
  fileCount: z.number(),
  /** The number of data files at `url` that the set-up excluded. */
  excludedFileCount: z.number(),
});

export type SourcePointer = z.infer<typeof sourcePointerSchema>;
