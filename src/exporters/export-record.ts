import { type Value, isCoreColumn } from "../study/columns";
import { EXPORT_VERSION, type Manifest } from "../study/manifest";
import { type Qualification, serializeQualifications } from "../study/qualification-schema";
import type { Transcript } from "../study/transcript";
import { type MessageFormatter, formatBranches } from "./messages";

export interface ExportedTrajectory {
  row: Record<string, Value>;
  /** Null when it was withheld, or never had one. */
  transcript: Transcript | null;
}

/** The record that `fromConversation` reads. `gramscope` holds the fields that other formats lack. */
export function toExportRecord(
  { metrics }: Manifest,
  { row, transcript }: ExportedTrajectory,
  formatMessage: MessageFormatter,
  qualifications: Qualification[],
): Record<string, unknown> {
  const { messages: _messages, replies: _replies, ...columns } = row;
  const isTopLevelColumn = (name: string): boolean => isCoreColumn(name) || /^(score|judge)_/.test(name);
  const entries = Object.entries(columns);
  const metricEntries = metrics.map(({ name, type, direction, threshold }) => [name, { type, direction, threshold }]);
  return {
    ...Object.fromEntries(entries.filter(([name]) => isTopLevelColumn(name))),
    metadata: Object.fromEntries(entries.filter(([name]) => !isTopLevelColumn(name))),
    seed: transcript?.seed,
    ...formatBranches(transcript?.messages ?? [], formatMessage),
    tools: transcript?.tools.map((tool) => ({ type: "function", function: tool })),
    gramscope: {
      version: EXPORT_VERSION,
      id: row.id,
      status: row.status,
      metrics: Object.fromEntries(metricEntries),
      qualifications: serializeQualifications(qualifications),
      transcript: transcript && {
        auditor: transcript.auditor,
        judgments: transcript.judgments,
        metadata: transcript.metadata,
      },
    },
  };
}
