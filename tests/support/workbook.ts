// Writes a minimal .xlsx workbook.
import { createTestFile, createZipFile } from "./logs";

const UNIX_EPOCH_SERIAL = 25_569;
const MILLISECONDS_PER_DAY = 86_400_000;

function formatCell(value, reference) {
  if (value === null) return "";
  if (value instanceof Date)
    return `<c r="${reference}" s="1"><v>${value.getTime() / MILLISECONDS_PER_DAY + UNIX_EPOCH_SERIAL}</v></c>`;
  return typeof value === "string"
    ? `<c r="${reference}" t="inlineStr"><is><t>${value}</t></is></c>`
    : `<c r="${reference}"><v>${value}</v></c>`;
}

/** `sheets` maps a name to its rows, which can be a sparse array. `mergedRanges`, such as "A2:A3", apply to each. */
export function createWorkbook(path, sheets, mergedRanges = []) {
  const mapSheets = (format) =>
    Object.keys(sheets)
      .map((name, i) => format(name, i + 1))
      .join("");
  const formatRow = (row, rowIndex) =>
    `<row r="${rowIndex + 1}">${row.map((value, i) => formatCell(value, String.fromCharCode(65 + i) + (rowIndex + 1))).join("")}</row>`;
  const merges = mergedRanges.map((reference) => `<mergeCell ref="${reference}"/>`).join("");
  const relationshipType = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const parts = {
    "xl/workbook.xml": `<workbook xmlns:r="${relationshipType}"><sheets>${mapSheets((name, id) => `<sheet name="${name}" sheetId="${id}" r:id="r${id}"/>`)}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${mapSheets((_, id) => `<Relationship Id="r${id}" Type="${relationshipType}/worksheet" Target="worksheets/sheet${id}.xml"/>`)}<Relationship Id="s" Type="${relationshipType}/styles" Target="styles.xml"/></Relationships>`,
    "xl/styles.xml": '<styleSheet><cellXfs count="2"><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>',
  };
  for (const [i, rows] of Object.values(sheets).entries()) {
    parts[`xl/worksheets/sheet${i + 1}.xml`] =
      `<worksheet><sheetData>${rows.map(formatRow).join("")}</sheetData><mergeCells>${merges}</mergeCells></worksheet>`;
  }
  return createZipFile(
    path,
    Object.entries(parts).map(([partPath, xml]) => createTestFile(partPath, xml)),
  );
}
