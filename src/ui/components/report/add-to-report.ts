import { formatBlockLink } from "../../../analysis/report/block-link";
import {
  createClaimEvidence,
  createComparisonSnapshot,
  createFindingEvidence,
} from "../../../analysis/report/check-evidence";
import {
  type EvidenceContent,
  PNG_URI_PREFIX,
  type Snapshot,
  createEvidenceBlock,
} from "../../../analysis/report/report";
import { insertBlocks, setRemoved } from "../../../analysis/report/report-records";
import { formatChartTable } from "../../../analysis/report/snapshot-table";
import { createQuoteEvidence, createSetEvidence } from "../../../analysis/report/trajectory-evidence";
import { encodeIdPrefixSet } from "../../../query/id-prefix-set";
import { queryQualifications } from "../../../query/qualifications";
import { describeQualifications } from "../../../study/qualification-text";
import { type Route, omitEmptyParams } from "../../../view-state/route";
import { readViewState } from "../../../view-state/view-state";
import type { Services } from "../../app/service-context";
import type { Session } from "../../services/session/session";
import { ReportRegistry, getStudyReference } from "../../services/storage/report-store.svelte";
import { formatSourceLine, toPng } from "../charts/export/download-figure";
import { renderFigureToSvg } from "../charts/export/figure-svg";
import { type ChartItem, type ReportItem, isResultStale } from "./report-item";

/** The width of the report's column, so that a chart's text keeps its size on screen and is legible in print. */
const CHART_WIDTH = 800;
const IMAGE_SCALE = 2;

/** Returns the id of the block. */
export async function addToReport(
  { router, getStore }: Services,
  session: Session,
  item: ReportItem,
  button: HTMLElement,
): Promise<string> {
  if (isResultStale(button)) throw new Error("The result is still being computed. Add it once it is shown.");
  const block = createEvidenceBlock(await createEvidence(session, router.route, item), getStudyReference(session));
  const store = getStore(ReportRegistry).getReportStore(session);
  await store.loaded;
  await store.edit((records) =>
    records.evidence.has(block.id) ? setRemoved(records, block.id, false) : insertBlocks(records, [block]),
  );
  if (store.error) throw store.error;
  return block.id;
}

/** The snapshot of an item that only its view can compute. */
export function createViewSnapshot(item: Extract<ReportItem, { kind: "chart" | "comparison" }>): Snapshot {
  if (item.kind === "comparison") return createComparisonSnapshot(item.comparison, item.labels, item.caption);
  return {
    title: item.title,
    summary: [],
    table: item.table && formatChartTable(item.table()),
    notes: [item.caption],
    qualifications: [describeQualifications(item.qualifications)].filter(Boolean),
  };
}

async function createEvidence(session: Session, route: Route, item: ReportItem): Promise<EvidenceContent> {
  const { manifest, reader, queryManager: database } = session;
  // Tags are not part of the study's hash, so the link carries those that the result depends on.
  const params = omitEmptyParams({ ...route.params, tagged: await session.annotations.encodeRouteTags(route.params) });
  switch (item.kind) {
    case "chart":
    case "comparison":
      return {
        source: { kind: item.kind },
        link: formatBlockLink(route.view || "overview", params, route.id),
        snapshot: createViewSnapshot(item),
        image: item.kind === "chart" ? await renderChartImage(session, route, item) : undefined,
        trajectoryIds: [],
      };
    case "claim":
      return createClaimEvidence(manifest, item.checkedClaim, params);
    case "finding": {
      const qualifications = await queryQualifications(database, readViewState(manifest, params).slice);
      return createFindingEvidence(item.result, params, await session.readIds(), qualifications);
    }
    case "set": {
      const pick = item.tickedRows.length > 0 && encodeIdPrefixSet(item.tickedRows, await session.readIds());
      const setParams = pick ? omitEmptyParams({ ...params, pick, q: undefined, tagged: undefined }) : params;
      return createSetEvidence({ manifest, reader, database }, setParams);
    }
    case "quote": {
      const card = getSelection()?.anchorNode?.parentElement?.closest<HTMLElement>("[data-message]");
      return createQuoteEvidence(session, route.id!, item.text, Number(card?.dataset.message) || null);
    }
  }
}

async function renderChartImage(
  { baseStudy }: Session,
  { params }: Route,
  { withPlotWidth, qualifications }: ChartItem,
): Promise<EvidenceContent["image"]> {
  // The image can be copied out of the report, so it states its own qualifications.
  const sourceText = `${describeQualifications(qualifications)} ${formatSourceLine(baseStudy, params)}`.trim();
  const svgImage = withPlotWidth(CHART_WIDTH, (figure) => renderFigureToSvg(figure, sourceText));
  const bytes = await (await toPng(svgImage, IMAGE_SCALE)).bytes();
  return { uri: PNG_URI_PREFIX + bytes.toBase64(), width: svgImage.width };
}
