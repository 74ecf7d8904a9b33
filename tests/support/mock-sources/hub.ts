// The Hugging Face Hub and its CDN, after the source of its JavaScript and Python clients.
import {
  CORS_HEADERS,
  computeBlobId,
  computeHash,
  createFileReply,
  listCommits,
  listDirectory,
  startMockServer,
} from "./server";

const HUB_HEADERS = { ...CORS_HEADERS, "access-control-expose-headers": "Link, X-Error-Code, ETag, Content-Range" };
const PREFLIGHT_REPLY = {
  status: 204,
  headers: { ...CORS_HEADERS, "access-control-allow-headers": "authorization, range" },
};
const LFS_PATTERN = /\.(parquet|eval|zip)$/;

/** `datasets` maps `owner/name` to `{refs, isPrivate, isGated, formerName}`. The first ref is the default branch. */
export async function startMockHub(datasets, { token, pageSize = 1000 } = {}) {
  const states = Object.entries(datasets).map(([name, dataset]) => ({
    ...dataset,
    name,
    commits: listCommits(dataset),
  }));
  const objects = new Map();
  const createError = (status, code) => ({ status, headers: { "x-error-code": code }, body: { error: code } });

  function createTreeReply(url, commit, directory, isMasked) {
    const entries = listDirectory(commit.files, directory, url.searchParams.get("recursive") === "true");
    if (entries.length === 0) return createError(404, "EntryNotFound");
    const start = Number(url.searchParams.get("cursor"));
    const nextUrl = new URL(url);
    nextUrl.searchParams.set("cursor", String(start + pageSize));
    const body = entries.slice(start, start + pageSize).map(({ fullPath: path, bytes }) => {
      if (!bytes) return { type: "directory", path, size: 0, oid: computeHash("sha1", path) };
      const size = bytes.length;
      if (!LFS_PATTERN.test(path)) return { type: "file", path, size, oid: computeBlobId(bytes) };
      const lfs = { oid: isMasked ? "*".repeat(64) : computeHash("sha256", bytes), size, pointerSize: 130 };
      return { type: "file", path, size, oid: computeHash("sha1", path), lfs };
    });
    return { body, headers: start + pageSize < entries.length ? { link: `<${nextUrl}>; rel="next"` } : {} };
  }

  function createHubReply(request) {
    const { url, path, headers } = request;
    const pattern =
      /^\/(?:api\/(?=.*\/(?:revision|tree)\/))?datasets\/([^/]+\/[^/]+)\/(revision|tree|resolve)\/([^/]+)\/?(.*)$/;
    const [, name, route, revision, filePath] = pattern.exec(path)?.map(decodeURIComponent) ?? [];
    const dataset = states.find((state) => name && [state.name, state.formerName].includes(name));
    const isAuthorized = headers.authorization === `Bearer ${token}`;
    if (headers.authorization && !isAuthorized)
      return { status: 401, body: { error: "Invalid credentials in Authorization header" } };
    if (!dataset || (dataset.isPrivate && !isAuthorized)) return createError(isAuthorized ? 404 : 401, "RepoNotFound");
    if (name !== dataset.name)
      return { status: 307, headers: { location: path.replace(name, dataset.name) + url.search } };
    const commit = dataset.commits.find(({ ref, id }) => ["HEAD", ref, id].includes(revision));
    if (!commit) return createError(404, "RevisionNotFound");
    if (route === "revision") {
      const sha = url.searchParams.getAll("expand").includes("sha") ? commit.id : undefined;
      return { body: { _id: "0", id: dataset.name, sha, lastModified: "2026-01-01T00:00:00.000Z" } };
    }
    // A gated dataset can be listed, but not read.
    const isDenied = dataset.isGated && !isAuthorized;
    if (route === "tree") return createTreeReply(url, commit, filePath, isDenied);
    if (isDenied) return createError(401, "GatedRepo");
    const bytes = commit.files.get(filePath);
    if (!bytes) return createError(404, "EntryNotFound");
    if (!LFS_PATTERN.test(filePath)) return createFileReply(request, bytes);
    objects.set(`/${computeHash("sha256", bytes)}`, bytes);
    return { status: 302, headers: { location: `${cdn.url}/${computeHash("sha256", bytes)}?Signature=mock` } };
  }

  const cdn = await startMockServer((request) =>
    request.method === "OPTIONS" ? PREFLIGHT_REPLY : createFileReply(request, objects.get(request.path)),
  );
  const hub = await startMockServer((request) => {
    if (request.method === "OPTIONS") return PREFLIGHT_REPLY;
    const reply = createHubReply(request);
    return { ...reply, headers: { ...HUB_HEADERS, ...reply.headers } };
  });
  return {
    hub,
    cdn,
    endpoints: { hub: hub.url },
    env: { HF_ENDPOINT: hub.url },
    getCommitId: (name, ref) =>
      states.find((state) => state.name === name).commits.find((commit) => commit.ref === ref).id,
    stop: () => [hub, cdn].forEach((server) => server.stop()),
  };
}
