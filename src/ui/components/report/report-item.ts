import { createContext } from "svelte";
import type { CheckedClaim } from "../../../analysis/claims/claims";
import type { Comparison } from "../../../analysis/comparison/comparison";
import type { HealthCheckResult } from "../../../analysis/health/health-check";
import type { ResultQualification } from "../../../study/qualification-schema";

export interface ChartItem {
  kind: "chart";
  title: string;
  caption: string;
  qualifications: ResultQualification[];
  table?: () => Record<string, unknown>[];
  withPlotWidth<T>(plotWidth: number, read: (figure: HTMLElement) => T): T;
}

/** A displayed result. The code that makes a block of it loads at the first click. */
export type ReportItem =
  | ChartItem
  | { kind: "comparison"; comparison: Comparison; labels: string[]; caption: string }
  | { kind: "claim"; checkedClaim: CheckedClaim }
  | { kind: "finding"; result: HealthCheckResult }
  | { kind: "set"; tickedRows: number[] }
  | { kind: "quote"; text: string };

/** Provided where a view is rendered off screen to recompute a block. Each button registers its item. */
export const [useItemRegistry, provideItemRegistry, hasItemRegistry] =
  createContext<Map<HTMLButtonElement, () => ReportItem>>();

/** A busy element shows the previous result under the current parameters. */
export function isResultStale(button: HTMLElement): boolean {
  return button.closest('[aria-busy="true"]') !== null;
}
