// A study below an input directory may be a copy of the files beside it, from before they were corrected.
import type { StudyConfig } from "../../study/config-schema";
import { StudyReader } from "../../study/reader";
import type { NamedStudy } from "../inputs";
import { tryTables, type ImportSources } from "../tables/add-tables";
import { isTableLog } from "../tables/repeated-rows";
import { isSameTablePath } from "../tables/rules";
import { readBaseImport } from "../tables/stored-tables";

/** The nested studies that were built from a file with the name of one of `files`. */
export function findPossibleCopies(studies: NamedStudy[], files: { path: string }[]): NamedStudy[] {
  const getFileName = ({ path }: { path: string }): string => path.slice(path.lastIndexOf("/") + 1);
  const fileNames = new Set(files.map(getFileName));
  return studies.filter(
    ({ isNested, study }) =>
      isNested && study.manifest.provenance.logs.some((log) => !isTableLog(log) && fileNames.has(getFileName(log))),
  );
}

export async function sharesRuns({ study }: NamedStudy, logIds: string[]): Promise<boolean> {
  const ids = new Set(await new StudyReader(study).readColumn("id"));
  return logIds.some((id) => ids.has(id));
}

/** Whether a nested study holds only rows of `sourceTables`, which have since changed or lost some of them. */
export async function isOutdatedCopyOfTables(
  { isNested, study }: NamedStudy,
  { base, sourceTables }: ImportSources,
  setup: StudyConfig = study.manifest.setup,
): Promise<boolean> {
  const { logs } = study.manifest.provenance;
  const isReread = (log: (typeof logs)[number]): boolean =>
    isTableLog(log) && sourceTables.some(({ path }) => isSameTablePath(path, log.path));
  if (!isNested || logs.length === 0 || !logs.every(isReread)) return false;
  const stored = await readBaseImport(study);
  const [rebuilt, grown] = [base, stored].map((start) => tryTables(start, sourceTables, setup));
  const countUsedTables = ({ outcomes }: typeof grown): number =>
    outcomes.filter(({ use, problem }) => use === "rows" && !problem).length;
  return (
    countUsedTables(grown) < countUsedTables(rebuilt) ||
    grown.imported.table.get("id")!.length > rebuilt.imported.table.get("id")!.length ||
    grown.imported.metrics.length > Math.max(stored.imported.metrics.length, rebuilt.imported.metrics.length)
  );
}
