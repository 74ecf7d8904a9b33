import { proxy } from "comlink";
import script from "../../../../workers/export?worker&url";
import type { RowSelection } from "../../../study/subset";
import { formatTrajectoryCount } from "../../../util/format";
import { downloadBlob } from "../../services/download";
import type { Session } from "../../services/session/session";
import { isPrivateStudy } from "../../services/session/share-link";
import { createFileSourceProxy, toTransferredStudy } from "../../services/workers/send-study";
import { type WorkerHandle, withWorker } from "../../services/workers/spawn-worker";
import { getFileStem } from "../../services/file-name";
import type * as tasks from "./export-tasks";
import type { ForegroundJob } from "../../services/workers/foreground-job.svelte";

/** Generates the export in a worker and downloads it. */
export async function downloadExport(
  foregroundJob: ForegroundJob,
  session: Session,
  selection: RowSelection,
  format: tasks.DownloadFormat,
  signal: AbortSignal,
): Promise<void> {
  const { study, manifest } = session;
  const { rows } = selection;
  const transferredStudy = await toTransferredStudy(study);
  const progressLabel = formatTrajectoryCount(rows.length);
  const reportProgress = proxy(
    (fraction: number) => void (foregroundJob.progress = { file: progressLabel, done: fraction, trajectories: 0 }),
  );
  const contents = await withWorker(script, signal, async (worker: WorkerHandle<typeof tasks>) => {
    // A published study was scanned at publication and is already public. A CSV file has no transcripts.
    if (isPrivateStudy(session) && format !== "csv") {
      const rowIndexes = rows.length < manifest.trajectories ? rows : undefined;
      const warnings = await worker.call((api) =>
        api.scanForCredentials(transferredStudy, createFileSourceProxy(study.source), rowIndexes),
      );
      if (warnings.length > 0) await foregroundJob.confirmWarning(warnings, "Save anyway");
    }
    return worker.call((api) =>
      api.exportSelection(transferredStudy, createFileSourceProxy(study.source), selection, format, reportProgress),
    );
  });
  const subsetSuffix = rows.length < manifest.trajectories ? `-${rows.length}-of-${manifest.trajectories}` : "";
  downloadBlob(`${getFileStem(manifest, "")}${subsetSuffix}.${format}`, contents);
}
