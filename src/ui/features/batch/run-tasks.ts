// The batch worker's API. A worker, and the API keys passed to it, last for one operation on one batch.
import type { ActiveCallStatus } from "../../../batch/active-call";
import type { Batch, BatchProgress } from "../../../batch/batch";
import type { Journal } from "../../../batch/journal";
import type { BatchHandler } from "../../../batch/batch-handler";
import type { Run } from "../../../audit/run";
import type { Credentials } from "../../../models/credentials";
import type { ChatMessage } from "../../../models/model";
import { readUnscoredRuns, writeUnscoredStudy } from "../../../runner/unscored-runs";
import { type BatchState, readBatchState, retryFailedJobs, updateBatch } from "../../../runner/batch-state";
import { executeBatch, openBatch } from "../../../runner/execute";
import { readPlan } from "../../../runner/plan-store";
import { type GeneratedStudy, applyStudyEdits, describeGeneratedStudy } from "../../../runner/study-edits";
import { connectAnyModel } from "../../../simulated/connect";
import { type StudySummary, toStudySummary } from "../../../study/catalogue";
import { getErrorMessage } from "../../../util/errors";
import { type FileSource, type FileStore, createMemoryStore } from "../../../util/files";
import { type Study, openStudy } from "../../../study/study";
import { createStudyZip } from "../../../study/study-zip";
import { createIndexedDbFileStore } from "../../services/storage/study-storage";
import type { BatchRunOutcome } from "../../services/storage/batch-record";
import { openStoredJournal } from "../../services/storage/batch-storage";
import type { LimitChanges } from "../../services/batch-limits";
import { type RetryingJournal, createRetryingJournal } from "./retrying-journal";
import { BATCH_HANDLER_FACTORIES } from "./batch-handlers";

export { initializeZstd } from "../../services/workers/receive-study";

/** Delays simulated replies, so that streaming is visible. */
const SIMULATED_LATENCY_MS = 60;

export interface ActiveJob {
  job: string;
  label: string;
  /** Counts every role's replies, the judges' included. */
  replyCount: number;
  /** The length of the array that `getMessages` returns. */
  messageCount: number;
}

export interface BatchSnapshot {
  progress: BatchProgress;
  cap: Batch["cap"];
  activeJobs: ActiveJob[];
  activeCalls: ActiveCallStatus[];
  /** The jobs that have finished since the last snapshot. */
  finishedJobs: string[];
  /** The error of a journal append that is being retried. */
  storageError?: string;
}

export type BatchChanges = Parameters<typeof updateBatch>[1];

let journal: Journal;
let source: FileSource | undefined;
let retryingJournal: RetryingJournal | undefined;
let batch: Batch | undefined;
let interruptRequest: "pause" | "stop" | undefined;
const liveJobs = new Map<string, { replyCount: number; messages: ChatMessage[] }>();
const finishedJobs: string[] = [];

/** Call before any other task. The worker opens a stored journal itself, so that rendering never blocks an append. */
export function initializeBatchWorker(
  id: string,
  memoryJournal: Journal | undefined,
  sourceFiles: FileSource | undefined,
): void {
  [journal, source] = [memoryJournal ?? openStoredJournal(id), sourceFiles];
}

async function loadBatchHandler(): Promise<BatchHandler> {
  return BATCH_HANDLER_FACTORIES[(await readPlan(journal))!.kind](() => {
    if (!source) throw new Error("the batch's source study is no longer in this browser; open that study and retry");
    return openStudy(source);
  });
}

function trackConversation(job: string, conversation: string, messages: ChatMessage[], newReplyCount: number): void {
  const liveJob = liveJobs.get(job) ?? { replyCount: 0, messages: [] };
  const isDisplayed = !conversation.startsWith("judge/") && conversation !== "auditor";
  liveJobs.set(job, {
    replyCount: liveJob.replyCount + newReplyCount,
    messages: isDisplayed ? [...messages] : liveJob.messages,
  });
}

