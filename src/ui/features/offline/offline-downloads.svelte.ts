/** The offline copies being downloaded, by study hash. A download continues after its view is closed. */
export class OfflineDownloads {
  readonly byHash = $state<Record<string, { controller: AbortController; fraction: number } | undefined>>({});
}
