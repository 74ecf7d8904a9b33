import * as z from "zod/mini";

const remoteFileSchema = z.object({
  /** Relative to the source's directory. */
  path: z.string(),
  size: z.number(),
  /** Of the content, or its Git blob id. Absent where the server withholds it. */
  checksum: z.optional(z.string().check(z.regex(/^(sha256-[0-9a-f]{64}|git-[0-9a-f]{40})$/))),
  /** Absent for a file URL, whose listing already downloaded it. */
  url: z.optional(z.string()),
  /** The `Accept` header that `url` needs. */
  accept: z.optional(z.string()),
});

/** The cached part of a listing. */
export const sourceContentsSchema = z.object({ title: z.string(), files: z.array(remoteFileSchema) });

export type RemoteFile = z.infer<typeof remoteFileSchema>;

/** Every file of one version of a source. */
export interface SourceListing extends z.infer<typeof sourceContentsSchema> {
  /** Pinned to a commit or checksum. */
  url: string;
}

/** The entries at or below `path`, with paths relative to it. If `path` is a file, its entry has only its name. */
export function selectEntriesAtPath<Entry extends { path: string }>(entries: Entry[], path: string): Entry[] {
  const prefix = path && `${path}/`;
  return entries.flatMap((entry) => {
    if (entry.path === path) return { ...entry, path: path.split("/").at(-1)! };
    return entry.path.startsWith(prefix) ? { ...entry, path: entry.path.slice(prefix.length) } : [];
  });
}

/** "name" or "name/directory": a directory's own name is often only "logs". */
export function formatRepositoryTitle(repository: string, path: string): string {
  return [repository, path]
    .map((text) => text.split("/").at(-1))
    .filter(Boolean)
    .join("/");
}
