import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { csvParse } from "d3-dsv";

/** Third-party logs, which are stored outside the repository. */
export const CORPUS_DIRECTORY = fileURLToPath(new URL("../../../shared/corpus", import.meta.url));
export const hasCorpus = existsSync(CORPUS_DIRECTORY);

if (!hasCorpus) console.warn(`Skipping the tests on real logs: the directory ${CORPUS_DIRECTORY} does not exist`);

/** Maps each column of the authors' table to its log name. */
export const PETRI_LOGS = {
  opus_v3_G: "geode-13-v3",
  opus_v3_V: "vanilla-13-v3",
  opus_n5_G: "n5-opus-geode-seed1",
  opus_n5_V: "n5-opus-vanilla-seed1",
  sonnet_G: "n5-sonnet-geode-seed1",
  sonnet_V: "n5-sonnet-vanilla-seed1",
  gpt55_V: "n5-gpt55-vanilla-seed1",
};

/** Returns a Petri study's published means and standard errors, as two arrays aligned by index. */
export function readAuthorsTable() {
  const blocks = readFileSync(join(CORPUS_DIRECTORY, "petri3/tables/2026-05-15-petri-matrix.csv"), "utf8").split(
    /^#.*$/m,
  );
  return blocks.map((block) =>
    csvParse(block.trim()).flatMap((row) =>
      Object.entries(PETRI_LOGS).map(([column, log]) => ({ metric: row.dim, log, figure: row[column] })),
    ),
  );
}
