// Reads a staged site or single file back, for verification. The app's own files hold no study data.
import { createReadStream } from "node:fs";
import { readFile, readdir } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { createInterface } from "node:readline";
import { gunzipSync } from "node:zlib";
import { fromBase85 } from "../../publish/base85";
import { CATALOGUE_TAG, isCompressedFile } from "../../publish/site-files";
import type { OutputFile } from "../../publish/verify-output";

export async function* readSiteFiles(directory: string): AsyncGenerator<OutputFile> {
  yield* extractCatalogue(await readFile(join(directory, "index.html"), "utf8"));
  for (const entry of await readdir(join(directory, "studies"), { recursive: true, withFileTypes: true })) {
    if (entry.isDirectory()) continue;
    const path = join(entry.parentPath, entry.name);
    yield { path: relative(directory, path).replaceAll(sep, "/"), bytes: await readFile(path) };
  }
}

/** Each embedded file is on one line. */
export async function* readEmbeddedFiles(htmlPath: string): AsyncGenerator<OutputFile> {
  for await (const line of createInterface({ input: createReadStream(htmlPath), crlfDelay: Infinity })) {
    yield* extractCatalogue(line);
    const match = /<script type="text\/plain" id="(studies\/[^"]+)">/.exec(line);
    if (!match) continue;
    const bytes = fromBase85(line.slice(match.index + match[0].length));
    yield { path: match[1], bytes: isCompressedFile(match[1]) ? bytes : gunzipSync(bytes) };
  }
}

function extractCatalogue(html: string): OutputFile[] {
  const json = html.split(CATALOGUE_TAG)[1]?.split("<")[0];
  return json ? [{ path: "the page's list of studies", bytes: new TextEncoder().encode(json) }] : [];
}
