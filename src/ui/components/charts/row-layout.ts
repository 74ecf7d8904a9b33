import { format } from "d3-format";
import type { Estimate } from "../../../stats/interval";

export type AxisUnit = "share" | "points" | "number" | "difference";

/** One row of a chart that lists groups vertically. */
export interface ChartRow {
  /** Consecutive rows with the same section are grouped under its title. */
  section?: string;
  /** Shown once for consecutive rows that share it. */
  label: string;
  sublabel?: string;
  /** The formatted values at the right, one per column. The first is emphasised. */
  figures: string[];
  tip: string[];
  link?: () => string;
  /** A warning under the row, such as its exclusions. */
  note?: { text: string; link?: () => string };
}

export interface IntervalRow extends ChartRow {
  value: Estimate;
  colour: string;
  /** Draws an open dot, for a difference that is not clear. */
  isOpen?: boolean;
  /** Parts of the row's value, such as each log's. */
  ticks?: { value: number; tip: string[]; link?: () => string }[];
}

export function formatTickLabel(value: number, unit: AxisUnit): string {
  const magnitude = Math.abs(unit === "share" || unit === "points" ? value * 100 : value);
  const text = format(magnitude >= 1e5 ? ".6~s" : ",.6~r")(magnitude);
  return `${value < 0 ? "−" : unit === "points" && value > 0 ? "+" : ""}${text}${unit === "share" ? "%" : ""}`;
}

/** The point estimates and interval bounds of `values`. */
export function listEstimateBounds(values: Estimate[]): number[] {
  return values
    .flatMap(({ estimate, these, like }) => [estimate, these?.lo, these?.hi, like?.lo, like?.hi])
    .filter((value) => typeof value === "number");
}
