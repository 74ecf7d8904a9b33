// The checks that `publish` runs before it replaces anything.
import {
  type SensitiveValueFinding,
  computeAcceptanceCode,
  describeCredential,
  formatLocations,
  scanStudy,
} from "../../publish/credential-scan";
import { type OutputFile, findLeaks } from "../../publish/verify-output";
import { type Withholding, withholdRuns } from "../../publish/withhold";
import type { ProgressCallback } from "../../study/copy";
import type { FileStore } from "../../util/files";
import type { Study } from "../../study/study";
import { formatPlural } from "../../util/format";
import { createDirectoryStore } from "../node/files";
import { createTempDirectory } from "../node/temp-directory";
import { withErrorContext, printProgress, printWarning } from "../node/output";
import { queryMatchingRows } from "../node/matching-rows";
import { formatList, formatWithholding } from "./output/withholding-report";

export async function withholdMatches(studies: Study[], filters: string[]): Promise<Withholding> {
  const matchedRows = studies.map((): number[] => []);
  for (const filter of filters) {
    // An unset shell variable would otherwise withhold everything.
    if (!filter.trim()) throw new Error("--withhold was given an empty filter");
    const matches = await Promise.all(studies.map((study) => queryMatchingRows(study, filter)));
    // A typo in one name of a list would publish that scenario.
    if (matches.every(({ warnings }) => warnings.length > 0)) {
      throw new Error(`--withhold '${filter}': ${matches[0].warnings[0]}`);
    }
    if (matches.every(({ rows }) => rows.length === 0)) throw new Error(`--withhold '${filter}' matches no trajectory`);
    matches.forEach(({ rows }, studyIndex) => (matchedRows[studyIndex] = matchedRows[studyIndex].concat(rows)));
  }
  const createStore = (): FileStore => createDirectoryStore(createTempDirectory());
  const withholding = await withholdRuns(studies, matchedRows, createStore, createProgressReporter("withholding"));
  formatWithholding(withholding).forEach(printWarning);
  return withholding;
}

/** Lists and returns the home directories in `studies`. Throws if they hold credentials that `acceptanceCode` does not cover. */
export async function checkCredentials(
  studies: Study[],
  acceptanceCode: string | undefined,
  withholding: Withholding | undefined,
): Promise<SensitiveValueFinding[]> {
  const progress = createProgressReporter("scanning for credentials");
  const results = await Promise.all(
    studies.map((study, studyIndex) => {
      const transcriptScan = withholding?.selection.transcriptScans[studyIndex];
      return withErrorContext(study.manifest.title, () => scanStudy(study, { transcriptScan, progress }));
    }),
  );
  printProgress("");
  const homeDirectories = results.flatMap((result) => result.homeDirectories);
  const lines = homeDirectories.map((finding) => `${finding.value} in ${formatLocations(finding)}`);
  formatList("The text holds these home directories, which can identify you or a client:", lines).forEach(printWarning);

  const credentials = results.flatMap((result) => result.credentials);
  const expectedCode = computeAcceptanceCode(credentials);
  if (credentials.length === 0 || acceptanceCode === expectedCode) return homeDirectories;
  for (const credential of credentials) printWarning(describeCredential(credential));
  throw new Error(
    `nothing was published, since the text holds ${formatPlural(credentials.length, "value")} shaped like a real credential; ` +
      `if none above is real, add --accept-credentials ${expectedCode}`,
  );
}

/** Throws if the staged `files` hold a withheld seed or withheld metadata. */
export async function checkStagedOutput(
  files: AsyncIterable<OutputFile>,
  studyCount: number,
  { selection }: Withholding,
): Promise<void> {
  printProgress("Checking the output for withheld text");
  const leaks = await findLeaks(files, studyCount, selection);
  printProgress("");
  if (leaks.length === 0) return;
  for (const { description, location } of leaks) printWarning(`${description} is in ${location}`);
  throw new Error(
    `nothing was published, since withheld text remains in ${formatPlural(leaks.length, "location")}; ` +
      "remove it from the set-up, or add --withhold id:<trajectory> for each trajectory above",
  );
}

function createProgressReporter(activity: string): ProgressCallback {
  return (fraction) => printProgress(`${Math.floor(fraction * 100)}%  ${activity}`);
}
