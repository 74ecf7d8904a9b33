import * as z from "zod/mini";
import { STATUSES } from "../../study/columns";
import { EXPORT_VERSION } from "../../study/manifest";
import { parseExportedQualifications } from "../../study/qualification-schema";
import { METRIC_DIRECTIONS, METRIC_TYPES } from "../../study/config-schema";
import { transcriptSchema } from "../../study/transcript-schema";
import { validateSchema } from "../../util/validate";
import { assertSupportedVersion } from "../../util/format-version";
import { isRecord } from "../../util/json";
import type { Turn } from "../messages/parse-messages";
import { getString, toRecord } from "../messages/parts";
import type { ImportedTrajectory } from "../trajectory";

/** The format of a log that Gramscope exported. */
export const EXPORT_FORMAT = "Gramscope export";

const exportedSchema = z.object({
  id: z.string().check(z.regex(/^[0-9a-z]{12}$/)),
  status: z.enum(STATUSES),
  metrics: z.record(
    z.string(),
    z.object({ type: z.enum(METRIC_TYPES), direction: z.enum(METRIC_DIRECTIONS), threshold: z.nullable(z.number()) }),
  ),
  /** Null for a trajectory that has only scores. */
  transcript: z.nullable(z.pick(transcriptSchema, { auditor: true, judgments: true, metadata: true })),
});

/** Restores the fields that a Gramscope export stores under `gramscope`. */
export function applyExportedFields(exportData: unknown, trajectory: ImportedTrajectory): ImportedTrajectory {
  if (isRecord(exportData)) assertSupportedVersion("the export", exportData.version, EXPORT_VERSION);
  const { id, status, metrics, transcript } = validateSchema(exportedSchema, exportData, "gramscope");
  return {
    ...trajectory,
    id,
    retryKey: id,
    status,
    qualifications: parseExportedQualifications(isRecord(exportData) ? exportData.qualifications : undefined),
    scores: trajectory.scores.map((score) => ({ ...score, hints: metrics[score.scorer] ?? score.hints })),
    transcript: transcript && { ...trajectory.transcript!, ...transcript },
  };
}

/** An export gives each further result of message `M5` a message of its own, as `M5-2`. */
export function joinSplitResults(turns: Turn[]): Turn[] {
  const joined: Turn[] = [];
  for (const turn of turns) {
    const previous = /^M\d+-\d+$/.test(getString(toRecord(turn.items[0]).id)) ? joined.pop() : undefined;
    joined.push(previous ? { ...previous, parts: [...previous.parts, ...turn.parts] } : turn);
  }
  return joined;
}
