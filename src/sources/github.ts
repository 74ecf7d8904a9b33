// Lists a GitHub repository. Without a token the API allows 60 requests an hour, so content comes from the raw host.
import PQueue from "p-queue";
import * as z from "zod/mini";
import { validateSchema } from "../util/validate";
import type { SourceClient } from "./client";
import { type RemoteFile, type SourceListing, formatRepositoryTitle, selectEntriesAtPath } from "./listing";
import { COMMIT_PATTERN, type GitHubLocation, encodePath, formatSourceUrl } from "./location";
import { SourceError, hasStatus } from "./source-error";
import { DOWNLOAD_CONCURRENCY } from "./transfer";

/** Each possible end of a branch name costs one API request. */
const MAX_REF_SEGMENTS = 6;
const SYMBOLIC_LINK_MODE = "120000";
const LFS_POINTER_PATTERN =
  /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\noid sha256:([0-9a-f]{64})\r?\nsize (\d+)\s*$/;
/** The lengths that such a pointer can have. */
const [MIN_POINTER_BYTES, MAX_POINTER_BYTES] = [126, 138];

const treeSchema = z.object({
  url: z.optional(z.string()),
  truncated: z.boolean(),
  tree: z.array(
    z.object({
      path: z.string(),
      mode: z.string(),
      type: z.string(),
      sha: z.string().check(z.regex(COMMIT_PATTERN)),
      size: z.optional(z.number()),
    }),
  ),
});

type TreeEntry = z.infer<typeof treeSchema>["tree"][number];

export function listGitHubSource(client: SourceClient, source: GitHubLocation): Promise<SourceListing> {
  return new GitHubRepository(client, source.repository).listFiles(source.segments);
}

class GitHubRepository {
  constructor(
    private readonly client: SourceClient,
    private name: string,
  ) {}

  async listFiles(segments: string[]): Promise<SourceListing> {
    const { commit, path } = await this.resolveRef(segments);
    const entries = await this.listTree(commit, "", path);
    const isPrivate = Boolean(this.client.getToken("github")) && (await this.fetchIsPrivate());
    const { githubApi, githubRaw, githubMedia } = this.client.options.endpoints;
    const blobs = entries
      .filter(({ type, mode }) => type === "blob" && mode !== SYMBOLIC_LINK_MODE)
      .map((entry) => ({ ...entry, urlPath: `${this.name}/${commit}/${encodePath(entry.path)}` }));

    const queue = new PQueue({ concurrency: DOWNLOAD_CONCURRENCY });
    const files = selectEntriesAtPath(blobs, path).map(({ path, sha, size = 0, urlPath }) => {
      // The raw host answers no CORS preflight, so it cannot be sent a token.
      const download = isPrivate
        ? { url: `${githubApi}/repos/${this.name}/git/blobs/${sha}`, accept: "application/vnd.github.raw+json" }
        : { url: `${githubRaw}/${urlPath}` };
      const file = { path, size, checksum: `git-${sha}`, ...download };
      if (size < MIN_POINTER_BYTES || size > MAX_POINTER_BYTES) return file;
      return queue.add(() => this.resolveLfsPointer(file, isPrivate ? undefined : `${githubMedia}/${urlPath}`));
    });
    if (files.length === 0) {
      const message = `${this.name} has no files at "${path}" in commit ${commit.slice(0, 7)}`;
      throw new SourceError("other", `${message}. Check the path; a submodule needs its own repository's URL`);
    }
    return {
      url: formatSourceUrl({ kind: "github", repository: this.name, segments: [commit, path] }),
      title: formatRepositoryTitle(this.name, path),
      files: await Promise.all(files).finally(() => queue.clear()),
    };
  }

  private fetchApi(route: string, accept = "application/vnd.github+json"): Promise<Response> {
    const url = `${this.client.options.endpoints.githubApi}/repos/${this.name}${route}`;
    return this.client.fetchBuffered({ url, subject: this.name, service: "github", headers: { accept } });
  }

  private async fetchIsPrivate(): Promise<boolean> {
    const data: unknown = await (await this.fetchApi("")).json();
    return validateSchema(z.object({ private: z.boolean() }), data, "GitHub's repository response").private;
  }

  /** Git forbids the branch `a/b` beside `a`, so the shortest prefix that resolves is the ref. */
  private async resolveRef(segments: string[]): Promise<{ commit: string; path: string }> {
    if (COMMIT_PATTERN.test(segments[0] ?? "")) return { commit: segments[0], path: segments.slice(1).join("/") };
    const maxLength = Math.min(segments.length, MAX_REF_SEGMENTS);
    for (let length = 1; ; length++) {
      const ref = encodeURIComponent(segments.slice(0, length).join("/") || "HEAD");
      try {
        const commit = (await (await this.fetchApi(`/commits/${ref}`, "application/vnd.github.sha")).text()).trim();
        if (!COMMIT_PATTERN.test(commit)) throw new SourceError("other", "GitHub's response is not a commit id");
        return { commit, path: segments.slice(length).join("/") };
      } catch (error) {
        if (hasStatus(error, 409)) throw new SourceError("other", `${this.name} is empty`);
        if (hasStatus(error, 404, 422) && length < maxLength) continue;
        if (!hasStatus(error, 422)) throw error;
        throw new SourceError("other", `${this.name} has no branch, tag or commit "${segments[0]}". Check the URL`);
      }
    }
  }

  private async fetchTree(sha: string, isRecursive: boolean): Promise<z.infer<typeof treeSchema>> {
    const response = await this.fetchApi(`/git/trees/${sha}${isRecursive ? "?recursive=1" : ""}`);
    const tree = validateSchema(treeSchema, await response.json(), "GitHub's tree response");
    // A moved repository redirects, and its responses have the new name.
    this.name = /\/repos\/([\w.-]+\/[\w.-]+)\/git\/trees\//.exec(tree.url ?? "")?.[1] ?? this.name;
    return tree;
  }

  /** Includes every entry at or below `path`. A truncated tree is listed again, one subtree at a time. */
  private async listTree(sha: string, prefix: string, path: string): Promise<TreeEntry[]> {
    const recursiveTree = await this.fetchTree(sha, true);
    const { tree, truncated } = recursiveTree.truncated ? await this.fetchTree(sha, false) : recursiveTree;
    if (truncated) {
      const message = `GitHub truncates the listing of "${prefix || "/"}" in ${this.name}`;
      throw new SourceError("other", `${message}. Clone the repository, and import it from disk`);
    }
    const entries = tree.map((entry) => ({ ...entry, path: prefix + entry.path }));
    if (!recursiveTree.truncated) return entries;

    const entryLists = [entries];
    for (const entry of entries.filter(({ type }) => type === "tree")) {
      const isNeeded = `${path}/`.startsWith(`${entry.path}/`) || entry.path.startsWith(path && `${path}/`);
      if (isNeeded) entryLists.push(await this.listTree(entry.sha, `${entry.path}/`, path));
    }
    return entryLists.flat();
  }

  /** The tree has only the pointer's size and id. Without `mediaUrl`, the file is listed but cannot be downloaded. */
  private async resolveLfsPointer(file: RemoteFile, mediaUrl: string | undefined): Promise<RemoteFile> {
    const { path, url, accept } = file;
    const headers = accept ? { accept } : undefined;
    const response = await this.client.fetchBuffered({ url: url!, subject: path, service: "github", headers });
    const [, sha256, size] = LFS_POINTER_PATTERN.exec(await response.text()) ?? [];
    return sha256 ? { path, size: Number(size), checksum: `sha256-${sha256}`, url: mediaUrl } : file;
  }
}
