import { once } from "node:events";
import { type IncomingMessage, type Server, type ServerResponse, createServer } from "node:http";
import sirv from "sirv";
import { type SourceSettings, embedSourceSettings } from "../../sources/settings";
import { isStudyPath } from "../../study/manifest";
import type { Study } from "../../study/study";
import { APP_DIRECTORY, renderIndexPage } from "./site";

const LOOPBACK_HOST_PATTERN = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/;

/** Serves the app and these studies, and nothing else. */
export async function startStudyServer(
  studies: Map<string, Study>,
  port: number,
  sourceSettings: SourceSettings,
): Promise<Server> {
  const page = embedSourceSettings(await renderIndexPage(studies), sourceSettings);
  const serveAppFile = sirv(APP_DIRECTORY, {
    // Only assets have a content hash in their name.
    setHeaders: (response, path) =>
      response.setHeader("Cache-Control", path.startsWith("/assets/") ? "max-age=31536000, immutable" : "no-cache"),
    extensions: [],
  });

  async function handleRequest(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    // Prevents DNS rebinding.
    if (!LOOPBACK_HOST_PATTERN.test(request.headers.host ?? ""))
      return response.writeHead(403).end("Only localhost is served.");
    const path = request.url!.split("?")[0];
    const noCacheHeaders = { "Cache-Control": "no-store", "X-Content-Type-Options": "nosniff" };
    if (path === "/" || path === "/index.html") {
      return response.writeHead(200, { ...noCacheHeaders, "Content-Type": "text/html; charset=utf-8" }).end(page);
    }
    const [, id, file] = /^\/studies\/([^/]+)\/(.+)$/.exec(path) ?? [];
    if (!id) return serveAppFile(request, response);
    const bytes = isStudyPath(file) ? await studies.get(id)?.source.read(file) : undefined;
    const headers = {
      ...noCacheHeaders,
      "Content-Type": "application/octet-stream",
      "Content-Length": bytes?.length ?? 0,
    };
    return response.writeHead(bytes ? 200 : 404, headers).end(bytes);
  }

  const server = createServer((request, response) =>
    handleRequest(request, response).catch(() => response.writeHead(500).end()),
  );
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== "EADDRINUSE") throw cause;
    throw new Error(
      `port ${port} is in use; stop the other program, or give --port (each port has its own stored studies)`,
      { cause },
    );
  }
  return server;
}
