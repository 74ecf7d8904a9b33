import { proxy } from "comlink";
import type { Report } from "../../../analysis/report/report";
import { type SingleFilePlatform, generateSingleFileHtml } from "../../../publish/single-file";
import { precomputeResults } from "../../../view-state/precomputed-results";
import type { Bytes } from "../../../util/files";
import { StudyReader } from "../../../study/reader";
import { type Study, openStudy } from "../../../study/study";
import type { RowSelection } from "../../../study/subset";
import type { Services } from "../../app/service-context";
import { downloadBlob } from "../../services/download";
import { startEngine } from "../../services/database/query-engine";
import { createFileSourceProxy } from "../../services/workers/send-study";
import { fetchAsset } from "../../services/site/site";
import type { ForegroundJob } from "../../services/workers/foreground-job.svelte";
import type { Session } from "../../services/session/session";
import { isPrivateStudy } from "../../services/session/share-link";
import { runInImportWorker } from "../import/study-actions";
import { formatFileName } from "../../services/file-name";
import { SaveOptions } from "./save-options.svelte";
import { EMPTY_WORKSPACE, collectWorkspace, listWorkspaceWarnings, serializeWorkspace } from "./workspace-file";

const BROWSER_PLATFORM: SingleFilePlatform = {
  readAppFile: async (path) => new Uint8Array(await (await fetchAsset(path)).arrayBuffer()),
  getPrecomputedResults,
};

function createProgressReporter(foregroundJob: ForegroundJob, { manifest }: Session): (fraction: number) => void {
  return (fraction) => void (foregroundJob.progress = { file: manifest.title, done: fraction, trajectories: 0 });
}

/** Downloads the study, or just `selection`, as one HTML file. */
export async function saveHtmlFile(services: Services, session: Session, selection?: RowSelection): Promise<void> {
  const { foregroundJob } = services;
  const reportProgress = createProgressReporter(foregroundJob, session);
  const study = selection ? await buildSubset(foregroundJob, session.study, selection, reportProgress) : session.study;
  if (study) await saveStudyAsHtml(services, session, study, selection ? `set of ${selection.rows.length}` : "");
}

/** `study` is the open study, or is made from it. With `report`, the file opens on that report. */
export async function saveStudyAsHtml(
  services: Services,
  session: Session,
  study: Study,
  label: string,
  report?: Report,
): Promise<void> {
  const { foregroundJob, getStore } = services;
  const reportProgress = createProgressReporter(foregroundJob, session);
  // A published study was scanned at publication and is already public.
  const studyWarnings = isPrivateStudy(session) ? await scanForCredentials(foregroundJob, study, reportProgress) : [];
  if (!studyWarnings) return;
  await foregroundJob.run("Making the HTML file", async (signal) => {
    const collected = getStore(SaveOptions).includesWorkspace
      ? await collectWorkspace(services, session, study)
      : undefined;
    const workspace = report ? { ...(collected ?? EMPTY_WORKSPACE), report, opensOnReport: true } : collected;
    const platform = { ...BROWSER_PLATFORM, readWorkspace: workspace && (async () => serializeWorkspace(workspace)) };
    const warnings = [...studyWarnings, ...(workspace ? listWorkspaceWarnings(workspace) : [])];
    if (warnings.length > 0) await foregroundJob.confirmWarning(warnings, "Save anyway");
    // Blob parts let the browser page the output to disk.
    const parts: Blob[] = [];
    for await (const text of generateSingleFileHtml([study], platform, reportProgress)) {
      signal.throwIfAborted();
      parts.push(new Blob([text]));
    }
    downloadBlob(formatFileName(session.manifest, label, "html"), new Blob(parts, { type: "text/html" }));
  });
}

async function buildSubset(
  foregroundJob: ForegroundJob,
  study: Study,
  selection: RowSelection,
  reportProgress: (fraction: number) => void,
): Promise<Study | undefined> {
  const files = await runInImportWorker(foregroundJob, "Gathering the set", (worker) =>
    worker.call((api) => api.buildSubset(createFileSourceProxy(study.source), selection, proxy(reportProgress))),
  );
  return files && openStudy({ read: async (path) => files.get(path) });
}

function scanForCredentials(
  foregroundJob: ForegroundJob,
  study: Study,
  reportProgress: (fraction: number) => void,
): Promise<string[] | undefined> {
  // createFileSourceProxy would detach the buffers of an in-memory subset.
  return runInImportWorker(foregroundJob, "Scanning for credentials", (worker) =>
    worker.call((api) => api.scanForCredentials(proxy({ ...study.source }), proxy(reportProgress))),
  );
}

async function getPrecomputedResults(study: Study): Promise<Bytes> {
  const engine = await startEngine(study.manifest, new StudyReader(study), () => {});
  return precomputeResults(study, engine).finally(engine.stop);
}
