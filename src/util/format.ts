import { format } from "d3-format";

// Not toLocaleString, whose first call delays the first screen by tens of milliseconds.
const formatGrouped = format(",.3~f");

/** A redraw prints thousands of small counts, which need no formatting. */
export function formatCount(n: number): string {
  return Number.isInteger(n) && n >= 0 && n < 1000 ? String(n) : formatGrouped(n);
}

export function formatPlural(n: number, singular: string, pluralForm = `${singular}s`): string {
  return `${formatCount(n)} ${n === 1 ? singular : pluralForm}`;
}

export function formatTrajectoryCount(n: number): string {
  return formatPlural(n, "trajectory", "trajectories");
}

/** "eval_awareness" becomes "Eval awareness". */
export function formatTitle(name: string): string {
  const words = name.replaceAll("_", " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** A name that needs no quoting in a filter. Lower case, because SQL columns ignore case. */
export function toColumnName(text: string): string {
  const name = text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "_")
    .replace(/^_|_$/g, "");
  return name || "unnamed";
}

/** Safe as a directory name and in a URL. */
export function toSlug(text: string): string {
  const slug = text.toLowerCase().replace(/[^a-z0-9]+/g, "-");
  return slug.slice(0, 40).replace(/^-|-$/g, "") || "study";
}

export function truncateText(text: string, maxLength: number): string {
  return text.length > maxLength ? `${text.slice(0, maxLength - 1).replace(/[\ud800-\udbff]$/, "")}…` : text;
}

/** Numbers inside text sort by value, so "seed 2" comes before "seed 10". */
export const compareText = new Intl.Collator("en", { numeric: true }).compare;

/** Control characters, and those that hide or reorder text. Joiners stay, since emoji and many scripts need them. */
export const INVISIBLE_CHARACTERS = /(?!\r\n|\n|\t|\u200c|\u200d)[\p{Cc}\p{Cf}\u2028\u2029]/gu;

export function formatCodePoint(character: string): string {
  return `U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}`;
}

export function escapeInvisibleCharacters(text: string): string {
  return text.replace(INVISIBLE_CHARACTERS, (character) => `⟨${formatCodePoint(character)}⟩`);
}

/** In decimal units, to three significant digits: "512 B", "4.44 MB". */
export function formatByteSize(bytes: number): string {
  return `${format(".3~s")(bytes).replace(/[a-z]?$/i, " $&")}B`;
}
