import { formatCount, formatTrajectoryCount } from "../util/format";
import { MAX_TABLE_COLUMNS, MAX_TRAJECTORIES } from "../util/limits";

export function validateTrajectoryCount(trajectoryCount: number): void {
  if (trajectoryCount > MAX_TRAJECTORIES) throw createStudyLimitError(formatTrajectoryCount(MAX_TRAJECTORIES));
}

export function validateMetricCount(metricCount: number): void {
  if (metricCount > MAX_TABLE_COLUMNS) throw createStudyLimitError(`${formatCount(MAX_TABLE_COLUMNS)} metrics`);
}

function createStudyLimitError(limitText: string): Error {
  return new Error(`a study holds at most ${limitText}`);
}
