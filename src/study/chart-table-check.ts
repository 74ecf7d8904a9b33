import { computeFileSha256 } from "../util/hash";
import { listDeferredColumns } from "./chart-table";
import { CHART_TABLE_FILE, TABLE_FILE } from "./manifest";
import { omitParquetColumns } from "./parquet-project";
import { type Study, readVerifiedFile } from "./study";

/** Whether the chart table, if there is one, is an exact copy of the table's columns. */
export async function isChartTableConsistent(study: Study): Promise<boolean> {
  const checksum = study.manifest.files[CHART_TABLE_FILE];
  if (!checksum) return true;
  const expected = omitParquetColumns(await readVerifiedFile(study, TABLE_FILE), listDeferredColumns(study.manifest));
  return (await computeFileSha256(expected)) === checksum.sha256;
}
