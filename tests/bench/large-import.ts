// Building the largest studies, beside the first release: npm run bench -- large-import [input name…]
import { rmSync } from "node:fs";
import { range } from "d3-array";
import { buildCommand, prepareVersions } from "./baseline";
import { ensureLargeInput, getLargeStudyPath } from "./large-inputs";
import { formatUsage, measureProcess } from "./measure-process";
import { computeMedians } from "./timing";

const RUN_COUNT = Number(process.env.RUNS ?? 3);
/** The first release reads a count table as one run per row, and cannot hold 628,653 transcripts. */
const COMPARED_INPUTS = ["rows.csv", "rows.parquet"];
const OTHER_INPUTS = ["counts.csv", "million-rows.csv", "transcripts.jsonl"];

const versions = prepareVersions();
console.log(`| Input | ${versions.map(({ name }) => name).join(" | ")} | Ratio |\n|---|---|---|---|`);
for (const name of process.argv.length > 2 ? process.argv.slice(2) : [...COMPARED_INPUTS, ...OTHER_INPUTS]) {
  const input = await ensureLargeInput(name);
  const isCompared = COMPARED_INPUTS.includes(name);
  // Interleaved, so that background load affects both equally.
  const runs = range(isCompared ? RUN_COUNT : 1).map(() =>
    versions.slice(0, isCompared ? 2 : 1).map((version) => {
      const study = getLargeStudyPath(version.name, name);
      rmSync(study, { recursive: true, force: true });
      return measureProcess(buildCommand(version, "build", input, "--out", study));
    }),
  );
  const [current, baseline] = runs[0].map((_, index) => computeMedians(runs.map((run) => run[index])));
  const comparison = baseline
    ? `${formatUsage(baseline)} | ${(baseline.seconds / current.seconds).toFixed(1)}×`
    : " | ";
  console.log(`| ${name} | ${formatUsage(current)} | ${comparison} |`);
}
