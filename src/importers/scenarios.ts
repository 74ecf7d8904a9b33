import { rollup } from "d3-array";
import type { Value } from "../study/columns";
import { computeShortId } from "../util/hash";
import { formatPlural, formatTrajectoryCount } from "../util/format";
import type { ImportRow } from "./row";
import type { AddNote } from "./notes";

export const SEED_HASH_LENGTH = 6;

/** Equal ids with different seed texts are different scenarios. */
export function buildScenarioColumn(rows: Pick<ImportRow, "scenario" | "seedHash">[], addNote: AddNote): Value[] {
  const textCounts = rollup(
    rows.filter((row) => row.scenario !== null),
    (scenarioRows) => new Set(scenarioRows.flatMap((row) => row.seedHash || [])).size,
    (row) => row.scenario,
  );
  const ambiguousNames = [...textCounts].filter(([, textCount]) => textCount > 1).map(([name]) => name);
  if (ambiguousNames.length > 0) {
    const advice = 'each text is its own scenario; to join them, set up "scenario: sample"';
    addNote(
      `the seed text varies within ${formatPlural(ambiguousNames.length, "sample id")}, such as "${ambiguousNames[0]}", so ${advice}`,
    );
  }
  const unnamedCount = rows.filter((row) => row.scenario === null).length;
  if (unnamedCount > 0) addNote(formatMissingScenarioNote(unnamedCount));
  return rows.map((row) =>
    row.seedHash && textCounts.get(row.scenario)! > 1
      ? `${row.scenario}#${row.seedHash.slice(0, SEED_HASH_LENGTH)}`
      : row.scenario,
  );
}

/** `seed` is the text that the run started from. */
export function hashSeed(seed: string): string {
  return computeShortId(seed.trim().replaceAll("\r\n", "\n"));
}

export function formatMissingScenarioNote(trajectoryCount: number): string {
  return `no scenario is given for ${formatTrajectoryCount(trajectoryCount)}, so they have no clustered CI; the set-up's "scenario" can name a factor`;
}
