import { sum } from "d3-array";
import { selectFiles } from "../importers/mapping/file-selection";
import type { StudyConfig } from "../study/config-schema";
import type { RemoteFile, SourceListing } from "./listing";
import { parseSourceUrl } from "./location";

/** The files that an import with `setup` reads. A file URL is always read, and `setup` applies inside a zip. */
export function selectSourceFiles({ url, files }: SourceListing, setup: StudyConfig): RemoteFile[] {
  return parseSourceUrl(url).kind === "file" ? files : selectFiles(files, setup);
}

export function sumFileSizes(files: Iterable<RemoteFile>): number {
  return sum(files, ({ size }) => size);
}
