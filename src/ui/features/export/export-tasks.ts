// The API of the export worker.
import { type ExportFormat, exportRows } from "../../../exporters/export";
import { listCredentialWarnings } from "../../../publish/credential-scan";
import type { ProgressCallback } from "../../../study/copy";
import { type ExcerptSpec, writeStudyExcerpt } from "../../../study/excerpt";
import { type Bytes, type FileSource, createMemoryStore } from "../../../util/files";
import { type RowSelection, writeStudySubset } from "../../../study/subset";
import { createStudyZip } from "../../../study/study-zip";
import { type TransferredStudy, receiveStudy } from "../../services/workers/receive-study";

export type DownloadFormat = ExportFormat | "zip";

export async function exportSelection(
  transferredStudy: TransferredStudy,
  source: FileSource,
  selection: RowSelection,
  format: DownloadFormat,
  onProgress: ProgressCallback,
): Promise<Blob> {
  const study = await receiveStudy(transferredStudy, source);
  // Each call posts a message to the main thread, so progress is throttled to 1% increments.
  let lastReportedFraction = 0;
  const reportProgress: ProgressCallback = (fraction) =>
    void (fraction >= lastReportedFraction + 0.01 && onProgress((lastReportedFraction = fraction)));
  if (format === "zip") {
    // A full study is not rewritten, so its hash and existing links stay valid.
    const isFullStudy = selection.rows.length === study.manifest.trajectories;
    return createStudyZip(
      isFullStudy ? study : await writeStudySubset(study, selection, createMemoryStore(), reportProgress),
    );
  }
  // Blob chunks let the browser page the output to disk.
  const chunks: Blob[] = [];
  const output = new WritableStream({ write: (bytes) => void chunks.push(new Blob([bytes])) });
  await exportRows(study, selection, format, output, reportProgress);
  return new Blob(chunks);
}

/** Scans the whole study, or only `rowIndexes`. */
export async function scanForCredentials(
  transferredStudy: TransferredStudy,
  source: FileSource,
  rowIndexes?: readonly number[],
): Promise<string[]> {
  return listCredentialWarnings(await receiveStudy(transferredStudy, source), { rowIndexes });
}

/** The files of the study that `writeStudyExcerpt` writes. */
export async function buildExcerpt(
  transferredStudy: TransferredStudy,
  source: FileSource,
  spec: ExcerptSpec,
): Promise<Map<string, Bytes>> {
  const store = createMemoryStore();
  await writeStudyExcerpt(await receiveStudy(transferredStudy, source), spec, store);
  return store.files;
}
