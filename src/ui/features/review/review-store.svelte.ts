import {
  type ReviewAdditions,
  type LabelAnswer,
  type ReviewNote,
  type Review,
  type Reviewer,
  belongsToStudy,
  createEntry,
  findMatchingReview,
  getNextSequence,
  joinReview,
  mergeReviewsById,
  mergeReview,
  omitEarlierNotes,
} from "../../../analysis/review/review";
import { parseReview, serializeReview } from "../../../analysis/review/review-file";
import { type Person, findPerson, listPeople, refreshReviewer } from "../../../analysis/review/reviewers";
import {
  type StudyMembers,
  getStudyMembers,
  restrictToStudy,
  selectStudyReviews,
} from "../../../analysis/review/saved-set";
import { downloadBlob } from "../../services/download";
import type { Session } from "../../services/session/session";
import { formatFileName } from "../../services/file-name";
import type { ReviewStorage } from "../../services/storage/review-storage";
import { readReviewFileText } from "./review-file-text";

const COMPACTION_DELAY_MS = 3000;

export interface ReviewImportResult {
  review: Review;
  /** The file's labels on trajectories outside the open saved set. They are not imported. */
  excludedLabelCount: number;
}

/** The open study's reviews in this browser. Changes are applied optimistically and then persisted. */
export class ReviewStore {
  reviewer: Reviewer;
  readErrors = $state.raw<unknown[]>([]);
  /** The last write error. The unwritten entries stay in memory, for `retryWrites` or `export`. */
  writeError = $state.raw<unknown>();
  private stored = $state.raw<Review[]>([]);
  readonly all = $derived.by(() => selectStudyReviews(this.stored, this.study));
  /** The parts whose write is in progress or has failed. */
  private unsaved: Review[] = [];
  private isCompactionScheduled = false;

  private constructor(
    private readonly storage: ReviewStorage,
    private readonly session: Session,
    readonly study: StudyMembers,
    reviewer: Reviewer,
    private readonly migrationErrors: unknown[],
  ) {
    this.reviewer = $state.raw(reviewer);
  }

  /** The store reloads on other tabs' writes until `signal` aborts. */
  static async open(storage: ReviewStorage, session: Session, signal: AbortSignal): Promise<ReviewStore> {
    const [ids, reviewer, migrationErrors] = await Promise.all([
      session.readIds(),
      storage.readReviewer(),
      storage.migrateDatabaseV1(),
    ]);
    const reviews = new ReviewStore(
      storage,
      session,
      getStudyMembers(session.manifest, ids),
      reviewer,
      migrationErrors,
    );
    const onMessage = (): void => void reviews.reload().catch((error) => (reviews.readErrors = [error]));
    storage.channel.addEventListener("message", onMessage, { signal });
    await reviews.reload();
    return reviews;
  }

  /** Everyone in the review, and the local reviewer among them. */
  getPeople(review: Review): { people: Person[]; self: Person } {
    const people = listPeople(review, this.reviewer);
    return { people, self: findPerson(people, this.reviewer.id)! };
  }

  /** False for a review that a saved set inherits from a larger population and has not modified. */
  isStored({ id }: Review): boolean {
    return this.stored.some((review) => review.id === id);
  }

  /** Returns the existing review if another tab has just started one with this scope. */
  async start(review: Review): Promise<Review> {
    return this.writeSelected(
      (stored) => findMatchingReview(stored, review, this.study.ids) ?? joinReview(stored, review, this.study.ids),
    );
  }

  /** Merges `review` into the one with its scope, or stores it as a new one. */
  merge(review: Review): Promise<Review> {
    return this.writeSelected((stored) =>
      joinReview([...selectStudyReviews(stored, this.study), ...stored], review, this.study.ids),
    );
  }

