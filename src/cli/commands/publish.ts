import { stat } from "node:fs/promises";
import { assignStudyIds } from "../../publish/site-page";
import { formatMegabytes } from "../../publish/study-size";
import { formatPlural } from "../../util/format";
import { findGitCheckout } from "../node/git-checkout";
import { type OutputOptions, withErrorContext, printResult, printWarning } from "../node/output";
import { serializePublishResult } from "./output/publish-json";
import { checkCredentials, checkStagedOutput, withholdMatches } from "./publish-checks";
import { writeSingleFile, writeSite } from "../node/site-output";
import { readEmbeddedFiles, readSiteFiles } from "../node/staged-output";
import { loadStudyFromPath } from "../node/studies";

interface PublishCommandOptions extends OutputOptions {
  out: string;
  withhold?: string[];
  acceptCredentials?: string;
}

export async function runPublishCommand(paths: string[], options: PublishCommandOptions): Promise<void> {
  const { out: outputPath } = options;
  const sources = await Promise.all(paths.map(loadStudyFromPath));
  const withholding = options.withhold?.length ? await withholdMatches(sources, options.withhold) : undefined;
  const studies = withholding?.studies ?? sources;
  const homeDirectories = await checkCredentials(studies, options.acceptCredentials, withholding);
  const gitCheckout = withholding && findGitCheckout(outputPath);
  if (gitCheckout) {
    printWarning(
      `${outputPath} is in the Git checkout ${gitCheckout}. If an earlier commit has the withheld text, it stays in the ` +
        "Git history, and in every clone and remote; publish from a new repository, or rewrite the history.",
    );
  }

  const studiesById = assignStudyIds(studies);
  const isSingleFile = /\.html?$/i.test(outputPath);
  const readStagedFiles = isSingleFile ? readEmbeddedFiles : readSiteFiles;
  const verifyOutput =
    withholding &&
    ((stagingPath: string): Promise<void> =>
      checkStagedOutput(readStagedFiles(stagingPath), studiesById.size, withholding));
  if (isSingleFile) await withErrorContext(paths.join(", "), () => writeSingleFile(studies, outputPath, verifyOutput));
  else await writeSite(studiesById, outputPath, (study) => paths[studies.indexOf(study)], verifyOutput);

  const byteCount = isSingleFile ? (await stat(outputPath)).size : undefined;
  const result = {
    outputPath,
    studyIds: [...studiesById.keys()],
    byteCount,
    homeDirectories,
    withholding,
    gitCheckout,
  };
  const studyCount = formatPlural(studiesById.size, "study", "studies");
  printResult(options, serializePublishResult(result), () => [
    byteCount === undefined
      ? `Wrote a site with ${studyCount} to ${outputPath}. Any static host can serve it.`
      : `Wrote ${studyCount} to ${outputPath} (${formatMegabytes(byteCount)}). It opens by double-click, with no network.`,
  ]);
}
