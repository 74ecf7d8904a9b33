// The API of the health worker.
import { type StudyScanResults, scanStudyTranscripts } from "../../../analysis/health/transcripts";
import type { FileSource } from "../../../util/files";
import { type TransferredStudy, receiveStudy } from "../../services/workers/receive-study";

export async function runTranscriptScan(
  transferredStudy: TransferredStudy,
  source: FileSource,
  onProgress: (scannedCount: number) => void,
): Promise<StudyScanResults> {
  return scanStudyTranscripts(await receiveStudy(transferredStudy, source), onProgress);
}
