import { sort } from "d3-array";
import { EXAMPLE_ENVIRONMENTS } from "../../../investigate/examples";
import { createRandomId } from "../../../util/random-id";
import { IS_PERSISTENT } from "../../services/storage/indexed-db";
import {
  type StoredEnvironment,
  deleteEnvironmentRecord,
  readEnvironments,
  writeEnvironmentRecord,
} from "../../services/storage/environment-storage";

/** Two tabs edited one environment. */
export type EnvironmentConflict =
  /** Another tab has replaced or deleted `version`, which this tab wrote. */
  | { kind: "replaced"; version: StoredEnvironment }
  /** This tab wrote over a version that it had not displayed, which is now stored under `copyId`. */
  | { kind: "copied"; copyId: string };

const getVersionKey = ({ id, updatedAt }: StoredEnvironment): string => `${id} ${updatedAt}`;

/**
 * The user's environments. One with an example's id overrides that example. A drafted environment contains transcript
 * text, so environments are persisted only if `IS_PERSISTENT`.
 */
export class EnvironmentStore {
  /** Newest first. Undefined until the first load completes. */
  all = $state.raw<StoredEnvironment[]>();
  storageError = $state.raw<unknown>();
  /** By environment id. */
  conflicts = $state.raw<Record<string, EnvironmentConflict | undefined>>({});
  /* eslint-disable svelte/prefer-svelte-reactivity -- write bookkeeping, which no view renders */
  /** By id, the versions that are not in storage yet. */
  private readonly unsaved = new Map<string, StoredEnvironment>();
  /** By id, the last version whose `yaml` this tab changed. */
  private readonly localVersions = new Map<string, StoredEnvironment>();
  private readonly displayedVersionKeys = new Set<string>();
  /* eslint-enable svelte/prefer-svelte-reactivity */
  private readonly channel = new BroadcastChannel("gramscope-environments");

  constructor() {
    void this.load();
    this.channel.onmessage = () => IS_PERSISTENT && this.load();
    addEventListener("beforeunload", (event) => {
      if (this.unsaved.size > 0 && (!IS_PERSISTENT || this.storageError)) event.preventDefault();
    });
  }

  findStored(id: string): StoredEnvironment | undefined {
    return this.all?.find((environment) => environment.id === id);
  }

  find(id: string): StoredEnvironment | undefined {
    const example = EXAMPLE_ENVIRONMENTS.get(id);
    return this.findStored(id) ?? (example === undefined ? undefined : { id, name: id, yaml: example, updatedAt: 0 });
  }

  save(fields: Omit<StoredEnvironment, "updatedAt">): void {
    const previous = this.findStored(fields.id);
    const version = { ...fields, updatedAt: Math.max(Date.now(), (previous?.updatedAt ?? 0) + 1) };
    this.all = [version, ...this.all!.filter(({ id }) => id !== version.id)];
    this.unsaved.set(version.id, version);
    this.displayedVersionKeys.add(getVersionKey(version));
    if (version.yaml !== previous?.yaml) this.localVersions.set(version.id, version);
    void this.write(async () => {
      const replaced = await writeEnvironmentRecord(version);
      if (this.unsaved.get(version.id) === version) this.unsaved.delete(version.id);
      if (replaced && replaced.yaml !== version.yaml && !this.displayedVersionKeys.has(getVersionKey(replaced)))
        this.setConflict(version.id, { kind: "copied", copyId: this.addCopy(replaced) });
    });
  }

  /** Never replaces an environment. Returns the new one's id. */
  add(name: string, yaml: string, origin?: Pick<StoredEnvironment, "notes" | "sourceRoute">): string {
    const id = createRandomId();
    this.save({ id, name, yaml, notes: origin?.notes, sourceRoute: origin?.sourceRoute });
    return id;
  }

  addCopy(version: StoredEnvironment): string {
    return this.add(`${version.name} (conflicting copy)`, version.yaml, version);
  }

  setConflict(id: string, conflict: EnvironmentConflict | undefined): void {
    this.conflicts = { ...this.conflicts, [id]: conflict };
  }

  remove(id: string): void {
    this.all = this.all!.filter((environment) => environment.id !== id);
    this.unsaved.delete(id);
    this.localVersions.delete(id);
    void this.write(() => deleteEnvironmentRecord(id));
  }

  private async load(): Promise<void> {
    try {
      const stored = IS_PERSISTENT ? await readEnvironments() : [];
      const current = [...stored.filter(({ id }) => !this.unsaved.has(id)), ...this.unsaved.values()];
      this.all = sort(current, ({ updatedAt }) => -updatedAt);
      for (const version of current) this.displayedVersionKeys.add(getVersionKey(version));
      for (const [id, version] of this.localVersions) {
        if (this.findStored(id)?.yaml === version.yaml) continue;
        this.localVersions.delete(id);
        this.setConflict(id, { kind: "replaced", version });
      }
    } catch (error) {
      this.storageError = error;
      this.all ??= [];
    }
  }

  private async write(operation: () => Promise<void>): Promise<void> {
    if (!IS_PERSISTENT) return;
    try {
      await operation();
      if (this.unsaved.size === 0) this.storageError = undefined;
      this.channel.postMessage("changed");
    } catch (error) {
      this.storageError = error;
    }
  }
}
