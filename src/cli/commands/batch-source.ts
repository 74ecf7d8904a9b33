import { selectReadableRows } from "../../audit/source-study";
import { selectRows } from "../../query/qualifications";
import { createSlice } from "../../query/slice";
import { describeQualifications } from "../../study/qualification-text";
import type { Study } from "../../study/study";
import { formatTrajectoryCount } from "../../util/format";
import { openDatabase } from "../node/database";
import { statPath } from "../node/files";
import { printWarning, withErrorContext } from "../node/output";
import { loadStudyFromPath } from "../node/studies";

/** The study that a batch reads, and the rows that match `where` and have a transcript. */
export async function loadBatchSource(
  path: string,
  { where, out }: { where?: string; out: string },
): Promise<{ study: Study; rows: number[] }> {
  const study = await loadStudyFromPath(path);
  if (await isSameDirectory(path, out)) throw new Error(`${path} is never overwritten; give another --out`);
  const slice = createSlice(study.manifest, { q: where });
  const { rows: selectedRows, unsearched } = await selectRows(
    await withErrorContext(path, () => openDatabase(study)),
    slice,
  );
  slice.warnings.forEach(printWarning);
  if (unsearched?.length) printWarning(describeQualifications(unsearched));
  const rows = await withErrorContext(path, () => selectReadableRows(study, selectedRows));
  if (rows.length < selectedRows.length)
    printWarning(`Skipping ${formatTrajectoryCount(selectedRows.length - rows.length)} with no text.`);
  return { study, rows };
}

async function isSameDirectory(studyPath: string, outputDirectory: string): Promise<boolean> {
  const [a, b] = await Promise.all(
    [studyPath.replace(/study\.json$/, "."), outputDirectory].map((path) => statPath(path).catch(() => null)),
  );
  return Boolean(a && b && a.ino === b.ino && a.dev === b.dev);
}
