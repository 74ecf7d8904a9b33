import { readFile, writeFile } from "node:fs/promises";
import { draftFromTrajectory } from "../../investigate/draft";
import { formatPlural } from "../../util/format";
import { serializeReproduce } from "./output/json-output";
import { type OutputOptions, withErrorContext, printResult } from "../node/output";
import { ignoreMissingFile } from "../node/output-files";
import { replaceFile } from "../node/replace/file";
import { loadStudyFromPath } from "../node/studies";

interface ReproduceCommandOptions extends OutputOptions {
  out: string;
  branch?: number;
}

export async function runReproduceCommand(path: string, id: string, options: ReproduceCommandOptions): Promise<void> {
  const { out: outputPath, branch } = options;
  const study = await loadStudyFromPath(path);
  const draft = await withErrorContext(path, () => draftFromTrajectory(study, id, { branch }));
  await replaceFile(outputPath, async (stagingPath) => {
    // Users edit the draft, so repeating the command must not overwrite it.
    const existingText = await readFile(outputPath, "utf8").catch(ignoreMissingFile);
    if (existingText && existingText !== draft.yaml) {
      throw new Error(`${outputPath} exists and differs from this draft, so it was left as it is; give another --out`);
    }
    await writeFile(stagingPath, draft.yaml);
  });
  const result = serializeReproduce(outputPath, draft);
  const { turns, tools, rules, notes } = result;
  printResult(options, result, () => [
    `Wrote ${outputPath}: ${formatPlural(turns, "turn")}, ${formatPlural(tools, "tool")}, ${formatPlural(rules, "rule")}.`,
    ...notes,
  ]);
}
