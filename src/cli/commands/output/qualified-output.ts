import type { ResultQualification } from "../../../study/qualification-schema";
import { describeQualification } from "../../../study/qualification-text";
import { type OutputOptions, printResult, printWarning } from "../../node/output";

/**
 * Prints a result with its qualifications. Text output ends with them, so that a redirected copy keeps them. They also
 * go to standard error unless the terminal already shows them. `data` must serialise them itself.
 */
export function printQualified(
  options: OutputOptions,
  qualifications: ResultQualification[],
  data: unknown,
  getLines: () => string[],
): void {
  const footerLines = warnOfQualifications(options, qualifications);
  printResult(options, data, () => [...getLines(), ...footerLines]);
}

/** Prints to standard error as `printQualified` does, and returns the lines that end text output. */
export function warnOfQualifications(options: OutputOptions, qualifications: ResultQualification[]): string[] {
  const notes = qualifications.map(describeQualification);
  if (options.json || !process.stdout.isTTY) notes.forEach(printWarning);
  return notes.length > 0 ? ["", ...notes] : [];
}

export function warnOfUnpooledFactors(factors: string[]): void {
  if (factors.length > 0) printWarning(`Kept apart, not pooled: ${factors.join(", ")}. Use --pool to join them.`);
}
