import { writeDemoStudy } from "../../simulated/demo";
import { PRECOMPUTED_RESULTS_FILE } from "../../study/manifest";
import { formatTrajectoryCount } from "../../util/format";
import { createDirectoryStore } from "../node/files";
import { serializeDemo } from "./output/json-output";
import { type OutputOptions, printResult } from "../node/output";
import { STUDY_OUTPUT } from "../node/output-files";
import { replaceDirectory } from "../node/replace/directory";
import { buildPrecomputedResults } from "../node/studies";

export async function runDemoCommand(options: OutputOptions & { out: string }): Promise<void> {
  const { out: outputDirectory } = options;
  const demoStudy = await replaceDirectory(outputDirectory, STUDY_OUTPUT, async (directory) => {
    const store = createDirectoryStore(directory);
    const study = await writeDemoStudy(store);
    await store.write(PRECOMPUTED_RESULTS_FILE, await buildPrecomputedResults(study));
    return study;
  });
  printResult(options, serializeDemo(outputDirectory, demoStudy), () => [
    `Wrote ${formatTrajectoryCount(demoStudy.manifest.trajectories)}, all simulated, to ${outputDirectory}.`,
  ]);
}
