import type { MissingTranscriptReason } from "../../../study/reader";
import { loadChecksums } from "../../../study/study";
import type { Transcript } from "../../../study/transcript";
import { truncateText } from "../../../util/format";
import type { Session } from "../../services/session/session";

export interface LoadedTrajectory {
  id: string;
  row: number;
  transcript?: Transcript;
  missingReason?: MissingTranscriptReason;
}

export async function loadTrajectory({ readIds, reader, study }: Session, id: string): Promise<LoadedTrajectory> {
  // Load the checksums in parallel with the ids; readTranscript needs them next.
  const [ids] = await Promise.all([readIds(), loadChecksums(study)]);
  const row = ids.indexOf(id);
  if (row < 0)
    throw new Error(
      `This study has no trajectory "${truncateText(id, 40)}". The link may be truncated, or belong to another study`,
    );
  const missingReason = await reader.getMissingTranscriptReason(row);
  return missingReason ? { id, row, missingReason } : { id, row, transcript: await reader.readTranscript(row) };
}
