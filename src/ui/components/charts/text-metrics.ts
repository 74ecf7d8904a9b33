import { max } from "d3-array";
import { escapeInvisibleCharacters, truncateText } from "../../../util/format";
import { computeShortId } from "../../../util/hash";
import { splitAtLineBreaks, wrapText } from "./wrap-text";

/** The distance between the lines of a wrapped label, in pixels. */
export const LINE_HEIGHT = 14;

/** A longer label would be pages tall. Its end is replaced by a hash, so that different labels still differ. */
const MAX_LABEL_LENGTH = 1000;
/** A wider word does not widen its column. */
const MAX_WORD_WIDTH = 100;

/** The fonts of the classes in charts.css, and of `h3`. */
const FONTS = { normal: "500 12px", small: "500 11px", strong: "620 12px", heading: "620 13px" };
export type LabelFont = keyof typeof FONTS;

const measurers = new Map<LabelFont, (text: string) => number>();

function createMeasurer(font: LabelFont): (text: string) => number {
  const context = new OffscreenCanvas(1, 1).getContext("2d")!;
  context.font = `${FONTS[font]} ${getComputedStyle(document.body).fontFamily}`;
  const widthCache = new Map<string, number>();
  return (text) => {
    // Tabular figures are all as wide as a zero.
    const normalizedText = text.replace(/\d/g, "0");
    if (!widthCache.has(normalizedText))
      widthCache.set(normalizedText, context.measureText(normalizedText).width * 1.03);
    return widthCache.get(normalizedText)!;
  };
}

function getMeasurer(font: LabelFont): (text: string) => number {
  if (!measurers.has(font)) measurers.set(font, createMeasurer(font));
  return measurers.get(font)!;
}

/** Returns `text` as it is drawn: invisible characters are escaped, and line breaks are spaces. */
export function normalizeLabel(text: string): string {
  const label =
    text.length > MAX_LABEL_LENGTH ? `${truncateText(text, MAX_LABEL_LENGTH)} #${computeShortId(text)}` : text;
  return escapeInvisibleCharacters(label).replace(/[\r\n\t]+/g, " ");
}

/** The width in pixels at which none of `labels` wraps. */
export function measureMaxWidth(labels: (string | undefined)[], font: LabelFont = "normal"): number {
  return Math.ceil(max(labels, (label) => getMeasurer(font)(normalizeLabel(label ?? "").trimEnd())) ?? 0);
}

/** The width in pixels at which `label` has about `lineCount` lines of whole words. */
export function measureWrappedWidth(label: string, lineCount: number, font: LabelFont = "normal"): number {
  const wordWidth = measureMaxWidth(splitAtLineBreaks(normalizeLabel(label)), font);
  return Math.max(Math.min(wordWidth, MAX_WORD_WIDTH), measureMaxWidth([label], font) / lineCount);
}

/** Returns the lines of `label` at `width` pixels. */
export function wrapLabel(label: string, width: number, font: LabelFont = "normal"): string[] {
  return wrapText(normalizeLabel(label), width, getMeasurer(font));
}

/** The height in pixels that the lines after the first add. */
export function getWrapHeight(lines: string[]): number {
  return Math.max(0, lines.length - 1) * LINE_HEIGHT;
}

export function wrapAxisTitle(title: string, width: number): string[] {
  return wrapLabel(`${title} →`, width, "small");
}
