import {
  type AnnotationLog,
  type AnnotationTarget,
  EMPTY_LOG,
  buildTagIndex,
  createTagEntry,
  groupAnnotations,
  listAnnotators,
  mergeLogs,
  restrictLog,
} from "../../../analysis/annotations/annotations";
import { type Reviewer, createEntry, getNextSequence } from "../../../analysis/review/review";
import type { Services } from "../../app/service-context";
import { ReviewStorage } from "../storage/review-storage";
import { AnnotationStorage } from "./annotation-storage";

/** The open study's tags and notes. Changes are applied optimistically and then persisted. */
export class AnnotationStore {
  reviewer: Reviewer;
  log = $state.raw(EMPTY_LOG);
  readErrors: unknown[] = [];
  /** The last write error. The unwritten entries stay in `log`, for `retryWrites` or an export. */
  writeError = $state.raw<unknown>();
  readonly people = $derived.by(() => listAnnotators(this.log, this.reviewer));
  readonly self = $derived.by(() => this.people.find(({ reviewerIds }) => reviewerIds.includes(this.reviewer.id))!);
  readonly tagIndex = $derived(buildTagIndex(this.log, this.people));
  readonly annotationsById = $derived(groupAnnotations(this.people));
  private failedParts: AnnotationLog[] = [];

  private constructor(
    private readonly storage: AnnotationStorage,
    private readonly reviewStorage: ReviewStorage,
    private readonly readIds: () => Promise<string[]>,
    reviewer: Reviewer,
  ) {
    this.reviewer = $state.raw(reviewer);
  }

  /** The store follows other tabs' writes until `signal` aborts. */
  static async open(
    { getStore }: Services,
    readIds: () => Promise<string[]>,
    signal: AbortSignal,
  ): Promise<AnnotationStore> {
    const [storage, reviewStorage] = [getStore(AnnotationStorage), getStore(ReviewStorage)];
    const store = new AnnotationStore(storage, reviewStorage, readIds, await reviewStorage.readReviewer());
    storage.subscribe(
      (part) => void store.mergeStoredPart(part).catch((error) => store.readErrors.push(error)),
      signal,
    );
    const { log, errors } = await storage.readLog();
    store.readErrors.push(...errors);
    await store.mergeStoredPart(log);
    return store;
  }

  setTags(target: AnnotationTarget, names: string[], isRemoved = false): void {
    this.add({ tags: names.map((name) => createTagEntry(this.log, this.reviewer.id, target, name, isRemoved)) });
  }

  /** Renames the local reviewer's uses of a tag. */
  renameTag(oldName: string, newName: string): void {
    if (oldName === newName) return;
    const tags = this.self.tags
      .filter(({ name }) => name === oldName)
      .flatMap((tag) => [
        createTagEntry(this.log, this.reviewer.id, tag, oldName, true),
        createTagEntry(this.log, this.reviewer.id, tag, newName),
      ]);
    this.add({ tags });
  }

  /** Revises the entry `noteId`, or appends one if that is undefined. Returns the entry's id. */
  saveNote({ trajectoryId, message }: AnnotationTarget, text: string, noteId?: string): string {
    const entry = createEntry(this.log.notes, trajectoryId, this.reviewer.id);
    const id = noteId ?? entry.id;
    this.add({ notes: [{ ...entry, id, message, text }] }, id);
    return id;
  }

  /** A write with the same `partId` replaces the previous one, so a note is not stored once per keystroke. */
  add(additions: Partial<AnnotationLog>, partId?: string): void {
    // Pages served over plain HTTP have no `navigator.storage`.
    if (this.log.tags.length + this.log.notes.length === 0) void navigator.storage?.persist();
    const part = mergeLogs([additions, { reviewers: [this.reviewer] }]);
    this.log = mergeLogs([this.log, part]);
    void this.writePart(part, partId);
  }

  retryWrites(): void {
    void this.writePart(mergeLogs(this.failedParts.splice(0)));
  }

  async renameReviewer(name: string): Promise<void> {
    this.reviewer = { id: this.reviewer.id, name, sequence: getNextSequence([this.reviewer]) };
    await this.reviewStorage.writeReviewer(this.reviewer);
  }

  /** Reads the reviewer's name again, which Review or another tab may have changed. */
  async reloadReviewer(): Promise<void> {
    const reviewer = await this.reviewStorage.readReviewer();
    if (reviewer.sequence > this.reviewer.sequence) this.reviewer = reviewer;
  }

  private async mergeStoredPart(part: AnnotationLog): Promise<void> {
    // A large study's ids are a download, which a browser with no entries does not need.
    const hasEntries = part.tags.length + part.notes.length > 0;
    const studyPart = hasEntries ? restrictLog(part, await this.readIds()) : { links: part.links };
    this.log = mergeLogs([this.log, studyPart]);
  }

  private async writePart(part: AnnotationLog, partId?: string): Promise<void> {
    try {
      await this.storage.writePart(part, partId);
      if (this.failedParts.length === 0) this.writeError = undefined;
    } catch (error) {
      this.failedParts.push(part);
      this.writeError = error;
    }
  }
}
