import type { RouteParams } from "../../../view-state/route";
import type { StudySummary } from "../../../study/catalogue";
import { collectGarbage } from "./file-retention";
import { fetchSiteStudies, isHttpUrl, createRemoteStudySummary, readEmbeddedCatalogue } from "../site/site";
import { removeStudy, listStoredStudies } from "./study-storage";
import type { StoredStudy } from "./study-record";

/** The studies that can be opened: the site's, and those in this browser. */
export class StudyLibrary {
  siteStudies = $state.raw(readEmbeddedCatalogue());
  /** Undefined until the first IndexedDB read has settled. */
  storedStudies = $state.raw<StoredStudy[]>();
  storageError = $state.raw<unknown>();
  /** An open stored study stays on its version, whatever other tabs write, until this changes. */
  reopenCount = $state(0);
  private readonly channel = new BroadcastChannel("gramscope-studies");

  constructor() {
    this.channel.onmessage = () => this.refresh();
  }

  /** Call once, when the page starts. */
  async load(): Promise<void> {
    void fetchSiteStudies().then((studies) => (this.siteStudies = studies ?? this.siteStudies));
    await this.refresh();
    if (!this.storageError) await collectGarbage();
  }

  async refresh(): Promise<void> {
    try {
      [this.storedStudies, this.storageError] = [await listStoredStudies(), undefined];
    } catch (error) {
      this.storageError = error;
      this.storedStudies ??= [];
    }
  }

  /** Call after a write, to update this tab and the others. */
  async publishChange(): Promise<void> {
    this.channel.postMessage("changed");
    await this.refresh();
    void collectGarbage();
  }

  /** The study that opens when the URL has no `study` parameter. */
  get defaultStudy(): StudySummary | undefined {
    return this.siteStudies.length === 1 ? this.siteStudies[0] : undefined;
  }

  /** Finds a study by id, or else by the hash prefix `h`: the same logs have the same hash under any id. */
  find({ study, h }: RouteParams): StudySummary | undefined {
    if (study && isHttpUrl(study)) return createRemoteStudySummary(study);
    const studies = [...this.siteStudies, ...(this.storedStudies ?? [])];
    const studyById = study ? studies.find(({ id }) => id === study) : this.defaultStudy;
    if (!h || studyById?.hash.startsWith(h)) return studyById;
    return studies.find(({ hash }) => hash.startsWith(h)) ?? studyById;
  }

  /** Whether a stored version is still its study's current one. */
  getVersionStatus({ id, storageId }: StoredStudy): "current" | "replaced" | "removed" {
    const current = this.storedStudies?.find((stored) => stored.id === id);
    if (!current) return "removed";
    return current.storageId === storageId ? "current" : "replaced";
  }

  getRouteParams({ id }: StudySummary): RouteParams {
    return id === this.defaultStudy?.id ? {} : { study: id };
  }

  async remove({ id }: StudySummary): Promise<void> {
    await removeStudy(id);
    await this.publishChange();
  }
}
