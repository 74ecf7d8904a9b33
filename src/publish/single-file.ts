// One HTML file that holds a site: the app's page, then each of the site's files as a non-executable script element.
import { listInitialFiles } from "../study/chart-table";
import { sum } from "d3-array";
import { type Bytes, encodeJson } from "../util/files";
import { MANIFEST_FILE, PRECOMPUTED_RESULTS_FILE } from "../study/manifest";
import { type Study, loadChecksums, readVerifiedFile } from "../study/study";
import { toBase85 } from "./base85";
import {
  APP_SCRIPT_FILE,
  BUNDLE_MANIFEST_FILE,
  type BundleManifest,
  WORKSPACE_FILE,
  isCompressedFile,
} from "./site-files";
import { toStudySummaries, embedCatalogue, assignStudyIds } from "./site-page";
import { formatMegabytes, computeStudySize } from "./study-size";

/** The maximum total size of study files. The browser holds the whole HTML file, which is 25% larger, in memory. */
const MAX_STUDY_BYTES = 300e6;

export interface SingleFilePlatform {
  readAppFile(path: string): Promise<Bytes>;
  getPrecomputedResults(study: Study): Promise<Bytes>;
  /** The reviewer's work on the study, which only a browser has. */
  readWorkspace?(study: Study): Promise<Bytes>;
}

/** Yields the HTML in chunks. The files for the first render come first, so it happens while the rest is parsed. */
export async function* generateSingleFileHtml(
  inputStudies: Study[],
  { readAppFile, getPrecomputedResults, readWorkspace }: SingleFilePlatform,
  onProgress?: (fraction: number) => void,
): AsyncGenerator<string> {
  const totalBytes = sum(await Promise.all(inputStudies.map(computeStudySize)));
  if (totalBytes > MAX_STUDY_BYTES) {
    throw new Error(
      `the studies total ${formatMegabytes(totalBytes)}, and the maximum for one HTML file is ${formatMegabytes(MAX_STUDY_BYTES)}; publish a site, or save a smaller set`,
    );
  }
  const studies = assignStudyIds(inputStudies);
  const bundleManifest: BundleManifest = JSON.parse(new TextDecoder().decode(await readAppFile(BUNDLE_MANIFEST_FILE)));
  type FileEntries = [path: string, read: () => Bytes | Promise<Bytes>][];
  const toAppEntries = (paths: string[]): FileEntries => paths.map((path) => [path, () => readAppFile(path)]);
  const [initialFiles, deferredFiles]: FileEntries[] = [
    toAppEntries([APP_SCRIPT_FILE]),
    toAppEntries(bundleManifest.files),
  ];
  for (const [id, study] of studies) {
    initialFiles.push([`studies/${id}/${MANIFEST_FILE}`, () => encodeJson(study.manifest)]);
    initialFiles.push([`studies/${id}/${PRECOMPUTED_RESULTS_FILE}`, () => getPrecomputedResults(study)]);
    // Always present: the page learns that a file is absent only after parsing all of the HTML.
    initialFiles.push([`studies/${id}/${WORKSPACE_FILE}`, () => readWorkspace?.(study) ?? encodeJson(null)]);
    for (const path of Object.keys(await loadChecksums(study))) {
      (listInitialFiles(study.manifest).includes(path) ? initialFiles : deferredFiles).push([
        `studies/${id}/${path}`,
        () => readVerifiedFile(study, path),
      ]);
    }
  }
  deferredFiles.push(...toAppEntries([BUNDLE_MANIFEST_FILE]));

  yield embedCatalogue(bundleManifest.page, toStudySummaries(studies));
  for (const [i, [path, read]] of [...initialFiles, ...deferredFiles].entries()) {
    const bytes = isCompressedFile(path) ? await read() : await compressGzip(await read());
    yield `<script type="text/plain" id="${path}">${toBase85(bytes)}\n</script>\n`;
    onProgress?.(i / (initialFiles.length + deferredFiles.length));
  }
  yield "</body></html>\n";
}

async function compressGzip(bytes: Bytes): Promise<Bytes> {
  const compressed = new Blob([bytes]).stream().pipeThrough(new CompressionStream("gzip"));
  return new Uint8Array(await new Response(compressed).arrayBuffer());
}
