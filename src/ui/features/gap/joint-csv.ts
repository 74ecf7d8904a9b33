import type { JointEstimate } from "../../../query/joint";
import { getGroupColumns, getIntervalColumns } from "../../components/charts/estimate-rows";

export function toJointCsvRows(cells: JointEstimate[] = []): Record<string, unknown>[] {
  return cells.map((cell) => {
    const { x, y, n, exclusions, quadrants, gap } = cell;
    return {
      ...getGroupColumns(cell),
      x: x.metric.name,
      x_threshold: x.threshold,
      y: y.metric.name,
      y_threshold: y.threshold,
      n,
      excluded: exclusions.total,
      neither: quadrants.neither.k,
      x_only: quadrants.reasonOnly.k,
      y_only: quadrants.actOnly.k,
      both: quadrants.both.k,
      gap: gap.estimate,
      ...getIntervalColumns(gap),
    };
  });
}
