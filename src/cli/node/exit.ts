const cleanups = new Set<() => void>();
process.on("exit", () => cleanups.forEach((cleanup) => cleanup()));
// Without a listener, a signal terminates the process with no "exit" event.
process.once("SIGHUP", () => process.exit(129));
process.once("SIGINT", () => process.exit(130));
process.once("SIGTERM", () => process.exit(143));
// Node ignores this signal, so that the write fails with EFBIG. Without a listener, the lock library makes it fatal.
process.on("SIGXFSZ", () => {});

/** Runs `cleanup` when the process exits, also on Ctrl-C. Returns a function that unregisters it. */
export function registerExitCleanup(cleanup: () => void): () => void {
  cleanups.add(cleanup);
  return () => void cleanups.delete(cleanup);
}
