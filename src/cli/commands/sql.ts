import { querySqlQualifications } from "../../query/qualifications";
import { getErrorMessage } from "../../util/errors";
import { openDatabase } from "../node/database";
import { type OutputOptions, withErrorContext } from "../node/output";
import { printRowBatches } from "./output/row-output";
import { loadStudyFromPath } from "../node/studies";

/**
 * The tables of transcripts can be gigabytes, and spill to disk beyond a limit. Sorting or grouping by long text needs
 * the second limit, and an aggregate that cannot spill, such as string_agg, may need to run with none.
 */
const MEMORY_LIMITS = ["128MB", "1GB", undefined];

export async function runSqlCommand(
  path: string,
  selectSql: string,
  options: OutputOptions,
  memoryLimits = MEMORY_LIMITS,
): Promise<void> {
  const study = await loadStudyFromPath(path);
  for (const memoryLimit of memoryLimits) {
    const database = await withErrorContext(path, () => openDatabase(study, memoryLimit));
    const batches = await database.selectBatches(selectSql).catch((error: unknown) => {
      if (!memoryLimit || !getErrorMessage(error).startsWith("Out of Memory")) throw error;
    });
    if (batches)
      return printRowBatches(options, await querySqlQualifications(database, study.manifest, selectSql), batches);
  }
}
