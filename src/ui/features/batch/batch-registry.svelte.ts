import type { BatchPlan } from "../../../batch/journal";
import { createBatch } from "../../../runner/batch-state";
import type { StudySummary } from "../../../study/catalogue";
import type { Services } from "../../app/service-context";
import type { StoredBatch } from "../../services/storage/batch-record";
import { pinSourceStudy } from "./batch-source";
import { readBatches, storeBatch } from "../../services/storage/batch-storage";
import { IS_PERSISTENT } from "../../services/storage/indexed-db";
import { BatchController, getBatchLockName } from "./batch-controller.svelte";

export const INSECURE_CONTEXT_ERROR = isSecureContext
  ? undefined
  : "Batches need a page served over https or from localhost.";

/** The batches in this browser, newest first. */
export class BatchRegistry {
  /** Undefined until the first `refresh` completes. */
  list = $state.raw<BatchController[]>();
  /** The first read error of the last `refresh`. */
  error = $state.raw<unknown>();
  /** The batch whose preflight `BatchLaunchPanel` is displaying. `BatchList` omits it. */
  launching = $state.raw<BatchController>();

  constructor(private readonly services: Services) {
    void this.refresh();
    // Another tab may have started, finished or removed one.
    addEventListener("focus", () => void this.refresh());
  }

  find(id: string | undefined): BatchController | undefined {
    return this.list?.find((batch) => batch.id === id);
  }

  /** Stores a new batch, without starting it. */
  async create(
    plan: BatchPlan,
    {
      name,
      source,
      ...fields
    }: Pick<StoredBatch, "models" | "limits" | "routeParams"> & { name: string; source?: StudySummary },
  ): Promise<BatchController> {
    // Prevents the browser from evicting stored replies under storage pressure.
    void navigator.storage?.persist();
    const { seed: id, kind, title } = plan;
    const sourceVersion = source && { id: source.id, hash: source.hash };
    const batch = new BatchController(this.services, {
      id,
      kind,
      title,
      startedAt: Date.now(),
      source: sourceVersion,
      ...fields,
    });
    const created = await createBatch(batch.journal, plan, { name });
    await pinSourceStudy(id, source);
    await storeBatch((batch.stored = { ...batch.stored, title: created.name ?? title }));
    this.list = [batch, ...(this.list ?? []).filter((other) => other.id !== id)];
    if (this.error) void this.refresh();
    return batch;
  }

  async remove(batch: BatchController): Promise<boolean> {
    const isRemoved = await batch.remove();
    if (isRemoved) this.list = this.list!.filter((other) => other !== batch);
    return isRemoved;
  }

  async refresh(): Promise<void> {
    try {
      if (INSECURE_CONTEXT_ERROR) throw new Error(INSECURE_CONTEXT_ERROR);
      // A record that this tab modifies during the read is newer than the read's result, and must not be replaced.
      const idleRecords = (this.list ?? []).filter(({ phase }) => phase === "idle").map(({ stored }) => stored);
      const [{ batches: records, errors }, { held: heldLocks = [] }] = await Promise.all([
        readBatches(),
        navigator.locks.query(),
      ]);
      const addedBatches = records
        .filter(({ id }) => !this.find(id))
        .map((record) => new BatchController(this.services, record));
      idleRecords.push(...addedBatches.map(({ stored }) => stored));
      const currentBatches = [...(this.list ?? []), ...addedBatches].filter((batch) => {
        if (!IS_PERSISTENT || batch.phase !== "idle" || !idleRecords.includes(batch.stored)) return true;
        const record = records.find(({ id }) => id === batch.id);
        if (record) batch.stored = record;
        batch.isLockedByOtherTab = heldLocks.some(({ name }) => name === getBatchLockName(batch.id));
        return record !== undefined;
      });
      this.list = currentBatches.sort((a, b) => b.stored.startedAt - a.stored.startedAt);
      this.error = errors[0];
    } catch (error) {
      this.error = error;
      this.list ??= [];
    }
  }
}
