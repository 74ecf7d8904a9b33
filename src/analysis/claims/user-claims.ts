// The claims that a reviewer enters from a paper.
import { type Claim, studyConfigSchema } from "../../study/config-schema";
import { assertSupportedVersion } from "../../util/format-version";
import { validateSchema } from "../../util/validate";

const CLAIMS_FORMAT_VERSION = 1;

/** Parses a typed or pasted figure: "2,9 %", "10 of 340", "−0.35". A bare number is a mean. */
export function parseReportedFigure(input: string): Pick<Claim, "reported" | "mean"> {
  const text = input.normalize("NFKC").trim().replace(/^[−–]/, "-").replace(/^\+/, "");
  const [, k, n] = /^([\d,]+)\s*(?:\/|of|out of|in)\s*([\d,]+)$/i.exec(text.replace(/,(?=\d{3}\b)/g, "")) ?? [];
  if (+n > 0 && +k <= +n) return { reported: `${+k}/${+n}` };
  const [, sign, integerPart, fraction, percent] = /^(-?)(\d*)(?:[.,](\d+))?\s*(%?)$/.exec(text) ?? [];
  if (!integerPart && !fraction)
    throw new Error(`"${input}" is not a rate such as 2.9% or 10/340, or a mean such as 1.54`);
  const number = `${sign}${integerPart || 0}${fraction ? `.${fraction}` : ""}`;
  return percent ? { reported: `${number}%` } : { mean: number };
}

/** Serialises `claims` for IndexedDB and for URLs. */
export function encodeClaims(claims: Claim[]): string {
  return JSON.stringify({ version: CLAIMS_FORMAT_VERSION, claims });
}

export function decodeClaims(text: string, source: string): Claim[] {
  let data;
  try {
    data = JSON.parse(text);
  } catch (cause) {
    throw new Error(`${source} is damaged: the JSON is invalid, and may be truncated`, { cause });
  }
  assertSupportedVersion(source, data?.version, CLAIMS_FORMAT_VERSION);
  return validateSchema(studyConfigSchema, { claims: data?.claims }, source).claims ?? [];
}
