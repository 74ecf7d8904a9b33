import { getQualificationColumn, toCsv } from "../../../../exporters/csv";
import type { ResultQualification } from "../../../../study/qualification-schema";
import { getStudyQualifications } from "../../../../study/qualifications";
import type { Study } from "../../../../study/study";
import { truncateText } from "../../../../util/format";
import { downloadBlob } from "../../../services/download";
import type { RouteParams } from "../../../../view-state/route";
import { formatFileName } from "../../../services/file-name";
import { type SvgImage, renderFigureToSvg } from "./figure-svg";

const PNG_SCALE = 3;
/** The longest side that every browser's canvas allows. */
const MAX_CANVAS_SIDE_PX = 16_000;

export async function downloadFigureImage(
  study: Study,
  routeParams: RouteParams,
  title: string,
  figure: HTMLElement,
  format: "svg" | "png",
): Promise<void> {
  const svgImage = renderFigureToSvg(figure, formatSourceLine(study, routeParams));
  const contents = format === "png" ? await toPng(svgImage) : new Blob([svgImage.svg], { type: "image/svg+xml" });
  downloadBlob(formatFileName(study.manifest, title, format), contents);
}

/** `qualifications` defaults to the study's, which suffices for rows that no search selected. */
export function downloadCsvTable(
  { manifest }: Study,
  title: string,
  rows: Record<string, unknown>[],
  qualifications: ResultQualification[] = getStudyQualifications(manifest),
): void {
  // A table without rows still gets one, so that it can state its qualifications.
  const qualifiedRows = (rows.length > 0 ? rows : [{}]).map((row): Record<string, unknown> => ({
    ...(qualifications.some(({ kind }) => kind === "simulated") && { simulated_study: true }),
    ...row,
    ...getQualificationColumn(qualifications),
  }));
  const header = [...new Set(qualifiedRows.flatMap(Object.keys))];
  const cells = qualifiedRows.map((row) => header.map((name) => row[name]));
  downloadBlob(formatFileName(manifest, title, "csv"), new Blob([toCsv(header, cells)], { type: "text/csv" }));
}

/** An exported image has no URL, so it names its study and filter. */
export function formatSourceLine({ manifest, hash }: Study, { q, pick }: RouteParams): string {
  const filterDescriptions = [pick && "A manual selection.", q && `Filter: ${truncateText(q, 400)}`];
  return [`Study: ${manifest.title} (${hash.slice(0, 12)}).`, ...filterDescriptions].filter(Boolean).join(" ");
}

export async function toPng({ svg, width, height }: SvgImage, maxScale = PNG_SCALE): Promise<Blob> {
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();
  const scale = Math.min(maxScale, MAX_CANVAS_SIDE_PX / Math.max(width, height));
  const canvas = new OffscreenCanvas(width * scale, height * scale);
  canvas.getContext("2d")!.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
