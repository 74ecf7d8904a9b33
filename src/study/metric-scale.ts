// The declared range of a numeric metric, such as a Likert scale from 1 to 5.
import * as z from "zod/mini";
import type { Value } from "./columns";

export const metricScaleSchema = z
  .tuple([z.number(), z.number()], "expected [lowest, highest], such as [1, 5]")
  .check(z.refine(([lowest, highest]) => lowest < highest, "the lowest score must be below the highest"));

export type MetricScale = z.infer<typeof metricScaleSchema>;

/** The midpoint, rounded down on a scale of whole numbers: 5 for 1–10, 3 for 1–5 and 0.5 for 0–1. */
export function getScaleThreshold([lowest, highest]: MetricScale): number {
  const midpoint = (lowest + highest) / 2;
  return Number.isInteger(lowest) && highest - lowest > 3 ? Math.floor(midpoint) : midpoint;
}

export function validateScale(name: string, scale: MetricScale, threshold: number | null, scores: Value[]): void {
  const isOutside = (value: Value): boolean => typeof value === "number" && (value < scale[0] || value > scale[1]);
  const outsideScore = scores.find(isOutside);
  if (outsideScore === undefined && !isOutside(threshold)) return;
  const subject = outsideScore === undefined ? `threshold ${threshold}` : `score ${outsideScore}`;
  throw new Error(`metrics.${name}: the ${subject} is outside the scale [${scale.join(", ")}]`);
}
