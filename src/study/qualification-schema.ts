// The persisted form of a qualification, in study.json, in exported files and in `--json` output.
import * as z from "zod/mini";
import { type Qualification, type ResultQualification, qualificationSchema } from "./qualification-kinds";
import { describeQualification } from "./qualification-text";
import { validateSchema } from "../util/validate";
import { truncateText } from "../util/format";

export type { Qualification, ResultQualification };

/** The column of an exported CSV file that holds the export's qualifications, as JSON, in every row. */
export const QUALIFICATIONS_COLUMN = "gramscope_qualifications";

/** A filter can have 100,000 characters, and exports repeat it in every row. */
const MAX_FILTER_LENGTH = 1000;

/** The form that `qualificationSchema` reads. */
export function serializeQualification(qualification: ResultQualification): Record<string, unknown> {
  switch (qualification.kind) {
    case "simulated":
      return { kind: "simulated" };
    case "definition":
      return { kind: "definition", name: qualification.name, definition: qualification.definition };
    case "subset": {
      const { trajectories, filter, manual, parent } = qualification;
      return {
        kind: "subset",
        trajectories,
        filter: truncateText(filter, MAX_FILTER_LENGTH),
        manual,
        parent: { title: parent.title, hash: parent.hash, trajectories: parent.trajectories },
      };
    }
    case "incomplete_batch":
      return { kind: "incomplete_batch", done: qualification.done, total: qualification.total };
    case "unsearched":
      return {
        kind: "unsearched",
        trajectories: qualification.trajectories,
        unreadable: qualification.unreadable,
        filter: truncateText(qualification.filter, MAX_FILTER_LENGTH),
      };
  }
}

/** The `qualifications` field of JSON output and exports. Undefined, and so omitted, when there are none. */
export function serializeQualifications(qualifications: ResultQualification[]): object[] | undefined {
  if (qualifications.length === 0) return undefined;
  return qualifications.map((qualification) => ({
    ...serializeQualification(qualification),
    side: qualification.side,
    text: describeQualification(qualification),
  }));
}

/**
 * Reads what an export recorded: a list, or its JSON text. Returns those that the importing study must inherit, so
 * not `simulated`, which is a column.
 */
export function parseExportedQualifications(recorded: unknown): Qualification[] {
  let list = recorded ?? [];
  try {
    if (typeof list === "string") list = JSON.parse(list);
  } catch (cause) {
    throw new Error(`${QUALIFICATIONS_COLUMN} is not valid JSON: "${truncateText(String(recorded), 60)}"`, { cause });
  }
  if (Array.isArray(list)) list = list.filter((item) => item?.kind !== "definition");
  return validateSchema(z.array(qualificationSchema), list, QUALIFICATIONS_COLUMN).filter(
    ({ kind }) => kind !== "simulated",
  );
}
