import { type Value, getColumnTypes } from "../study/columns";
import type { ProgressCallback } from "../study/copy";
import { createBulkReader } from "../study/bulk-reader";
import { QUALIFICATIONS_COLUMN, serializeQualification } from "../study/qualification-schema";
import type { Study } from "../study/study";
import { type RowSelection, getSelectionQualifications } from "../study/subset";
import { formatCsvLines, toCsv } from "./csv";
import { deflateSegment } from "./deflate";
import { writeEvalLog } from "./eval-log";
import { toChatMessage } from "./messages";
import { type ExportedTrajectory, toExportRecord } from "./export-record";

export type ExportFormat = "eval" | "csv" | "jsonl";

const CSV_ROWS_PER_CHUNK = 2000;

/**
 * Writes the selected rows, each with the selection's qualifications, and closes `output`. CSV keeps the order of
 * `selection.rows`. `deflate` is for a platform with a faster compressor.
 */
export async function exportRows(
  study: Study,
  selection: RowSelection,
  format: ExportFormat,
  output: WritableStream<Uint8Array>,
  onProgress?: ProgressCallback,
  deflate = deflateSegment,
): Promise<void> {
  const reader = await createBulkReader(study);
  const names = [...getColumnTypes(study.manifest).keys()].filter(
    (name) => name !== "shard" && !name.startsWith("imported_"),
  );
  const columns = [...(await reader.readTable(names)).values()];
  // Transcripts are read in study order, so that each shard is decoded once.
  const sortedRows = format === "csv" ? selection.rows : selection.rows.toSorted((a, b) => a - b);
  // Simulated data is already a column of every row.
  const qualifications = getSelectionQualifications(study, selection).filter(({ kind }) => kind !== "simulated");

  async function* iterateTrajectories(): AsyncGenerator<ExportedTrajectory> {
    for (const [i, row] of sortedRows.entries()) {
      const transcript = (await reader.getMissingTranscriptReason(row)) ? null : await reader.readTranscript(row);
      yield { row: Object.fromEntries(names.map((name, column) => [name, columns[column][row]])), transcript };
      onProgress?.(i / sortedRows.length);
    }
  }
  if (format === "eval") return writeEvalLog(study, iterateTrajectories(), qualifications, output, deflate);

  const writer = output.getWriter();
  const writeText = (text: string): Promise<void> => writer.write(new TextEncoder().encode(text));
  if (format === "jsonl") {
    for await (const exported of iterateTrajectories())
      await writeText(`${JSON.stringify(toExportRecord(study.manifest, exported, toChatMessage, qualifications))}\n`);
  } else {
    const extraCells = qualifications.length > 0 ? [JSON.stringify(qualifications.map(serializeQualification))] : [];
    const getCells = (row: number): Value[] => [...columns.map((values) => values[row]), ...extraCells];
    await writeText(toCsv(qualifications.length > 0 ? [...names, QUALIFICATIONS_COLUMN] : names, []));
    for (let start = 0; start < sortedRows.length; start += CSV_ROWS_PER_CHUNK) {
      await writeText(formatCsvLines(sortedRows.slice(start, start + CSV_ROWS_PER_CHUNK).map(getCells)));
      onProgress?.(start / sortedRows.length);
    }
  }
  await writer.close();
}
