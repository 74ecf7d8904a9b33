import { proxy } from "comlink";
import type { SelectFunction } from "../../../query/compute-derivations";
import { wrapSelectOnly } from "../../../query/sql";
import type { TranscriptTableName } from "../../../query/transcript-tables";
import { runUserSelect } from "../../../query/user-select";
import type { StudyConfig } from "../../../study/config-schema";
import { StudyReader } from "../../../study/reader";
import { openStudy } from "../../../study/study";
import { type Bytes, type FileSource, createOverlayStore } from "../../../util/files";
import { createFileSourceProxy } from "../workers/send-study";
import { withImportWorker } from "../workers/import-worker";
import { startEngine } from "./query-engine";
import { QueryManager } from "./query-manager.svelte";

/**
 * Computes the derived columns of `setup` for the study in `source`, and returns the files that change.
 * The import worker rewrites the table. Its queries come back to the page, which owns the other workers.
 */
export async function deriveStudyFiles(
  source: FileSource,
  setup: StudyConfig,
  signal?: AbortSignal,
): Promise<Map<string, Bytes>> {
  const controller = new AbortController();
  const connect = async (files: Map<string, Bytes>): Promise<SelectFunction> => {
    const study = await openStudy(createOverlayStore(source, files));
    const reader = new StudyReader(study);
    const engine = await startEngine(study.manifest, reader, () => {});
    const queryManager = new QueryManager(undefined, async () => engine, study, reader);
    await queryManager.start();
    const close = (): void => (queryManager.close(), engine.stop());
    if (controller.signal.aborted) close();
    controller.signal.addEventListener("abort", close);

    const loadedTables = new Set<TranscriptTableName>();
    return proxy(async (sql: string) => {
      const selectSql = wrapSelectOnly(await queryManager.resolveSearchTerms(sql, signal));
      return runUserSelect({
        execute: () => engine.query(selectSql),
        isTableLoaded: (name) => loadedTables.has(name),
        async loadTable(name) {
          await engine.loadTranscriptTable(name, study, () => {});
          loadedTables.add(name);
        },
      });
    });
  };
  try {
    return await withImportWorker(signal ?? controller.signal, (worker) =>
      worker.call((api) => api.computeStudyDerivations(createFileSourceProxy(source), setup, proxy(connect))),
    );
  } finally {
    controller.abort();
  }
}
