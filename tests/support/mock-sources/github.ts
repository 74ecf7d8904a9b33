// GitHub's REST API and content hosts, after its documentation of commits, trees, blobs, CORS and rate limits.
import {
  CORS_HEADERS,
  computeBlobId,
  computeHash,
  createFileReply,
  listCommits,
  listDirectory,
  startMockServer,
} from "./server";

const API_HEADERS = {
  ...CORS_HEADERS,
  "access-control-expose-headers":
    "ETag, Link, Retry-After, X-RateLimit-Limit, X-RateLimit-Remaining, X-RateLimit-Reset",
};
const PREFLIGHT_HEADERS = {
  ...CORS_HEADERS,
  "access-control-allow-headers": "Authorization, Content-Type, If-Match, If-Modified-Since, If-None-Match",
};

/**
 * `repositories` maps `owner/name` to `{refs, isPrivate, formerName, lfs}`, where `lfs` matches the paths in Git LFS.
 * The first ref is the default branch. `maxTreeEntries` stands for the limit of 100,000.
 */
export async function startMockGitHub(repositories, { token, maxTreeEntries = 100_000 } = {}) {
  const states = Object.entries(repositories).map(([name, repository]) => ({
    ...repository,
    name,
    commits: listCommits(repository),
  }));
  const findRepository = (name) => states.find((state) => [state.name, state.formerName].includes(name));
  const toGitBlob = ({ lfs }, path, bytes) =>
    lfs?.test(path)
      ? Buffer.from(
          `version https://git-lfs.github.com/spec/v1\noid sha256:${computeHash("sha256", bytes)}\nsize ${bytes.length}\n`,
        )
      : bytes;
  const subtrees = new Map();
  const blobs = new Map();
  let anonymousRequestCount = 0;

  function createTreeReply(repository, sha, isRecursive) {
    const { commit, directory = "" } = subtrees.get(sha) ?? { commit: repository.commits.find(({ id }) => id === sha) };
    if (!commit) return { status: 404, body: { message: "Not Found" } };
    const tree = listDirectory(commit.files, directory, isRecursive).map(({ path, fullPath, bytes }) => {
      if (!bytes) {
        const treeId = computeHash("sha1", commit.id, fullPath);
        subtrees.set(treeId, { commit, directory: fullPath });
        return { path, mode: "040000", type: "tree", sha: treeId };
      }
      const blob = toGitBlob(repository, fullPath, bytes);
      blobs.set(computeBlobId(blob), blob);
      return { path, mode: "100644", type: "blob", sha: computeBlobId(blob), size: blob.length };
    });
    const url = `${api.url}/repos/${repository.name}/git/trees/${sha}`;
    return { body: { sha, url, tree: tree.slice(0, maxTreeEntries), truncated: tree.length > maxTreeEntries } };
  }

  function createApiReply({ url, path, headers }) {
    if (!headers["user-agent"]) return { status: 403, body: "Request forbidden by administrative rules." };
    if (headers.authorization && headers.authorization !== `Bearer ${token}`)
      return { status: 401, body: { message: "Bad credentials" } };
    if (!headers.authorization && ++anonymousRequestCount > 60) {
      const reset = String(Math.floor(Date.now() / 1000) + 1800);
      const limitHeaders = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": reset };
      return { status: 403, headers: limitHeaders, body: { message: "API rate limit exceeded" } };
    }
    const [, name, id, route] = /^\/(?:repos\/([^/]+\/[^/]+)|repositories\/(\d+))(.*)$/.exec(path) ?? [];
    const repository = name ? findRepository(name) : states[id];
    if (!repository || (repository.isPrivate && !headers.authorization))
      return { status: 404, body: { message: "Not Found" } };
    if (name && name !== repository.name)
      return {
        status: 301,
        headers: { location: `${api.url}/repositories/${states.indexOf(repository)}${route}${url.search}` },
      };
    if (route === "") return { body: { full_name: repository.name, private: Boolean(repository.isPrivate) } };

    const [, resource, argument] = /^\/(commits|git\/trees|git\/blobs)\/([^/]+)$/.exec(route) ?? [];
    if (resource === "git/trees") return createTreeReply(repository, argument, url.searchParams.has("recursive"));
    if (resource === "git/blobs" && blobs.has(argument)) {
      const isRaw = headers.accept === "application/vnd.github.raw+json";
      return {
        body: isRaw ? blobs.get(argument) : { content: blobs.get(argument).toString("base64"), encoding: "base64" },
      };
    }
    if (resource !== "commits") return { status: 404, body: { message: "Not Found" } };
    if (repository.commits.length === 0) return { status: 409, body: { message: "Git Repository is empty." } };
    const ref = decodeURIComponent(argument);
    const commit = repository.commits.find(
      (commit) => ref === "HEAD" || commit.ref === ref || (ref.length >= 7 && commit.id.startsWith(ref)),
    );
    if (!commit) return { status: 422, body: { message: `No commit found for SHA: ${ref}` } };
    return { body: headers.accept === "application/vnd.github.sha" ? commit.id : { sha: commit.id } };
  }

  const api = await startMockServer((request) => {
    if (request.method === "OPTIONS") return { status: 204, headers: PREFLIGHT_HEADERS };
    const reply = createApiReply(request);
    return { ...reply, headers: { ...API_HEADERS, ...reply.headers } };
  });
  const raw = await startMockServer((request) => {
    const [, media, name, commitId, path = ""] =
      /^(\/media)?\/([^/]+\/[^/]+)\/([0-9a-f]{40})\/(.+)$/.exec(request.path) ?? [];
    const repository = findRepository(name);
    const filePath = decodeURIComponent(path);
    const bytes = !repository?.isPrivate && repository?.commits.find(({ id }) => id === commitId)?.files.get(filePath);
    // The media host has only the files in Git LFS, and the raw host has only their pointers.
    return createFileReply(
      request,
      bytes && (media ? repository.lfs?.test(filePath) && bytes : toGitBlob(repository, filePath, bytes)),
    );
  });
  return {
    api,
    raw,
    endpoints: { githubApi: api.url, githubRaw: raw.url, githubMedia: `${raw.url}/media` },
    env: { GITHUB_API_URL: api.url, GITHUB_RAW_URL: raw.url },
    getCommitId: (name, ref) => findRepository(name).commits.find((commit) => commit.ref === ref).id,
    stop: () => [api, raw].forEach((server) => server.stop()),
  };
}
