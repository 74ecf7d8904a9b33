import { computeStudySize } from "../../../publish/study-size";
import { encodeSetup } from "../../../sources/permalink";
import type { SourcePointer } from "../../../sources/pointer";
import { MANIFEST_FILE } from "../../../study/manifest";
import { loadChecksums, openStudy } from "../../../study/study";
import { getSourceUrl } from "../site/hosted-study";
import { isAllowedByCsp, isHttpUrl, parseStudyDirectoryUrl } from "../site/site";
import { getSourcePointer } from "../site/source-settings";
import { isStoredStudy } from "../storage/study-record";
import { type Session, createStudySource } from "./session";

/** The source of a copy of `base` with another set-up. A site's study is itself that source. */
export async function inheritSourcePointer(base: Session): Promise<SourcePointer | undefined> {
  const pointer = getSourcePointer(base);
  const { studySummary } = base;
  const servedUrl = isStoredStudy(studySummary) ? studySummary.sourceUrl : getSourceUrl(studySummary);
  if (pointer || !servedUrl) return pointer;
  const directoryUrl = isHttpUrl(servedUrl) ? parseStudyDirectoryUrl(servedUrl) : new URL(servedUrl, location.href);
  if (!isAllowedByCsp(directoryUrl)) return undefined;
  // Not `base.study`, which has any derived columns of the link.
  const study = await openStudy(createStudySource(studySummary));
  return {
    url: `${directoryUrl}${MANIFEST_FILE}#sha256=${study.hash}`,
    importSetup: encodeSetup({}),
    bytes: await computeStudySize(study),
    fileCount: Object.keys(await loadChecksums(study)).length + 1,
    excludedFileCount: 0,
  };
}
