// A static server with limited bandwidth. Throttling on the server also applies to workers.
import { once } from "node:events";
import { createReadStream, readFileSync, statSync } from "node:fs";
import { type IncomingMessage, type ServerResponse, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";

const BYTES_PER_MS = 20e6 / 8 / 1000;
const LATENCY_MS = 40;
const CHUNK_BYTES = 16_384;
/** As GitHub Pages does, it compresses these and no others. */
const TEXT_CONTENT_TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".json": "application/json",
  ".svg": "image/svg+xml",
};

export async function startThrottledServer(root: string) {
  const gzipCache = new Map<string, Buffer>();
  const linkState = { freeAt: 0, sent: [] as [time: number, bytes: number][] };

  function createBodyStream(path: string, size: number, { headers }: IncomingMessage, response: ServerResponse) {
    const range = /bytes=(\d*)-(\d*)/.exec(headers.range ?? "");
    const type = TEXT_CONTENT_TYPES[extname(path)];
    response.setHeader("Content-Type", type ?? "application/octet-stream");
    if (type && !range) {
      if (!gzipCache.has(path)) gzipCache.set(path, gzipSync(readFileSync(path)));
      const bytes = gzipCache.get(path)!;
      response.writeHead(200, { "Content-Encoding": "gzip", "Content-Length": bytes.length });
      return Readable.from(
        Array.from({ length: Math.ceil(bytes.length / CHUNK_BYTES) }, (_, i) =>
          bytes.subarray(i * CHUNK_BYTES, (i + 1) * CHUNK_BYTES),
        ),
      );
    }
    const start = !range ? 0 : range[1] ? Number(range[1]) : Math.max(0, size - Number(range[2]));
    const end = range?.[1] && range[2] ? Math.min(size - 1, Number(range[2])) : size - 1;
    if (range) response.setHeader("Content-Range", `bytes ${start}-${end}/${size}`);
    response.writeHead(range ? 206 : 200, { "Content-Length": end - start + 1, "Accept-Ranges": "bytes" });
    return createReadStream(path, { start, end, highWaterMark: CHUNK_BYTES });
  }

  const server = createServer(async (request, response) => {
    let dueTime = performance.now() + LATENCY_MS;
    const path = join(
      root,
      decodeURIComponent(new URL(request.url!, "http://localhost").pathname).replace(/\/$/, "/index.html"),
    );
    const stats = statSync(path, { throwIfNoEntry: false });
    response.setHeader("Cache-Control", "max-age=600");
    const body = stats?.isFile() ? createBodyStream(path, stats.size, request, response) : void response.writeHead(404);
    await sleep(Math.max(0, dueTime - performance.now()));
    for await (const chunk of request.method === "HEAD" ? [] : (body ?? [])) {
      if (response.destroyed) return;
      // All responses share the bandwidth, one chunk at a time.
      dueTime = linkState.freeAt = Math.max(dueTime, linkState.freeAt) + chunk.length / BYTES_PER_MS;
      const delayMs = dueTime - performance.now();
      if (delayMs > 0) await sleep(delayMs);
      linkState.sent.push([Date.now(), chunk.length]);
      response.write(chunk);
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    bytesBetween: (from: number, to: number) =>
      linkState.sent.reduce((sum, [time, bytes]) => sum + (time >= from && time <= to ? bytes : 0), 0),
    stop: () => server.close().closeAllConnections(),
  };
}