  /** A write with the same `partId` replaces the previous one, so a note is not stored once per keystroke. */
  add(review: Review, additions: ReviewAdditions, partId?: string): void {
    const part = mergeReview({ ...review, labels: [], notes: [] }, { ...additions, reviewers: [this.reviewer] });
    // A review that a saved set has inherited is stored whole with its first addition.
    if (!this.isStored(review)) void this.writePart(review);
    this.stored = mergeReviewsById([...this.stored, review, part]);
    void this.writePart(part, partId);
  }

  addLabel(review: Review, trajectoryId: string, answer: LabelAnswer): void {
    this.add(review, { labels: [{ ...createEntry(review.labels, trajectoryId, this.reviewer.id), answer }] });
  }

  /** Revises the entry `noteId`, or appends one if that is undefined. Returns the entry. */
  saveNote(
    review: Review,
    content: Pick<ReviewNote, "trajectoryId" | "message" | "text">,
    noteId?: string,
  ): ReviewNote {
    const entry = createEntry(review.notes, content.trajectoryId, this.reviewer.id);
    const note = { ...entry, ...content, id: noteId ?? entry.id };
    this.add(review, { notes: [note] }, note.id);
    return note;
  }

  retryWrites(): void {
    for (const part of mergeReviewsById(this.unsaved.splice(0))) void this.writePart(part);
  }

  async remove(review: Review): Promise<void> {
    await this.storage.deleteReview(review);
    this.unsaved = this.unsaved.filter(({ id }) => id !== review.id);
    await this.reload();
  }

  async rename(name: string): Promise<void> {
    this.reviewer = { id: this.reviewer.id, name, sequence: getNextSequence([this.reviewer]) };
    await this.storage.writeReviewer(this.reviewer);
  }

  async import(file: File): Promise<ReviewImportResult> {
    const parsed = parseReview(await readReviewFileText(file), file.name);
    if (!belongsToStudy(parsed, this.study.ids))
      throw new Error(`${file.name} is a review of another study: none of its trajectories is in this one`);
    const incoming = restrictToStudy(parsed, this.study);
    const review = await this.merge(incoming);
    return { review, excludedLabelCount: parsed.labels.length - incoming.labels.length };
  }

  export(review: Review): void {
    const name = formatFileName(this.session.manifest, `labels ${review.scope.metric} ${this.reviewer.name}`, "json");
    downloadBlob(
      name,
      new Blob([serializeReview(omitEarlierNotes(refreshReviewer(review, this.reviewer)))], {
        type: "application/json",
      }),
    );
  }

  private async reload(): Promise<void> {
    const reviewer = await this.storage.readReviewer();
    // This tab may have renamed the reviewer during the read.
    if (reviewer.sequence >= this.reviewer.sequence) this.reviewer = reviewer;
    const { reviews, errors } = await this.storage.readReviews();
    this.stored = mergeReviewsById([...reviews, ...this.unsaved]);
    this.readErrors = [...this.migrationErrors, ...errors];
  }

  private async writeSelected(select: (stored: Review[]) => Review): Promise<Review> {
    // Pages served over plain HTTP have no `navigator.storage`.
    void navigator.storage?.persist();
    const review = await this.storage.writeSelectedReview(select);
    this.stored = mergeReviewsById([...this.stored, review]);
    return review;
  }

  private async writePart(part: Review, partId?: string): Promise<void> {
    this.unsaved.push(part);
    try {
      await this.storage.appendReviewPart(part, partId);
      this.unsaved = this.unsaved.filter((other) => other !== part);
      if (this.unsaved.length === 0) this.writeError = undefined;
      this.scheduleCompaction(part.id);
    } catch (error) {
      this.writeError = error;
    }
  }

  private scheduleCompaction(reviewId: string): void {
    if (this.isCompactionScheduled) return;
    this.isCompactionScheduled = true;
    setTimeout(() => {
      this.isCompactionScheduled = false;
      // Compaction only saves space, so a failure loses nothing.
      this.storage.compactReview(reviewId).catch(() => {});
    }, COMPACTION_DELAY_MS);
  }
}
