import {
  formatSpecificationCells,
  listSpecificationHeaders,
  summarizeRobustness,
} from "../../../analysis/robustness/format-robustness";
import type { Robustness } from "../../../analysis/robustness/robustness";
import { serializeInterval } from "../../../stats/interval";
import { formatTable } from "../../node/output";

export function serializeRobustness(robustness: Robustness): object {
  return {
    summary: summarizeRobustness(robustness),
    interval: robustness.intervalKind,
    specifications: robustness.specifications.map((specification) => ({
      choice: specification.kind,
      label: specification.label,
      estimate: specification.estimate,
      these: serializeInterval(specification.these),
      like: serializeInterval(specification.like),
      p: specification.p,
      threshold: specification.threshold,
      all_statuses: specification.allStatuses,
      sides: specification.sides.map(({ filter, metric, k, n }) => ({ where: filter, metric, k, n })),
      conclusion: specification.conclusion,
      changes: specification.changesConclusion,
    })),
    notes: robustness.notes,
  };
}

export function formatRobustness(robustness: Robustness): string[] {
  const rows = robustness.specifications.map((specification) => [
    ...formatSpecificationCells(specification, robustness),
    specification.changesConclusion ? "changes" : "",
  ]);
  return [
    summarizeRobustness(robustness),
    ...formatTable([[...listSpecificationHeaders(robustness), ""], ...rows]),
    ...robustness.notes,
  ];
}
