import { on } from "svelte/events";
import type { Claim } from "../../../study/config-schema";
import { readLinkedDerivations } from "../../../view-state/linked-derivations";
import { useServices } from "../../app/service-context";
import {
  type ClaimRecord,
  createClaimRecord,
  markRemoved,
  parseClaimRecord,
  readClaimRecords,
  writeClaimRecords,
} from "../../services/storage/claim-storage";
import { findIdentitiesByLibraryId } from "../../services/storage/identity-storage";
import { useAsyncResource } from "../../services/session/async-resource.svelte";
import { updateSavedDerivations } from "../../services/session/saved-derivations";
import { useSession } from "../../services/session/session";

/** Outlives the view, so that a write that completes after unmounting still notifies other tabs. */
class ClaimNotifier {
  readonly channel = new BroadcastChannel("gramscope-claims");
}

/** The reviewer's claims about the open study, synchronized across tabs. Construct during component initialization. */
export class ReviewerClaimStore {
  /** Claims that were removed since the view was opened, for undo. */
  removed = $state.raw<ClaimRecord[]>([]);
  private writeError = $state.raw<unknown>();
  private readonly channel = useServices().getStore(ClaimNotifier).channel;
  private readonly session = useSession();
  private readonly router = useServices().router;
  /** Keyed by object, so that equal claims stay distinct. */
  private readonly records = new WeakMap<Claim, ClaimRecord>();
  private readonly loaded = useAsyncResource(() => this.load());
  readonly claims = $derived(this.loaded.value?.claims ?? []);
  /** Claims of other studies that had this study's link id, and that share too few trajectories to be versions. */
  readonly sameNameStudyRecords = $derived(this.loaded.value?.sameNameStudyRecords ?? []);

  constructor() {
    $effect(() => on(this.channel, "message", this.loaded.retry));
  }

  get error(): unknown {
    return this.loaded.error ?? this.writeError;
  }

  /** Undefined for a claim that is not stored. */
  getRecord(claim: Claim): ClaimRecord | undefined {
    return this.records.get(claim);
  }

  /** Rejects on a storage error, so that a form can keep its input. */
  add(claim: Claim): Promise<void> {
    return this.write([createClaimRecord(claim)]);
  }

  async remove(record: ClaimRecord): Promise<void> {
    const removed = markRemoved(record, true);
    if (await this.tryWrite([removed])) this.removed = [...this.removed.filter(({ id }) => id !== record.id), removed];
  }

  async undoRemove(record: ClaimRecord): Promise<void> {
    if (await this.tryWrite([markRemoved(record, false)]))
      this.removed = this.removed.filter((other) => other !== record);
  }

  /** Stores `records` under this study. False on a storage error, which `error` then holds. */
  async tryWrite(records: ClaimRecord[]): Promise<boolean> {
    this.writeError = await this.write(records).catch((error: unknown) => error);
    return !this.writeError;
  }

  private async write(records: ClaimRecord[]): Promise<void> {
    await writeClaimRecords(this.session.versionKey, records);
    // A claim can read a column that only a link defines.
    const derivations = readLinkedDerivations(this.router.params);
    if (derivations.length > 0) await updateSavedDerivations(this.session, derivations);
    this.loaded.retry();
    this.channel.postMessage("changed");
  }

  private async load(): Promise<{ claims: Claim[]; sameNameStudyRecords: ClaimRecord[] }> {
    const identity = await this.session.getIdentity();
    const records = await readClaimRecords(identity);
    const claims = records
      .filter(({ isRemoved }) => !isRemoved)
      .map((record) => {
        const claim = parseClaimRecord(record);
        this.records.set(claim, record);
        return claim;
      });
    const sameNameIdentities = await findIdentitiesByLibraryId(identity, this.session.studySummary.id);
    const sameNameStudyRecords = (await Promise.all(sameNameIdentities.map(readClaimRecords)))
      .flat()
      .filter(({ id, isRemoved }) => !isRemoved && !records.some((record) => record.id === id));
    return { claims, sameNameStudyRecords };
  }
}
