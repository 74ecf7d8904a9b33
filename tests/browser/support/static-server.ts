// Static servers that imitate real hosts. None supports range requests or sets a content type for study files.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { type RequestListener, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { gzipSync } from "node:zlib";

const CONTENT_TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".png": "image/png" };

export interface StaticServerOptions {
  basePath?: string;
  gzip?: boolean;
  fallbackToIndex?: boolean;
  cors?: boolean;
}

export async function startStaticServer(directory: string, { basePath = "/", ...options }: StaticServerOptions = {}) {
  const handleRequest: RequestListener = async (request, response) => {
    const { pathname } = new URL(request.url!, "http://localhost");
    let path = pathname.slice(basePath.length) || "index.html";
    const readRequestedFile = () => readFile(join(directory, path)).catch(() => undefined);
    let body = pathname.startsWith(basePath) ? await readRequestedFile() : undefined;
    if (!body && options.fallbackToIndex) [path, body] = ["index.html", await readFile(join(directory, "index.html"))];
    if (!body) return response.writeHead(404).end();
    response.writeHead(200, {
      "Content-Type": CONTENT_TYPES[extname(path)] ?? "application/octet-stream",
      "Cache-Control": "no-store",
      ...(options.gzip && { "Content-Encoding": "gzip" }),
      ...(options.cors && { "Access-Control-Allow-Origin": "*" }),
    });
    response.end(options.gzip ? gzipSync(body, { level: 1 }) : body);
  };
  const server = createServer(handleRequest).unref();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    url: `http://127.0.0.1:${port}${basePath}`,
    stop: () => server.close().closeAllConnections(),
    restart: () => once(server.listen(port, "127.0.0.1"), "listening"),
  };
}
