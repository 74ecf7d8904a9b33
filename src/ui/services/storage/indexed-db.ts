import { type DBSchema, type IDBPDatabase, type OpenDBCallbacks, openDB } from "idb";

/** All `file:` pages share one storage, so such a page stores no studies, batches or environments. */
export const IS_PERSISTENT = location.protocol !== "file:";

/**
 * Returns a function that resolves to an open connection. Call it for each operation and do not keep the result:
 * after a failed open, a forced close or another tab's upgrade, the next call connects again.
 */
export function createDatabaseOpener<Schema extends DBSchema | unknown = unknown>(
  name: string,
  version: number,
  upgrade: NonNullable<OpenDBCallbacks<Schema>["upgrade"]>,
): () => Promise<IDBPDatabase<Schema>> {
  let connection: Promise<IDBPDatabase<Schema>> | undefined;

  async function openConnection(onBlocked: (error: Error) => void): Promise<IDBPDatabase<Schema>> {
    const database = await openDB<Schema>(name, version, {
      upgrade,
      blocked: () =>
        onBlocked(new Error(`another tab blocks the upgrade of database "${name}"; close or reload it, then retry`)),
      // Another tab is upgrading or deleting the database, and waits until this connection closes.
      blocking() {
        database.close();
        connection = undefined;
      },
      terminated: () => void (connection = undefined),
    });
    return database;
  }

  // A blocked request stays pending and a second would queue behind it, so its rejection is reused until it settles.
  return () =>
    (connection ??= new Promise((resolve, reject) => {
      openConnection(reject).then(
        (database) => resolve((connection = Promise.resolve(database))),
        (cause: Error) => {
          connection = undefined;
          const message = `a newer Gramscope has upgraded database "${name}"; reload this tab`;
          reject(cause.name === "VersionError" ? new Error(message, { cause }) : cause);
        },
      );
    }));
}

/** All array keys whose first element is `prefix`. */
export function getPrefixRange(prefix: string): IDBKeyRange {
  return IDBKeyRange.bound([prefix], [prefix, []]);
}
