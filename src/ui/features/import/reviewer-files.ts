// Recognises exported labels, tags and reports among dropped files. They belong to a view, not to the study importer.
import { ANNOTATION_FORMAT } from "../../../analysis/annotations/annotation-file";
import { REPORT_FORMAT } from "../../../analysis/report/report-file";
import { REVIEW_FORMAT } from "../../../analysis/review/review-file";
import { isRecord } from "../../../util/json";
import type { Services } from "../../app/service-context";
import type { PickedFile } from "../../services/picked-files";
import { readReviewFileText } from "../review/review-file-text";
import { DroppedFiles, type ReviewerFileKind } from "./dropped-files.svelte";

const DESTINATIONS: { format: string; kind: ReviewerFileKind; view: string; tab?: string }[] = [
  { format: REVIEW_FORMAT, kind: "labels", view: "review" },
  { format: ANNOTATION_FORMAT, kind: "tags", view: "behaviours", tab: "tags" },
  { format: REPORT_FORMAT, kind: "report", view: "report" },
];

async function findDestination(file: File): Promise<(typeof DESTINATIONS)[number] | undefined> {
  if (!/\.json$/i.test(file.name)) return undefined;
  try {
    const text = await readReviewFileText(file);
    // Spares a large log from being parsed on the main thread.
    if (!DESTINATIONS.some(({ format }) => text.includes(`"${format}"`))) return undefined;
    const data: unknown = JSON.parse(text);
    return DESTINATIONS.find(({ format }) => isRecord(data) && data.format === format);
  } catch {
    // The study importer reports an unreadable file.
    return undefined;
  }
}

/** Opens the view that imports `files`. False, with no effect, unless every file holds labels, tags or a report. */
export async function routeReviewerFiles(
  { router, foregroundJob, getStore }: Services,
  files: PickedFile[],
  hasOpenStudy: boolean,
): Promise<boolean> {
  const destinations = new Set<(typeof DESTINATIONS)[number]>();
  for (const { file } of files) {
    const destination = await findDestination(file);
    if (!destination) return false;
    destinations.add(destination);
  }
  if (destinations.size === 0) return false;
  const [{ kind, view, tab }] = destinations;
  const problem = !hasOpenStudy
    ? `${files[0].path} holds a reviewer's ${kind}, not a study. Open its study, then drop the file again`
    : destinations.size > 1 && "Labels, tags and reports are imported separately. Drop one kind at a time";
  if (problem) await foregroundJob.run("Importing", () => Promise.reject(new Error(problem)));
  else {
    router.navigate(router.buildRoute({ tab, review: undefined, step: undefined }, view));
    getStore(DroppedFiles).pending = { kind, files: files.map(({ file }) => file) };
  }
  return true;
}
