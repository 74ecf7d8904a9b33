import { proxy } from "comlink";
import { zipSync } from "fflate";
import exportWorkerUrl from "../../../../workers/export?worker&url";
import { resolveBlockLink } from "../../../analysis/report/block-link";
import { PNG_URI_PREFIX, type Report, type ReportBlock, listReportValues } from "../../../analysis/report/report";
import { serializeReport } from "../../../analysis/report/report-file";
import { type MarkdownOptions, renderReportMarkdown } from "../../../analysis/report/report-markdown";
import { withholdReport } from "../../../analysis/report/withhold-report";
import { listValueWarnings } from "../../../publish/credential-scan";
import { formatPermalinkParams } from "../../../sources/permalink";
import { type Study, openStudy } from "../../../study/study";
import { getDerivationParamName, readLinkedDerivations } from "../../../view-state/linked-derivations";
import { formatRoute } from "../../../view-state/route";
import type { Services } from "../../app/service-context";
import { downloadBlob } from "../../services/download";
import { formatFileName } from "../../services/file-name";
import { applyLinkedDerivations } from "../../services/session/apply-linked-derivations";
import type { Session } from "../../services/session/session";
import { copyToClipboard, isPrivateStudy } from "../../services/session/share-link";
import { LOOPBACK_HOSTNAMES } from "../../services/site/site";
import { getSourcePointer } from "../../services/site/source-settings";
import type { ReportStore } from "../../services/storage/report-store.svelte";
import { toTransferredStudy } from "../../services/workers/send-study";
import { type WorkerHandle, withWorker } from "../../services/workers/spawn-worker";
import type * as tasks from "../export/export-tasks";
import { saveStudyAsHtml } from "../offline/save-html-file";
import { BlockRecomputer } from "./block-recomputer";

export type ReportFormat = "clipboard" | "markdown" | "json" | "html";

/** The report with each block's current value, and without withheld text. */
export async function prepareReport({ getStore }: Services, session: Session, store: ReportStore): Promise<Report> {
  const report = store.toReport();
  const importedIds = new Set(store.records.blocks.flatMap(({ id, isImported }) => (isImported ? id : [])));
  const blocks = await Promise.all(
    report.blocks.map(async ({ evidence, ...block }) => {
      const current =
        evidence && (await getStore(BlockRecomputer).getCurrent(session, evidence, importedIds.has(block.id)));
      return { ...block, evidence: evidence && { ...evidence, current } };
    }),
  );
  return withholdReport({ ...report, blocks }, session.manifest, session.reader);
}

/** Undefined where a URL would work only on this computer, and could reveal its paths. */
function createUrlFormatter({ library }: Services, session: Session): MarkdownOptions["getUrl"] {
  const { manifest } = session.baseStudy;
  const pointer = getSourcePointer(session);
  const isPublicSource = pointer && !LOOPBACK_HOSTNAMES.includes(new URL(pointer.url).hostname);
  if (isPrivateStudy(isPublicSource ? { isLocal: false } : session)) return undefined;
  const studyParams = isPublicSource
    ? formatPermalinkParams(pointer, manifest.setup)
    : library.getRouteParams(session.studySummary);
  return (link, hash) => {
    const route = resolveBlockLink(link, manifest, studyParams);
    // A derived column changes the hash, so such a link would always warn of another version.
    const hashParams = readLinkedDerivations(route.params).length === 0 && { h: hash.slice(0, 12) };
    return location.href.split("#")[0] + formatRoute({ ...route, params: { ...route.params, ...hashParams } });
  };
}

function createMarkdownFile(report: Report, getUrl: MarkdownOptions["getUrl"]): [extension: string, contents: Blob] {
  const getImagePath = ({ id }: ReportBlock): string => `figures/${id}.png`;
  const markdown = renderReportMarkdown(report, { getUrl, getImagePath });
  const images = report.blocks.flatMap((block) => {
    const uri = block.evidence?.image?.uri;
    return uri ? [[getImagePath(block), Uint8Array.fromBase64(uri.slice(PNG_URI_PREFIX.length))]] : [];
  });
  if (images.length === 0) return ["md", new Blob([markdown], { type: "text/markdown" })];
  const files = { "report.md": new TextEncoder().encode(markdown), ...Object.fromEntries(images) };
  return ["zip", new Blob([zipSync(files, { level: 0 })], { type: "application/zip" })];
}

/** Columns that the blocks' links derive are computed first, since that can need every transcript. */
async function buildExcerpt({ baseStudy }: Session, report: Report, signal: AbortSignal): Promise<Study> {
  const evidenceList = report.blocks.flatMap(({ evidence }) => evidence ?? []);
  const derivationEntries = evidenceList
    .flatMap(({ link }) => (link ? readLinkedDerivations(resolveBlockLink(link, baseStudy.manifest).params) : []))
    .map((derivation) => [getDerivationParamName(derivation), derivation.when]);
  const study = await applyLinkedDerivations(baseStudy, Object.fromEntries(derivationEntries), signal);
  const spec = {
    trajectoryIds: evidenceList.flatMap(({ trajectoryIds }) => trajectoryIds),
    parentHash: report.study.hash,
  };
  const transferredStudy = await toTransferredStudy(study);
  const files = await withWorker(exportWorkerUrl, signal, (worker: WorkerHandle<typeof tasks>) =>
    worker.call((api) => api.buildExcerpt(transferredStudy, proxy({ ...study.source }), spec)),
  );
  return openStudy({ read: async (path) => files.get(path) });
}

/** Returns a status message, if there is one. */
export async function exportReport(
  services: Services,
  session: Session,
  store: ReportStore,
  format: ReportFormat,
  includesAllTranscripts: boolean,
): Promise<string | undefined> {
  const { foregroundJob } = services;
  if (format === "html") {
    const contents = await foregroundJob.run("Gathering the report", async (signal) => {
      const report = await prepareReport(services, session, store);
      const study = includesAllTranscripts ? session.baseStudy : await buildExcerpt(session, report, signal);
      signal.throwIfAborted();
      return { report, study };
    });
    if (contents) await saveStudyAsHtml(services, session, contents.study, "report", contents.report);
    return undefined;
  }
  return foregroundJob.run("Exporting the report", async (signal) => {
    const report = await prepareReport(services, session, store);
    signal.throwIfAborted();
    const warnings = listValueWarnings(listReportValues(report));
    if (warnings.length > 0)
      await foregroundJob.confirmWarning(warnings, format === "clipboard" ? "Copy anyway" : "Save anyway");
    const getUrl = createUrlFormatter(services, session);
    if (format === "clipboard") {
      if (await copyToClipboard(renderReportMarkdown(report, { getUrl }))) return "Copied.";
      throw new Error("the browser denied access to the clipboard. Download the Markdown instead");
    }
    const [extension, contents] =
      format === "json"
        ? ["json", new Blob([serializeReport(report)], { type: "application/json" })]
        : createMarkdownFile(report, getUrl);
    downloadBlob(formatFileName(session.manifest, "report", extension), contents);
    return undefined;
  });
}
