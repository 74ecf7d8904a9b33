import { proxy } from "comlink";
import { size, url } from "virtual:engine";
import script from "../../../../workers/engine?worker&url";
import type { Database } from "../../../query/database";
import type { TranscriptTableName } from "../../../query/transcript-tables";
import { getColumnTypes } from "../../../study/columns";
import { AsyncLruCache } from "../../../util/async-lru-cache";
import type { Bytes } from "../../../util/files";
import type { Manifest } from "../../../study/manifest";
import type { StudyReader } from "../../../study/reader";
import type { Study } from "../../../study/study";
import { createFileSourceProxy, toTransferredStudy } from "../workers/send-study";
import { fetchAsset } from "../site/site";
import { type WorkerHandle, spawnWorker } from "../workers/spawn-worker";
import type { WasmDatabase } from "./wasm-database";

export interface QueryEngine extends Database {
  /** Creates the table `name` from the transcripts. Returns the number of trajectories with no transcript. */
  loadTranscriptTable(name: TranscriptTableName, study: Study, onProgress: ProgressCallback): Promise<number>;
  stop(): void;
}

type ProgressCallback = (fraction: number) => void;

/** The first worker compiles DuckDB, and later workers reuse the module. */
let compiledModule: WebAssembly.Module | undefined;
let prefetchedResponse: Promise<Response | undefined> | undefined;

/** Starts the download before a study is open. After a failure, `startEngine` fetches again and reports its error. */
export function prefetchEngine(): void {
  prefetchedResponse = fetchAsset(url).catch(() => undefined);
}

/**
 * Starts DuckDB in a new worker and loads the study's table. `onProgress` receives the fraction downloaded.
 * `deferredNames` are loaded when a query first names one, so pass none for SQL that may select `*`.
 */
export async function startEngine(
  manifest: Manifest,
  reader: StudyReader,
  onProgress: ProgressCallback,
  deferredNames: string[] = [],
): Promise<QueryEngine> {
  const columnTypes = [...getColumnTypes(manifest)];
  const [initialTypes, deferredTypes] = [false, true].map(
    (isDeferred) => new Map(columnTypes.filter(([name]) => deferredNames.includes(name) === isDeferred)),
  );
  const controller = new AbortController();
  const workerPromise = spawnWorker<WasmDatabase>(script, controller.signal);
  try {
    const [worker, module] = await Promise.all([
      workerPromise,
      compiledModule ?? compileEngine(workerPromise, onProgress),
      reader
        .readTableBytes([...initialTypes.keys()])
        .then(async (table) => (await workerPromise).call((api) => api.decode(table, initialTypes))),
    ]);
    compiledModule = module;
    await worker.call((api) => api.start(module, deferredNames.length > 0 ? "view" : "table"));
    const deferredLoad = new AsyncLruCache<void>(1);
    const loadDeferredColumns = async (): Promise<void> => {
      const table = await reader.readTableBytes(deferredNames);
      await worker.call((api) => api.addColumns(table, deferredTypes));
    };
    return {
      async query(sql) {
        if (deferredNames.length > 0 && sql.split(/[^\p{L}\p{N}_]+/u).some((word) => deferredTypes.has(word)))
          await deferredLoad.get("columns", loadDeferredColumns);
        return worker.call((api) => api.query(sql));
      },
      async loadTranscriptTable(name, study, onLoadProgress) {
        const transferredStudy = await toTransferredStudy(study);
        return worker.call((api) =>
          api.loadTranscriptTable(name, transferredStudy, createFileSourceProxy(study.source), proxy(onLoadProgress)),
        );
      },
      stop: () => worker.stop(),
    };
  } catch (error) {
    controller.abort();
    throw error;
  }
}

/** The page fetches, since a blob worker cannot reach a single file's assets. The worker inflates and compiles. */
async function compileEngine(
  workerPromise: Promise<WorkerHandle<WasmDatabase>>,
  onProgress: ProgressCallback,
): Promise<WebAssembly.Module> {
  const responsePromise = prefetchedResponse;
  // A body can be read only once.
  prefetchedResponse = undefined;
  const bodyReader = ((await responsePromise) ?? (await fetchAsset(url))).body!.getReader();
  let receivedBytes = 0;
  const readNextChunk = async (): Promise<Bytes | undefined> => {
    const { value } = await bodyReader.read().catch((cause) => {
      throw new Error(
        `the download of DuckDB was interrupted after ${receivedBytes} of ${size} bytes. Check the connection and try again`,
        { cause },
      );
    });
    onProgress(Math.min(1, (receivedBytes += value?.length ?? 0) / size));
    return value;
  };
  return (await workerPromise).call((api) => api.compile(proxy(readNextChunk)));
}
