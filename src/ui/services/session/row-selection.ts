import { SvelteSet } from "svelte/reactivity";
import * as z from "zod/mini";
import { type PersistentDraft, useDraft } from "../storage/draft.svelte";
import { type Session, useSession } from "./session";
import { useServices } from "../../app/service-context";

/** Stored by trajectory id, since row indices differ between versions of a study. */
class RowSelectionStore {
  /** Row indices. Change it only through `toggle` and `clear`. */
  readonly rows = Object.assign(new SvelteSet<number>(), { clear: () => this.clear() });

  constructor(
    private readonly session: Session,
    private readonly draft: PersistentDraft<string[]>,
  ) {
    this.draft.onRestore = () => this.update(() => {});
  }

  toggle(row: number): void {
    const isSelected = !this.rows.delete(row);
    if (isSelected) this.rows.add(row);
    this.update((ids) => {
      const otherIds = (this.draft.value ?? []).filter((id) => id !== ids[row]);
      this.draft.value = isSelected ? [...otherIds, ids[row]] : otherIds;
    });
  }

  clear(): void {
    SvelteSet.prototype.clear.call(this.rows);
    this.update(() => (this.draft.value = undefined));
  }

  /** Applies `change` to the draft once it has loaded, then sets `rows` from it. */
  private update(change: (ids: string[]) => void): void {
    Promise.all([this.session.readIds(), this.draft.loaded]).then(
      ([ids]) => {
        change(ids);
        const selectedIds = new Set(this.draft.value);
        for (const row of this.rows) if (!selectedIds.has(ids[row])) this.rows.delete(row);
        for (const [row, id] of ids.entries()) if (selectedIds.has(id)) this.rows.add(row);
      },
      // The views that list rows report a table that cannot be read.
      () => {},
    );
  }
}

class RowSelectionRegistry {
  readonly selections = new WeakMap<Session, RowSelectionStore>();
}

/** The selected rows. They persist across filters, views and reloads. */
export function useRowSelection(): RowSelectionStore {
  const session = useSession();
  const { selections } = useServices().getStore(RowSelectionRegistry);
  const draft = useDraft("selection", z.array(z.string()));
  if (!selections.has(session)) selections.set(session, new RowSelectionStore(session, draft));
  return selections.get(session)!;
}
