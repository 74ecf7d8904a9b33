import * as z from "zod/mini";
import { assertSupportedVersion } from "../../util/format-version";
import { formatMebibytes } from "../../util/limits";
import { decodeTextFile } from "../../util/text";
import { validateSchema } from "../../util/validate";
import { type Report, reportSchema } from "./report";

export const REPORT_FORMAT = "gramscope-report";
const REPORT_FORMAT_VERSION = 1;
const MAX_REPORT_BYTES = 100 * 2 ** 20;

const reportFileSchema = z.object({
  format: z.literal(REPORT_FORMAT),
  version: z.literal(REPORT_FORMAT_VERSION),
  ...reportSchema.shape,
});

export function serializeReport(report: Report): string {
  const file = z.parse(reportFileSchema, { format: REPORT_FORMAT, version: REPORT_FORMAT_VERSION, ...report });
  return `${JSON.stringify(file, null, 1)}\n`;
}

function parseReport(text: string, fileName: string): Report {
  let data;
  try {
    data = JSON.parse(text);
  } catch (cause) {
    throw new Error(`${fileName} is not valid JSON. Import a report that was exported as JSON`, { cause });
  }
  if (data?.format !== REPORT_FORMAT) throw new Error(`${fileName} is not a Gramscope report`);
  assertSupportedVersion(fileName, data.version, REPORT_FORMAT_VERSION);
  const { title, study, blocks } = validateSchema(reportFileSchema, data, fileName);
  const ids = new Set<string>();
  for (const [index, { id, type, evidence }] of blocks.entries()) {
    if (ids.has(id)) throw new Error(`${fileName}, at blocks.${index}: the id "${id}" is repeated`);
    if ((type === "evidence") !== Boolean(evidence))
      throw new Error(`${fileName}, at blocks.${index}: evidence is required for the type "evidence", and only for it`);
    ids.add(id);
  }
  return { title, study, blocks };
}

/** Reads a report to continue. Its recomputed values are dropped, since the open study gives its own. */
export async function readReportFile(file: File): Promise<Report> {
  if (file.size > MAX_REPORT_BYTES)
    throw new Error(
      `${file.name} is ${formatMebibytes(file.size)}, over the limit of ${formatMebibytes(MAX_REPORT_BYTES)}`,
    );
  const report = parseReport(decodeTextFile(await file.bytes(), file.name), file.name);
  for (const { evidence } of report.blocks) delete evidence?.current;
  return report;
}
