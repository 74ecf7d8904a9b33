import type { Report, StudyReference } from "../../../analysis/report/report";
import {
  EMPTY_RECORDS,
  type ReportChange,
  type ReportRecords,
  TITLE_ID,
  applyChange,
  listBlocks,
  listTexts,
  mergeReport,
} from "../../../analysis/report/report-records";
import { computeShortId } from "../../../util/hash";
import type { Session } from "../session/session";
import { readReportRecords, writeReportChanges } from "./report-storage";

/** The version that blocks record. An excerpt has the scores of its parent, and so counts as that version. */
export function getStudyReference({ baseStudy: { manifest, hash } }: Session): StudyReference {
  return { title: manifest.title, hash: manifest.provenance.excerpt?.parentHash ?? hash };
}

/** The report on one study. Every edit is stored at once, and synchronised between tabs. */
export class ReportStore {
  records = $state.raw<ReportRecords>(EMPTY_RECORDS);
  /** False until the first read has completed or failed. */
  isLoaded = $state(false);
  /** Why the last read or write failed. Edits are held in memory, and the next write includes them. */
  error = $state.raw<unknown>();
  readonly loaded: Promise<void>;
  private studyKeys: string[];
  private editCount = 0;
  private failedChanges: ReportChange[] = [];
  private readonly studyKey: string;

  constructor(
    private readonly channel: BroadcastChannel,
    private readonly session: Session,
    private readonly embeddedReport?: Report,
  ) {
    // All `file:` pages share one storage, so a file's report is kept apart from other reports on its study.
    this.studyKey = embeddedReport ? `file-${computeShortId(embeddedReport)}` : session.versionKey;
    this.studyKeys = [this.studyKey];
    this.loaded = this.reload().then(() => {
      if (embeddedReport && this.records.blocks.length === 0)
        void this.edit((records) => mergeReport(records, embeddedReport, false));
      this.isLoaded = true;
    });
    channel.addEventListener("message", () => this.reload(), { signal: session.signal });
  }

  get title(): string {
    return listTexts(this.records, TITLE_ID).join(" ");
  }

  /** Without removed blocks, and without prose blocks that are empty. */
  toReport(): Report {
    const blocks = listBlocks(this.records)
      .filter(({ isRemoved, evidence, text }) => !isRemoved && (evidence || text.trim()))
      .map(({ id, type, text, evidence }) => ({ id, type, text, evidence }));
    return { title: this.title, study: getStudyReference(this.session), blocks };
  }

  /** Applies the change synchronously, then stores it. A storage failure sets `error`. */
  async edit(getChange: (records: ReportRecords) => ReportChange): Promise<void> {
    const change = getChange(this.records);
    this.records = applyChange(this.records, change);
    this.editCount++;
    const changes = [...this.failedChanges.splice(0), change];
    try {
      await writeReportChanges(this.studyKey, this.studyKeys, changes);
      if (this.failedChanges.length === 0) this.error = undefined;
      this.channel.postMessage("changed");
    } catch (error) {
      this.failedChanges.push(...changes);
      this.error = error;
    }
  }

  private async reload(): Promise<void> {
    try {
      if (!this.embeddedReport) this.studyKeys = (await this.session.getIdentity()).hashes;
      const { editCount } = this;
      const records = await readReportRecords(this.studyKeys, this.records.evidence);
      // The read may predate an edit that was made meanwhile.
      if (editCount !== this.editCount) return await this.reload();
      this.records = this.failedChanges.reduce(applyChange, records);
    } catch (error) {
      this.error = error;
    }
  }
}

/** One store for each session. Get it with `getStore`. */
export class ReportRegistry {
  /** The report in this HTML file, by the `versionKey` of its study. */
  readonly embeddedReports: Record<string, Report> = {};
  private readonly channel = new BroadcastChannel("gramscope-reports");
  private readonly stores = new WeakMap<Session, ReportStore>();

  getReportStore(session: Session): ReportStore {
    if (!this.stores.has(session))
      this.stores.set(session, new ReportStore(this.channel, session, this.embeddedReports[session.versionKey]));
    return this.stores.get(session)!;
  }
}
