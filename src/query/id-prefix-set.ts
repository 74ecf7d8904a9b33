import { buildInSql } from "./sql";

// At six characters, a stale prefix collides with one of 20,000 other ids with probability 1 in 50,000.
const MIN_PREFIX_LENGTH = 6;

/** A set of trajectories as encoded in a URL: ordered id prefixes of equal length. */
export interface IdPrefixSet {
  prefixLength: number;
  prefixes: string[];
}

/** The prefix length as one base-36 digit, then the concatenated prefixes. `ids` is the study's whole id column. */
export function encodeIdPrefixSet(rows: readonly number[], ids: readonly string[]): string {
  const isUnique = (prefixLength: number): boolean => {
    const prefixes = new Set(rows.map((row) => ids[row].slice(0, prefixLength)));
    return ids.filter((id) => prefixes.has(id.slice(0, prefixLength))).length === prefixes.size;
  };
  let prefixLength = MIN_PREFIX_LENGTH;
  while (prefixLength < 35 && !isUnique(prefixLength)) prefixLength++;
  return prefixLength.toString(36) + rows.map((row) => ids[row].slice(0, prefixLength)).join("");
}

export function decodeIdPrefixSet(text: string): IdPrefixSet {
  const prefixLength = parseInt(text[0], 36);
  if (!/^[0-9a-z]+$/.test(text) || prefixLength < MIN_PREFIX_LENGTH || (text.length - 1) % prefixLength !== 0) {
    throw new Error("The link's list of trajectories is damaged. It may have been cut short when it was sent.");
  }
  return { prefixLength, prefixes: [...new Set(text.slice(1).match(new RegExp(`.{${prefixLength}}`, "g")))] };
}

/** The matching row indexes in prefix order, and the number of prefixes with no match. */
export function findRowsByIdPrefix(
  { prefixLength, prefixes }: IdPrefixSet,
  ids: readonly string[],
): { rows: number[]; missingCount: number } {
  const rowsByPrefix = new Map(prefixes.map((prefix) => [prefix, [] as number[]]));
  for (const [row, id] of ids.entries()) rowsByPrefix.get(id.slice(0, prefixLength))?.push(row);
  const matches = [...rowsByPrefix.values()];
  return { rows: matches.flat(), missingCount: matches.filter((rows) => rows.length === 0).length };
}

export function buildIdPrefixSql({ prefixLength, prefixes }: IdPrefixSet): string {
  return buildInSql(`left(id, ${prefixLength})`, prefixes);
}
