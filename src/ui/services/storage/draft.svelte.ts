import * as z from "zod/mini";
import { validateSchema } from "../../../util/validate";
import { type DraftRecord, hasDraftNamed, readDrafts, writeDraft } from "./draft-storage";
import { type Session, useSession } from "../session/session";
import { useServices } from "../../app/service-context";

/** The study key of drafts that belong to no study. */
const GLOBAL_KEY = "";

type DraftOwner = Pick<Session, "versionKey" | "getIdentity" | "signal">;

type DraftCache = Record<string, PersistentDraft<unknown>>;

/** Input that has not been submitted. It persists across views and reloads, and is synchronised between tabs. */
export class PersistentDraft<T> {
  /** False until the first read has completed or failed. */
  isLoaded = $state(false);
  /** Why the last read or write failed. The value is still held in memory. */
  error = $state.raw<unknown>();
  /** Resolves when `isLoaded` becomes true. */
  readonly loaded: Promise<void>;
  /** Called after the value has been read from storage, at first or after another tab's write. */
  onRestore?: () => void;
  private current = $state.raw<T>();
  private updatedAt = 0;

  constructor(
    private readonly channel: BroadcastChannel,
    private readonly name: string,
    private readonly schema: z.ZodMiniType<T>,
    private readonly owner?: DraftOwner,
  ) {
    this.loaded = this.load();
    channel.addEventListener("message", ({ data }) => data === name && this.load(), { signal: owner?.signal });
  }

  /** Undefined when there is no draft. Assign a new value to store it, or undefined to clear it. */
  get value(): T | undefined {
    return this.current;
  }

  set value(value: T | undefined) {
    this.current = value;
    this.updatedAt = Math.max(Date.now(), this.updatedAt + 1);
    void this.save(value, this.updatedAt);
  }

  private async load(): Promise<void> {
    try {
      // Resolving an identity can read the study's table, so it is skipped when there can be no draft.
      if (await hasDraftNamed(this.name)) {
        const studyKeys = this.owner ? (await this.owner.getIdentity()).hashes : [GLOBAL_KEY];
        const record = (await readDrafts(studyKeys)).find(({ name }) => name === this.name);
        if (record && record.updatedAt > this.updatedAt) this.restore(record);
      }
    } catch (error) {
      this.error = error;
    }
    this.isLoaded = true;
  }

  private restore({ json, updatedAt }: DraftRecord): void {
    this.updatedAt = updatedAt;
    this.current =
      json === null ? undefined : validateSchema(this.schema, JSON.parse(json), `The draft "${this.name}"`);
    this.onRestore?.();
  }

  private async save(value: T | undefined, updatedAt: number): Promise<void> {
    try {
      const json = value === undefined ? null : JSON.stringify(z.parse(this.schema, value));
      await writeDraft(this.owner?.versionKey ?? GLOBAL_KEY, { name: this.name, json, updatedAt });
      // Registers this version, so that the next one can be matched with it.
      await this.owner?.getIdentity();
      this.error = undefined;
      this.channel.postMessage(this.name);
    } catch (error) {
      this.error = error;
    }
  }
}

/** Caches drafts, so that a remounted view has its draft synchronously. Get it with `getStore`. */
export class DraftRegistry {
  private readonly channel = new BroadcastChannel("gramscope-drafts");
  private readonly draftsByOwner = new WeakMap<DraftOwner, DraftCache>();
  private readonly globalDrafts: DraftCache = {};

  /** `name` and `schema` are a stored format. Without `owner`, the draft belongs to no study. */
  getDraft<T>(name: string, schema: z.ZodMiniType<T>, owner?: DraftOwner): PersistentDraft<T> {
    if (owner && !this.draftsByOwner.has(owner)) this.draftsByOwner.set(owner, {});
    const cache = owner ? this.draftsByOwner.get(owner)! : this.globalDrafts;
    return (cache[name] ??= new PersistentDraft<unknown>(this.channel, name, schema, owner)) as PersistentDraft<T>;
  }
}

/** A draft of the open study. Call during component initialisation. */
export function useDraft<T>(name: string, schema: z.ZodMiniType<T>): PersistentDraft<T> {
  return useServices().getStore(DraftRegistry).getDraft(name, schema, useSession());
}
