// Lists a Hugging Face dataset.
import { type ListFileEntry, datasetInfo, listFiles } from "@huggingface/hub";
import type { SourceClient } from "./client";
import { type RemoteFile, type SourceListing, formatRepositoryTitle, selectEntriesAtPath } from "./listing";
import { COMMIT_PATTERN, type HubLocation, encodePath, formatSourceName, formatSourceUrl } from "./location";
import { SourceError, hasStatus } from "./source-error";

export async function listHubSource(client: SourceClient, source: HubLocation): Promise<SourceListing> {
  const { path, revision } = source;
  const hubUrl = client.options.endpoints.hub;
  const subject = formatSourceName(source).replace("huggingface.co/datasets/", "");
  // The library is not given the token: it would send it to any URL in a `Link` header.
  const fetch = (url: unknown): Promise<Response> =>
    client.fetchBuffered({ url: String(url), subject, service: "hub", headers: { accept: "application/json" } });

  const info = await datasetInfo({ name: source.repository, revision, additionalFields: ["sha"], hubUrl, fetch });
  // A moved dataset redirects, and the response has its new name.
  const { sha: commit, name = source.repository } = info;
  if (!COMMIT_PATTERN.test(commit)) throw new SourceError("other", "the Hub's response has no commit id");

  const listDirectory = (path: string, recursive: boolean): Promise<ListFileEntry[]> =>
    Array.fromAsync(listFiles({ repo: { type: "dataset", name }, revision: commit, path, recursive, hubUrl, fetch }));
  const entries = await listDirectory(path, true).catch((error: unknown) => {
    // The tree route takes only directories, so a file is found through its parent.
    if (path && hasStatus(error, 404)) return listDirectory(path.replace(/\/?[^/]*$/, ""), false);
    throw error;
  });
  const toRemoteFile = ({ path, size, oid, lfs }: ListFileEntry): RemoteFile => {
    const checksum = lfs ? `sha256-${lfs.oid}` : `git-${oid}`;
    const url = `${hubUrl}/datasets/${name}/resolve/${commit}/${encodePath(path)}`;
    return { path, size: lfs?.size ?? size, url, checksum: /-[0-9a-f]{40,}$/.test(checksum) ? checksum : undefined };
  };
  const files = selectEntriesAtPath(entries.filter(({ type }) => type === "file").map(toRemoteFile), path);
  if (files.length === 0) throw new SourceError("other", `${subject} has no files. Check the path in the URL`);
  return {
    url: formatSourceUrl({ kind: "hub", repository: name, revision: commit, path }),
    title: formatRepositoryTitle(name, path),
    files,
  };
}
