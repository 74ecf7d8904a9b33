// Parses the counts and rates of a table whose rows count trials.
import type { Value } from "../../study/columns";
import { type DecimalMark, parseScoreCell } from "./cells";

export interface Rate {
  value: number;
  /** Half a unit of the last digit that the cell shows. */
  roundingError: number;
}

/** Allows for float32 and for a rate that was computed in another order. */
const FLOAT_TOLERANCE = 1e-6;
/** In a column of fractions, "0" does not stand for 0.4. */
const MAX_ROUNDING_ERROR = 0.005;

/** A number, null for an empty cell, or else the cell's text. A count has no decimals, so "1,000" is a thousand. */
export function parseCountCell(cell: Value, decimalMark: DecimalMark | undefined): Value {
  return parseScoreCell(cell, decimalMark ?? ".", String);
}

export function isCount(value: Value): value is number {
  return Number.isInteger(value) && (value as number) >= 0;
}

export function parseRateCell(cell: Value): Rate | undefined {
  const match = /^(\d*)(?:[.,](\d*))?(e[-+]?\d+)?\s*%?$/i.exec(String(cell).normalize("NFKC"));
  if (!match || !(match[1] || match[2])) return undefined;
  const [, integerDigits, decimalDigits = "", exponent = ""] = match;
  return {
    value: Number(`0${integerDigits}.${decimalDigits}0${exponent}`),
    roundingError: Number(`0.5${exponent}`) / 10 ** decimalDigits.length,
  };
}

/** `scale` is 1 for a fraction and 100 for a percentage. */
export function matchesRate(eventCount: number, trialCount: number, rate: Rate, scale: number): boolean {
  const tolerance = Math.min(rate.roundingError / scale, MAX_ROUNDING_ERROR) + FLOAT_TOLERANCE;
  return Math.abs(eventCount / trialCount - rate.value / scale) <= tolerance;
}

/** The event count that `rate` stands for, or undefined if its rounding allows none or several. */
export function deriveEventCount(rate: Rate, trialCount: number, scale: number): number | undefined {
  const product = (rate.value / scale) * trialCount;
  const eventCount = Math.round(product);
  if (eventCount > trialCount) return undefined;
  if (Math.abs(product - eventCount) <= FLOAT_TOLERANCE) return eventCount;
  const candidates = [-1, 0, 1].filter((offset) => matchesRate(eventCount + offset, trialCount, rate, scale));
  return candidates.length === 1 ? eventCount : undefined;
}
