// A loopback server that records its requests, and can inject faults.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";

export const CORS_HEADERS = { "access-control-allow-origin": "*" };

export const computeHash = (algorithm, ...parts) =>
  parts.reduce((hash, part) => hash.update(part), createHash(algorithm)).digest("hex");
export const computeBlobId = (bytes) => computeHash("sha1", `blob ${bytes.length}\0`, bytes);

/**
 * `handle` returns `{status, headers, body}`. So may `server.intercept`, which runs first and is given the normal
 * reply; its `truncateAt` drops the connection after that many bytes.
 */
export async function startMockServer(handle) {
  const mock = { url: "", requests: [], intercept: undefined, stop: () => server.close().closeAllConnections() };
  const server = createServer(async ({ method, url: target, headers }, response) => {
    const url = new URL(target, mock.url);
    const request = { method, url, path: url.pathname, headers };
    mock.requests.push(request);
    const normalReply = handle(request);
    const reply = { status: 200, ...normalReply, ...(await mock.intercept?.(request, normalReply)) };
    const isJson = reply.body !== undefined && typeof reply.body !== "string" && !(reply.body instanceof Uint8Array);
    const body = Buffer.from(isJson ? JSON.stringify(reply.body) : (reply.body ?? ""));
    const contentType = isJson ? "application/json" : "application/octet-stream";
    response.writeHead(reply.status, { "content-type": contentType, "content-length": body.length, ...reply.headers });
    if (reply.truncateAt === undefined) response.end(body);
    else response.write(body.subarray(0, reply.truncateAt), () => response.socket.end());
  }).unref();
  await once(server.listen(0, "127.0.0.1"), "listening");
  mock.url = `http://127.0.0.1:${server.address().port}`;
  return mock;
}

/** A file's reply, which honours a range request. Like GitHub's raw host, it rejects preflights. */
export function createFileReply({ method, headers: requestHeaders }, bytes, headers = CORS_HEADERS) {
  if (method === "OPTIONS") return { status: 403 };
  if (!bytes) return { status: 404, headers, body: "404: Not Found" };
  const start = Number(/^bytes=(\d+)-$/.exec(requestHeaders.range ?? "")?.[1] ?? 0);
  const etag = `"${computeHash("sha1", bytes)}"`;
  if (start === 0) return { headers: { ...headers, etag }, body: bytes };
  if (start >= bytes.length) return { status: 416, headers };
  const range = `bytes ${start}-${bytes.length - 1}/${bytes.length}`;
  return { status: 206, headers: { ...headers, etag, "content-range": range }, body: bytes.subarray(start) };
}

/** Serves `files`, by path. The test may change them. */
export function startFileServer(files, headers = CORS_HEADERS) {
  return startMockServer((request) => {
    const content = files[decodeURIComponent(request.path.slice(1))];
    return createFileReply(request, content && Buffer.from(content), headers);
  });
}

/** The commits of a repository: `refs` maps each ref to its files. A ref of 40 hex digits is its own commit id. */
export function listCommits({ refs }) {
  return Object.entries(refs).map(([ref, files]) => ({
    ref,
    id: /^[0-9a-f]{40}$/.test(ref)
      ? ref
      : computeHash(
          "sha1",
          JSON.stringify(Object.entries(files).map(([path, content]) => [path, computeHash("sha1", content)])),
        ),
    files: new Map(Object.entries(files).map(([path, content]) => [path, Buffer.from(content)])),
  }));
}

/** The files and directories below `directory`, with relative paths. A directory has no `bytes`. */
export function listDirectory(files, directory, isRecursive) {
  const prefix = directory && `${directory}/`;
  const entries = new Map();
  for (const [fullPath, bytes] of files) {
    if (!fullPath.startsWith(prefix)) continue;
    const segments = fullPath.slice(prefix.length).split("/");
    for (let depth = 1; depth <= (isRecursive ? segments.length : 1); depth++) {
      const path = segments.slice(0, depth).join("/");
      entries.set(path, { path, fullPath: prefix + path, bytes: depth === segments.length ? bytes : undefined });
    }
  }
  return [...entries.values()];
}
