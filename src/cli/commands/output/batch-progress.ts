// Shows a running batch on standard error, and turns Ctrl-C into a pause.
import { clearScreenDown, moveCursor } from "node:readline";
import type { ActiveCallStatus } from "../../../batch/active-call";
import type { Batch, BatchProgress } from "../../../batch/batch";
import { describeSpending } from "../../../batch/budget";
import { formatCount, escapeInvisibleCharacters } from "../../../util/format";
import { printWarning } from "../../node/output";

const REDRAW_INTERVAL_MS = 200;
const MAX_CALLS_SHOWN = 4;
/** A log gets a line at this interval, or at the shorter one while a call is idle or failing. */
const LOG_INTERVAL_MS = { normal: 30_000, stalled: 10_000 };
const STREAM_TAIL_LENGTH = 60;

function formatDuration(durationMs: number): string {
  const seconds = Math.round(durationMs / 1000);
  return seconds < 120 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

function formatProgress({ done, total, failed, retrying, spent }: BatchProgress): string {
  const counts = [
    failed && `${formatCount(failed)} failed`,
    describeSpending(spent),
    retrying && `${retrying} retrying`,
  ];
  return [`${formatCount(done)} of ${formatCount(total)} done`, ...counts].filter(Boolean).join(", ");
}

/** The second line, if any, is the end of the streamed reply or else the last error. */
function formatCall(call: ActiveCallStatus, showsText: boolean): string[] {
  const { modelName, conversation, label, elapsedMs, retryCount, retryInMs, lastError } = call;
  const details = [
    `${formatDuration(elapsedMs)} elapsed`,
    retryCount > 0 && `retry ${retryCount}`,
    retryInMs !== undefined && `next attempt in ${formatDuration(retryInMs)}`,
  ];
  const streamed = showsText ? (call.text || call.reasoning).slice(-STREAM_TAIL_LENGTH).replace(/\s+/g, " ") : "";
  const note = streamed ? `…${streamed}` : lastError && `last error: ${lastError}`;
  const heading = `  ${modelName} (${conversation}): ${details.filter(Boolean).join(", ")} · ${label}`;
  return note ? [heading, `    ${note}`] : [heading];
}

/** Failing calls first, then the slowest. */
function listNotableCalls(batch: Batch): ActiveCallStatus[] {
  return batch.activeCalls
    .filter(({ state, retryCount }) => state !== "queued" || retryCount > 0)
    .sort((a, b) => b.retryCount - a.retryCount || b.elapsedMs - a.elapsedMs);
}

interface ProgressDisplay {
  update(): void;
  clear(): void;
}

function createTerminalDisplay(batch: Batch): ProgressDisplay {
  const { stderr } = process;
  let lineCount = 0;
  const clear = (): void => {
    moveCursor(stderr, 0, -lineCount);
    clearScreenDown(stderr);
    lineCount = 0;
  };
  return {
    clear,
    update() {
      const calls = listNotableCalls(batch).slice(0, MAX_CALLS_SHOWN);
      const lines = [formatProgress(batch.progress), ...calls.flatMap((call) => formatCall(call, true))];
      clear();
      // Wrapping is turned off while drawing, so that each line takes one row whatever its width.
      stderr.write(
        `\x1b[?7l${lines.map((line) => `${escapeInvisibleCharacters(line).replaceAll("\n", " ")}\n`).join("")}\x1b[?7h`,
      );
      lineCount = lines.length;
    },
  };
}

/** For a file or a pipe. Omits streamed model text. */
function createLogDisplay(batch: Batch): ProgressDisplay {
  let loggedAt = Date.now();
  let hasLoggedError = false;
  return {
    clear() {},
    update() {
      const [call] = listNotableCalls(batch);
      const isFirstError = call?.lastError !== undefined && !hasLoggedError;
      const isStalled = call && (call.retryCount > 0 || call.idleMs >= LOG_INTERVAL_MS.stalled);
      if (!isFirstError && Date.now() - loggedAt < LOG_INTERVAL_MS[isStalled ? "stalled" : "normal"]) return;
      for (const line of [formatProgress(batch.progress), ...(call ? formatCall(call, false) : [])]) printWarning(line);
      loggedAt = Date.now();
      hasLoggedError ||= isFirstError;
    },
  };
}

/** The first Ctrl-C pauses, so that calls in flight are stored. The second aborts them. */
export async function monitorBatch<T>(batch: Batch, execute: () => Promise<T>): Promise<T> {
  const display = process.stderr.isTTY ? createTerminalDisplay(batch) : createLogDisplay(batch);
  const exitListeners = process.listeners("SIGINT");
  process.removeAllListeners("SIGINT").once("SIGINT", () => {
    display.clear();
    printWarning("Pausing once the calls in flight have finished or gone idle. Press Ctrl-C again to abandon them.");
    batch.pause();
    process.on("SIGINT", () => batch.stop());
  });
  const timer = setInterval(display.update, REDRAW_INTERVAL_MS);
  try {
    return await execute();
  } finally {
    clearInterval(timer);
    display.clear();
    process.removeAllListeners("SIGINT");
    for (const listener of exitListeners) process.on("SIGINT", listener);
  }
}
