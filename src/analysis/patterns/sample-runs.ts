import { findFactor } from "../../study/columns";
import type { Manifest } from "../../study/manifest";
import type { PatternRun } from "./runs";

/** The sample is held in memory. This many shards hold about 20 million characters. */
const MAX_SAMPLE_SHARDS = 23;
const [MIN_SAMPLE_SIZE, MAX_SAMPLE_SIZE] = [60, 4000];
/** More runs of the larger side for each one of the smaller add little information. */
const MAX_SIDE_RATIO = 4;

/** As much of the smaller side as fits, with runs of the other side from the same groups. `runs` is in random order. */
export function sampleRuns(manifest: Manifest, runs: PatternRun[]): PatternRun[] {
  const runsPerShard = manifest.trajectories / findFactor(manifest, "shard")!.distinct;
  const maxSize = Math.max(MIN_SAMPLE_SIZE, Math.min(MAX_SAMPLE_SIZE, Math.floor(runsPerShard * MAX_SAMPLE_SHARDS)));
  if (runs.length <= maxSize) return runs;
  const isSideASmaller = runs.filter(({ isSideA }) => isSideA).length <= runs.length / 2;
  const sample = runs.filter(({ isSideA }) => isSideA === isSideASmaller).slice(0, maxSize / 2);
  const ratio = Math.min(MAX_SIDE_RATIO, maxSize / sample.length - 1);
  const otherRunsByGroup = Map.groupBy(
    runs.filter(({ isSideA }) => isSideA !== isSideASmaller),
    ({ group }) => group,
  );
  const matchedRuns = [...Map.groupBy(sample, ({ group }) => group)].flatMap(
    ([group, { length }]) => otherRunsByGroup.get(group)?.slice(0, Math.round(length * ratio)) ?? [],
  );
  return [...sample, ...matchedRuns];
}
