import { rollup } from "d3-array";
import { formatStudySize } from "../../study/counted-events";
import { isSourceUrl } from "../../sources/location";
import { EXCLUDED_STATUSES } from "../../study/columns";
import { StudyReader } from "../../study/reader";
import type { Study } from "../../study/study";
import { formatCount, formatPlural } from "../../util/format";
import { statPath } from "../node/files";
import { serializeBuild } from "./output/json-output";
import { type OutputOptions, printResult } from "../node/output";
import { STUDY_OUTPUT } from "../node/output-files";
import { replaceDirectory } from "../node/replace/directory";
import { importStudy } from "../node/studies";

interface BuildCommandOptions extends OutputOptions {
  out?: string;
  dryRun?: boolean;
  config?: string;
}

export async function runBuildCommand(paths: string[], options: BuildCommandOptions): Promise<void> {
  const { out: outputDirectory, config } = options;
  if (paths.length === 0 && !config) throw new Error("no input paths; give the log files or directories to import");
  // Checked before the output is created, which would make a missing input of that name look empty.
  await Promise.all(paths.filter((path) => !isSourceUrl(path)).map(statPath));
  if (options.dryRun) return (await import("./build-dry-run")).runDryRun(paths, options);
  if (outputDirectory === undefined)
    throw new Error("required option '--out <directory>' not specified; --dry-run needs none");
  const { result, size } = await replaceDirectory(outputDirectory, STUDY_OUTPUT, async (directory) => {
    const study = await importStudy(paths, config, directory, outputDirectory);
    return {
      result: serializeBuild(outputDirectory, study, await countStatuses(study)),
      size: formatStudySize(study.manifest),
    };
  });
  printResult(options, result, () => {
    const excludedStatuses = EXCLUDED_STATUSES.filter((status) => result.statuses[status]);
    const reasons = excludedStatuses.map((status) => `${formatCount(result.statuses[status])} ${status}`).join(", ");
    return [
      `Wrote ${size} with ${formatPlural(result.metrics.length, "metric")} to ${outputDirectory}.`,
      ...(result.notices.some(({ level, file }) => level === "skipped" && file === null)
        ? ["Some files were not recognised, so the study may be incomplete; --dry-run lists them."]
        : []),
      ...(reasons ? [`Excluded from rates: ${reasons}.`] : []),
    ];
  });
}

async function countStatuses(study: Study): Promise<Record<string, number>> {
  const statuses = await new StudyReader(study).readColumn("status");
  return Object.fromEntries(rollup(statuses, (rows) => rows.length, String));
}
