import { DEFAULT_RUNTIME, type DuckDBConnection, VoidLogger, createDuckDB } from "@duckdb/duckdb-wasm/blocking";
import { type Database, DISABLE_EXTERNAL_ACCESS_SQL, type QueryRow } from "../../../query/database";
import { TRANSCRIPT_TABLES, type TranscriptTableName } from "../../../query/transcript-tables";
import { getErrorMessage } from "../../../util/errors";
import type { Bytes, FileSource } from "../../../util/files";
import type { Factor } from "../../../study/manifest";
import { readParquet } from "../../../study/parquet-read";
import { toArrowStream, toQueryRows } from "./arrow";
import { type EncodedTable, encodeTable } from "./encoded-table";
import { type TransferredStudy, receiveStudy } from "../workers/receive-study";
import { loadTranscriptTable } from "../../../query/user-select";

const VALUE_TYPES = { VARCHAR: "text", INTEGER: "number", BOOLEAN: "boolean" } as const;

type InstantiateCallback = (instance: WebAssembly.Instance, module: WebAssembly.Module) => void;

/** DuckDB-WASM, inside a worker. Its Parquet extension would need a download, so tables are inserted as Arrow. */
export class WasmDatabase implements Database {
  private decodedTable?: EncodedTable;
  private readonly viewSelectList: string[] = [];
  private connection?: DuckDBConnection;

  /** Compiles the gzipped module as it downloads. `readNextChunk` resolves to undefined at the end. */
  compile(readNextChunk: () => Promise<Bytes | undefined>): Promise<WebAssembly.Module> {
    let streamError: unknown;
    const compressed = new ReadableStream<Bytes>({
      async pull(controller) {
        const chunk = await readNextChunk().catch((error) => Promise.reject((streamError = error)));
        if (chunk) controller.enqueue(chunk);
        else controller.close();
      },
    });
    const { readable: wasm, writable } = new DecompressionStream("gzip");
    compressed.pipeTo(writable).catch((cause) => {
      streamError ??= new Error(`DuckDB could not be decompressed: ${getErrorMessage(cause)}`, { cause });
    });
    // `compileStreaming` gives one message for every stream failure, so `streamError` takes precedence.
    return WebAssembly.compileStreaming(new Response(wasm, { headers: { "Content-Type": "application/wasm" } })).catch(
      (cause) =>
        Promise.reject(streamError ?? new Error(`DuckDB could not be compiled: ${getErrorMessage(cause)}`, { cause })),
    );
  }

  /** Converts `parquet` to Arrow. It needs no engine, so it runs during the engine's download. */
  async decode(parquet: Bytes, types: Map<string, Factor["type"]>): Promise<void> {
    this.decodedTable = encodeTable(await readParquet(parquet, [...types.keys()]), types);
  }

  /** A view starts much sooner than a table, but `SELECT *` on it includes `rowid`. */
  async start(module: WebAssembly.Module, relationType: "table" | "view"): Promise<void> {
    const bundle = { mainModule: "", mainWorker: "" };
    // This runtime has no files and no network.
    const duckdb = await createDuckDB({ mvp: bundle, eh: bundle }, new VoidLogger(), DEFAULT_RUNTIME);
    await new Promise((resolve, reject) => {
      // The library would fetch and compile the engine itself, and hang if that failed.
      const instantiateWasm = (imports: WebAssembly.Imports, onInstantiated: InstantiateCallback): unknown[] => {
        Object.assign(globalThis, { DUCKDB_RUNTIME: DEFAULT_RUNTIME });
        WebAssembly.instantiate(module, imports).then((instance) => onInstantiated(instance, module), reject);
        return [];
      };
      Object.assign(duckdb, { instantiateWasm })
        .instantiate(() => {})
        .then(resolve, reject);
    });
    duckdb.open({ query: { castBigIntToDouble: true, castDecimalToDouble: true } });
    this.connection = duckdb.connect();
    const { arrowStream, rowCount, selectList } = this.decodedTable!;
    this.decodedTable = undefined;
    this.connection.insertArrowFromIPCStream(arrowStream, { name: "encoded" });
    if (relationType === "view") this.addViewColumns([...selectList, "rowid"]);
    else
      this.connection.query(
        `CREATE TABLE trajectories AS SELECT ${selectList.join(", ")} FROM encoded; DROP TABLE encoded`,
      );
    this.connection.query(DISABLE_EXTERNAL_ACCESS_SQL);
    const [{ n: loadedCount }] = await this.query("SELECT count(*) AS n FROM trajectories");
    if (loadedCount !== rowCount) throw new Error(`DuckDB loaded ${loadedCount} of ${rowCount} trajectories`);
  }

  /** Adds columns that `decode` was not given to the view. */
  async addColumns(parquet: Bytes, types: Map<string, Factor["type"]>): Promise<void> {
    const { arrowStream, selectList } = encodeTable(await readParquet(parquet, [...types.keys()]), types);
    this.connection!.insertArrowFromIPCStream(arrowStream, { name: "added" });
    this.connection!.query("CREATE OR REPLACE TABLE encoded AS FROM added POSITIONAL JOIN encoded; DROP TABLE added");
    this.addViewColumns(selectList);
  }

  /** Returns how many trajectories have no transcript. */
  async loadTranscriptTable(
    name: TranscriptTableName,
    transferredStudy: TransferredStudy,
    source: FileSource,
    onProgress: (fraction: number) => void,
  ): Promise<number> {
    const connection = this.connection!;
    const columns = Object.entries(TRANSCRIPT_TABLES[name].columns);
    const types = new Map(columns.map(([column, type]) => [column, VALUE_TYPES[type]]));
    const study = await receiveStudy(transferredStudy, source);
    return loadTranscriptTable(this, study, name, (rows, fraction) => {
      const table = new Map(columns.map(([column], i) => [column, rows.map((row) => row[i])]));
      connection.insertArrowFromIPCStream(toArrowStream(table, types), { name, create: false });
      onProgress(fraction);
    });
  }

  async query(sql: string): Promise<QueryRow[]> {
    return toQueryRows(this.connection!.query(sql));
  }

  private addViewColumns(selectList: string[]): void {
    this.viewSelectList.push(...selectList);
    this.connection!.query(
      `CREATE OR REPLACE VIEW trajectories AS SELECT ${this.viewSelectList.join(", ")} FROM encoded`,
    );
  }
}