export async function executeOpenBatch(
  { cap, concurrency }: Required<LimitChanges>,
  credentials: Credentials,
  onPreflightPassed: () => void | Promise<void>,
): Promise<BatchRunOutcome> {
  const handler = await loadBatchHandler();
  retryingJournal = createRetryingJournal(journal);
  batch = await openBatch(retryingJournal, {
    cap,
    concurrency,
    connect: (modelConfig) =>
      connectAnyModel(modelConfig, credentials, (url, init) => fetch(url, init), SIMULATED_LATENCY_MS),
    onRequest: (job, conversation, messages) => trackConversation(job, conversation, messages, 0),
    onReply: (job, conversation, messages) => trackConversation(job, conversation, messages, 1),
    onResult(job) {
      liveJobs.delete(job);
      finishedJobs.push(job);
    },
  });
  if (interruptRequest) interruptBatch(interruptRequest);
  const interruption = await executeBatch(handler, batch, onPreflightPassed);
  return { reason: interruption?.reason ?? "finished", message: interruption?.message ?? "" };
}

/** Can be called before `openBatch` resolves. */
export function interruptBatch(mode: "pause" | "stop"): void {
  interruptRequest = mode;
  batch?.[mode]();
  if (mode === "stop") retryingJournal?.abort();
}

export function getSnapshot(): BatchSnapshot | undefined {
  if (!batch) return undefined;
  const activeJobs = [...batch.activeJobs].map(([job, label]) => {
    const { replyCount = 0, messages = [] } = liveJobs.get(job) ?? {};
    return { job, label, replyCount, messageCount: messages.length };
  });
  const { progress, cap, activeCalls } = batch;
  const error = retryingJournal?.getError();
  const storageError = error === undefined ? undefined : getErrorMessage(error);
  return { progress, cap, activeJobs, activeCalls, finishedJobs: finishedJobs.splice(0), storageError };
}

/** The target's conversation in a running job. */
export function getMessages(job: string): ChatMessage[] | undefined {
  return liveJobs.get(job)?.messages.map(({ role, parts }) => ({ role, parts }));
}

export async function readState(): Promise<Pick<BatchState, "roles" | "failedJobCount">> {
  const { roles, failedJobCount } = await readBatchState(journal);
  return { roles, failedJobCount };
}

export const applyBatchChanges = (changes: BatchChanges): ReturnType<typeof updateBatch> =>
  updateBatch(journal, changes);

export const reopenFailedJobs = (): Promise<number> => retryFailedJobs(journal);

export const readUnjudgedRuns = async (): Promise<Run[]> => readUnscoredRuns(await loadBatchHandler(), journal);

async function generateStudy(store: FileStore): Promise<Study> {
  const study = await (await loadBatchHandler()).write((await readPlan(journal))!, journal, store);
  if (!study) throw new Error("cannot write a study: no run has finished yet");
  return study;
}

/** `previous` is the stored version to be replaced. User edits to it are applied to the new version. */
export async function writeStudy(
  storageId: string,
  studyId: string,
  previous?: { storageId: string; generated?: GeneratedStudy },
): Promise<{ studySummary: StudySummary; generated: GeneratedStudy }> {
  const store = createIndexedDbFileStore(storageId);
  const editedManifest = previous && (await openStudy(createIndexedDbFileStore(previous.storageId))).manifest;
  const generated = await generateStudy(store);
  const study = editedManifest
    ? await applyStudyEdits(generated, store, editedManifest, previous.generated)
    : generated;
  return { studySummary: toStudySummary(study, studyId), generated: describeGeneratedStudy(generated.manifest) };
}

/** Uses a memory store, so it works on a `file:` URL and when the storage quota is exceeded. */
export async function zipFinishedRuns(): Promise<Blob> {
  return createStudyZip(await generateStudy(createMemoryStore()));
}

export async function zipUnjudgedRuns(): Promise<Blob> {
  const study = await writeUnscoredStudy(await loadBatchHandler(), journal, createMemoryStore());
  if (!study) throw new Error("cannot write a study: the batch has no unjudged runs");
  return createStudyZip(study);
}
