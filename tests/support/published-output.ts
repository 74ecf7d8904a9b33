// Decodes published output without the code that verifies it.
import { readFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { parquetReadObjects } from "hyparquet";
import { fromBase85 } from "../../src/publish/base85";
import { DECOMPRESSORS } from "../../src/study/parquet-read";

/** The paths, raw bytes and decoded Parquet rows of `files`, as one string. */
export async function decodeFiles(files) {
  const texts = [...files].map(async ([path, bytes]) => {
    const file = new Uint8Array(bytes).buffer;
    const rows = path.endsWith(".parquet") ? await parquetReadObjects({ file, compressors: DECOMPRESSORS }) : [];
    return [path, Buffer.from(bytes).toString("latin1"), JSON.stringify(rows)].join("\n");
  });
  return (await Promise.all(texts)).join("\n");
}

/** Skips the app's assets, which are the same in every site. */
export function decodeDirectory(root) {
  const paths = readdirSync(root, { recursive: true }).filter(
    (path) => !/^assets|^single-file/.test(path) && statSync(join(root, path)).isFile(),
  );
  return decodeFiles(paths.map((path) => [path, readFileSync(join(root, path))]));
}

export async function decodeSingleFile(html) {
  const elements = [...html.matchAll(/<script type="text\/plain" id="(studies\/[^"]+)">([^\n]*)\n/g)];
  const files = elements.map(([, path, text]) => [
    path,
    path.endsWith(".parquet") ? fromBase85(text) : gunzipSync(fromBase85(text)),
  ]);
  return html.slice(0, html.indexOf('<script type="text/plain"')) + (await decodeFiles(files));
}
