import { type DownloadProgress, SourceClient } from "../../../sources/client";
import { downloadFiles } from "../../../sources/download";
import { listSource } from "../../../sources/list-source";
import type { RemoteFile, SourceListing } from "../../../sources/listing";
import { hasUrlCredential, parseSourceUrl } from "../../../sources/location";
import { type Permalink, createSourcePointer } from "../../../sources/permalink";
import type { SourcePointer } from "../../../sources/pointer";
import { selectSourceFiles, sumFileSizes } from "../../../sources/selection";
import type { StudyConfig } from "../../../study/config-schema";
import { TABLE_FILE } from "../../../study/manifest";
import { formatPlural } from "../../../util/format";
import type { Services } from "../../app/service-context";
import { readSourceSettings } from "../../services/site/source-settings";
import { deleteUnusedDownloads, indexedDbDownloadCache } from "../../services/storage/download-cache";
import type { StoredStudy } from "../../services/storage/study-record";
import { importDownloads } from "./import-downloads";
import { SourceRequests } from "./source-requests.svelte";

/** The most that one confirmation downloads when the link states no size. */
export const UNSTATED_SIZE_LIMIT_BYTES = 50e6;
/** A published study's stated size omits its manifest. */
const SIZE_TOLERANCE_BYTES = 1e6;

/** Lists, downloads and imports one source. It makes no request until `start` is called. */
export class SourceImport {
  listing = $state.raw<SourceListing>();
  setup: StudyConfig;
  /** Set while a request is in progress. */
  progress = $state.raw<DownloadProgress>();
  error = $state.raw<unknown>();
  private controller?: AbortController;

  /** Without `hasSetup`, the user selects the files, and may map them. */
  constructor(
    private readonly services: Services,
    private link: Permalink,
    readonly hasSetup: boolean,
    private readonly onImported: (study: StoredStudy) => void,
  ) {
    this.setup = $state.raw(link.importSetup);
  }

  get selectedFiles(): RemoteFile[] {
    return this.listing ? selectSourceFiles(this.listing, this.setup) : [];
  }

  /** Lists the source. It continues with the download unless there is a selection to make or a size to confirm. */
  async start(): Promise<void> {
    const { source, bytes } = this.link;
    const confirmedBytes = bytes === undefined ? UNSTATED_SIZE_LIMIT_BYTES : bytes + SIZE_TOLERANCE_BYTES;
    const shouldDownload = await this.run(async (client) => {
      this.listing = await listSource(client, source, bytes);
      const isListedAsFile = source.kind === "file" && this.listing.files.length === 1;
      return isListedAsFile || (this.hasSetup && sumFileSizes(this.selectedFiles) <= confirmedBytes);
    });
    if (shouldDownload) await this.download();
  }

  /** For a file that no longer matches the link's checksum. */
  startWithCurrentFile(): Promise<void> {
    const { source } = this.link;
    if (source.kind === "file")
      this.link = { ...this.link, source: { ...source, sha256: undefined }, bytes: undefined };
    return this.start();
  }

  async download(): Promise<void> {
    const source = parseSourceUrl(this.listing!.url);
    const files = await this.run(async (client) => {
      // A token that was entered since the listing changes how files are downloaded.
      this.listing = await listSource(client, source);
      if (this.selectedFiles.length === 0) throw new Error("the source has no data files that the set-up selects");
      return downloadFiles(client, this.listing, this.selectedFiles);
    });
    if (!files) return;

    const listing = this.listing!;
    const downloadedPaths = files.map(({ path }) => path);
    // The set-up of a finished study among the files describes how that study was built, and selects nothing here.
    const isSetupFinal = this.hasSetup || downloadedPaths.some((path) => `/${path}`.endsWith(`/${TABLE_FILE}`));
    const study = await importDownloads(this.services, files, {
      title: listing.title,
      setup: this.setup,
      laterSetup: this.link.laterSetup,
      isConfirmed: this.hasSetup,
      createSource: (setup) => this.createPointer(listing, downloadedPaths, isSetupFinal ? this.setup : setup),
    });
    if (study) this.onImported(study);
    await deleteUnusedDownloads(hasUrlCredential(source) ? listing.url : undefined);
  }

  cancel(): void {
    this.controller?.abort();
    this.progress = undefined;
  }

  /** The import screen can change the set-up, so that it selects files that were not downloaded. */
  private createPointer(
    listing: SourceListing,
    downloadedPaths: string[],
    setup: StudyConfig,
  ): SourcePointer | undefined {
    const selectedPaths = selectSourceFiles(listing, setup).map(({ path }) => path);
    // eslint-disable-next-line svelte/prefer-svelte-reactivity -- neither set outlives this call
    const missingCount = new Set(selectedPaths).difference(new Set(downloadedPaths)).size;
    if (missingCount === 0) return createSourcePointer(listing, setup);
    this.setup = setup;
    throw new Error(
      `the set-up also selects ${formatPlural(missingCount, "more file")}. Download again to include them`,
    );
  }

  /** Resolves to undefined on error or cancellation. */
  private async run<T>(operation: (client: SourceClient) => Promise<T>): Promise<T | undefined> {
    this.controller?.abort();
    const { signal } = (this.controller = new AbortController());
    [this.progress, this.error] = [{ label: "Connecting", receivedBytes: 0 }, undefined];
    const client = new SourceClient({
      fetch: (url, init) => fetch(url, init),
      endpoints: readSourceSettings().endpoints,
      cache: indexedDbDownloadCache,
      tokens: { ...this.services.getStore(SourceRequests).tokens },
      isBrowser: true,
      signal,
      onProgress: (progress) => void (signal.aborted || (this.progress = progress)),
    });
    try {
      const result = await operation(client);
      return signal.aborted ? undefined : result;
    } catch (error) {
      if (!signal.aborted) this.error = error;
      return undefined;
    } finally {
      if (!signal.aborted) this.cancel();
    }
  }
}
