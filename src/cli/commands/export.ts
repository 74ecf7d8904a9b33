import { createWriteStream, existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { Writable } from "node:stream";
import { range } from "d3-array";
import { type ExportFormat, exportRows } from "../../exporters/export";
import { listCredentialWarnings } from "../../publish/credential-scan";
import { selectRows } from "../../query/qualifications";
import { createSlice } from "../../query/slice";
import { serializeQualifications } from "../../study/qualification-schema";
import type { Study } from "../../study/study";
import { type RowSelection, getSelectionQualifications } from "../../study/subset";
import { formatTrajectoryCount } from "../../util/format";
import { openDatabase } from "../node/database";
import { deflateSegmentNatively } from "../node/deflate";
import { type OutputOptions, withErrorContext, printProgress, printWarning } from "../node/output";
import { printQualified } from "./output/qualified-output";
import { replaceFile } from "../node/replace/file";
import { loadStudyFromPath } from "../node/studies";

interface ExportCommandOptions extends OutputOptions {
  format: ExportFormat;
  out: string;
  where?: string;
  force?: boolean;
}

export async function runExportCommand(path: string, options: ExportCommandOptions): Promise<void> {
  const { format, where, force } = options;
  const study = await loadStudyFromPath(path);
  const outputPath = resolveOutputPath(options);
  const selection = await selectExportedRows(study, where);
  const rowCount = selection.rows.length;
  if (rowCount === 0)
    throw new Error(
      `${path}: no trajectory${where ? " matches the filter" : " is in the study"}, so nothing was written`,
    );

  await replaceFile(outputPath, async (stagingPath) => {
    // A mistyped --out could otherwise replace the only copy of a log.
    if (!force && existsSync(outputPath)) throw new Error(`${outputPath} exists; add --force to replace it`);
    const stream = Writable.toWeb(createWriteStream(stagingPath)) as WritableStream<Uint8Array>;
    const reportProgress = (fraction: number): void => printProgress(`${Math.floor(fraction * 100)}%`);
    await withErrorContext(path, () =>
      exportRows(study, selection, format, stream, reportProgress, deflateSegmentNatively),
    );
  });
  printProgress("");
  if (format !== "csv") (await listCredentialWarnings(study, { rowIndexes: selection.rows })).forEach(printWarning);
  const qualifications = getSelectionQualifications(study, selection);
  const json = {
    out: outputPath,
    format,
    trajectories: rowCount,
    qualifications: serializeQualifications(qualifications),
  };
  printQualified(options, qualifications, json, () => [`Wrote ${formatTrajectoryCount(rowCount)} to ${outputPath}.`]);
}

async function selectExportedRows(study: Study, filter: string | undefined): Promise<RowSelection> {
  if (!filter) return { rows: range(study.manifest.trajectories), filter: "", manual: false, unsearched: [] };
  const slice = createSlice(study.manifest, { q: filter });
  slice.warnings.forEach(printWarning);
  return selectRows(await openDatabase(study), slice);
}

function resolveOutputPath({ out, format }: ExportCommandOptions): string {
  const isDirectory = /[\\/]$/.test(out) || statSync(out, { throwIfNoEntry: false })?.isDirectory();
  return isDirectory ? join(out, `trajectories.${format}`) : out;
}
