// The two facts about a worksheet that read-excel-file does not report: its extent and its merged cells.
import { validateTableSize } from "./source-table";

/** Indexes from 0. Only the first column of a merged range has its value. */
export interface MergedRange {
  column: number;
  firstRow: number;
  lastRow: number;
}

function toColumnIndex(letters: string): number {
  return [...letters].reduce((index, letter) => index * 26 + letter.charCodeAt(0) - 64, 0) - 1;
}

/** The library allocates every cell up to the last one with a value, however sparse the sheet is. */
export function validateSheetExtent(sheetXml: string): void {
  let [rowCount, columnCount] = [0, 0];
  for (const [, letters, row] of sheetXml.matchAll(/<(?:\w+:)?c [^<>]*?\br="([A-Z]+)(\d+)"[^<>/]*>\s*<[^/]/g)) {
    rowCount = Math.max(rowCount, Number(row));
    columnCount = Math.max(columnCount, toColumnIndex(letters) + 1);
  }
  validateTableSize(rowCount, columnCount);
}

/** The merged ranges of each sheet, in the workbook's order. */
export function readMergedRanges(getXml: (path: string) => string): MergedRange[][] {
  const relationships = getXml("xl/_rels/workbook.xml.rels").match(/<(\w+:)?Relationship [^<>]*/g) ?? [];
  return [...getXml("xl/workbook.xml").matchAll(/<(?:\w+:)?sheet [^<>]*?:id="([^"]+)"/g)].flatMap(([, id]) => {
    const relationship = relationships.find((element) => element.includes(`Id="${id}"`)) ?? "";
    const sheetPath = /Target="[^"]*?(worksheets\/[^"]+)"/.exec(relationship)?.[1];
    // A chart sheet has no cells.
    if (!sheetPath) return [];
    const ranges = getXml(`xl/${sheetPath}`).matchAll(/<(?:\w+:)?mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"/g);
    return [
      [...ranges].map(([, letters, firstRow, lastRow]) => ({
        column: toColumnIndex(letters),
        firstRow: Number(firstRow) - 1,
        lastRow: Number(lastRow) - 1,
      })),
    ];
  });
}
