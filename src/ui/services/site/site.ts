import { parseCatalogue } from "../../../publish/site-page";
import { type StudySummary, getStudyFileUrl } from "../../../study/catalogue";
import type { FileSource } from "../../../util/files";
import { isSingleFile, readEmbeddedFile } from "./embedded-files";

/** Without [::1], which a content security policy cannot express. */
export const LOOPBACK_HOSTNAMES = ["localhost", "127.0.0.1"];

/** Whether the page's content security policy allows a cross-origin request to this URL. */
export function isAllowedByCsp({ protocol, hostname }: URL): boolean {
  return protocol === "https:" || LOOPBACK_HOSTNAMES.includes(hostname);
}

/** The studies that this site serves. */
export function readEmbeddedCatalogue(): StudySummary[] {
  return JSON.parse(document.getElementById("catalogue")!.textContent!);
}

/**
 * The page may have come from an HTTP cache that predates a redeployment, so this revalidates it.
 * Undefined when the site cannot be reached or lists no study.
 */
export async function fetchSiteStudies(): Promise<StudySummary[] | undefined> {
  if (isSingleFile()) return undefined;
  const studies = await fetch(location.href, { cache: "no-cache" })
    .then(async (response) => parseCatalogue(await response.text()))
    .catch(() => []);
  return studies.length > 0 ? studies : undefined;
}

/** A study on another site has its directory's URL as its id. */
export function isHttpUrl(id: string): boolean {
  return /^https?:\/\//i.test(id);
}

/** A placeholder summary for a study on another site, used until it is opened. */
export function createRemoteStudySummary(urlText: string): StudySummary {
  return { id: urlText, title: urlText, description: "", trajectories: 0, simulated: false, hash: "" };
}

/** `urlText` is the URL of a study's directory or manifest. Throws if the page may not fetch it. */
export function parseStudyDirectoryUrl(urlText: string): URL {
  const url = URL.parse(urlText);
  // The message omits `urlText`, which may contain a password.
  if (!url || url.username || url.password)
    throw new Error("the study URL must be valid and contain no user name or password");
  const isAllowed = isAllowedByCsp(url) || url.hostname === location.hostname;
  if (!isAllowed) throw new Error(`a study on another site needs an https URL, and ${url.origin} is not one`);
  return new URL(url.origin + url.pathname.replace(/\/(study\.json|index\.html)?$|$/, "/"));
}

async function fetchFile(urlText: string, networkErrorHint: string, init?: RequestInit): Promise<Response | undefined> {
  const name = urlText.replace(/\?.*/, "").split("/").at(-1);
  const response = await fetch(urlText, init).catch((cause) => {
    throw new Error(`${name} could not be fetched. ${networkErrorHint}`, { cause });
  });
  // Some hosts return the app's HTML page for any missing file.
  if (response.status === 404 || (response.ok && response.headers.get("content-type")?.includes("text/html")))
    return undefined;
  if (!response.ok) throw new Error(`the site returned HTTP ${response.status} for ${name}`);
  return response;
}

/** One of the site's own files, by its path. Undefined when it has no such file. */
function fetchFromSite(urlText: string, init?: RequestInit): Promise<Response | undefined> {
  if (isSingleFile()) return readEmbeddedFile(urlText.replace(/\?.*/, ""));
  return fetchFile(urlText, "Check the connection and try again", init);
}

/** `urlText` is a path relative to the page, or the value of a `?url` import. */
export async function fetchAsset(urlText: string): Promise<Response> {
  const path = URL.canParse(urlText) ? `assets/${urlText.split("/").at(-1)}` : urlText;
  const response = await fetchFromSite(path);
  if (!response)
    throw new Error(`the app file ${path} is missing from the site. If the site was updated, reload the page`);
  return response;
}

export function createSiteSource({ id, hash }: StudySummary): FileSource {
  const fetchRemote = (path: string, version?: string): Promise<Response | undefined> => {
    const directoryUrl = parseStudyDirectoryUrl(id);
    const networkErrorHint = `${directoryUrl.host} cannot be reached, or does not let other sites read its files (CORS)`;
    const init = { credentials: "omit", cache: version ? "default" : "no-cache" } as const;
    return fetchFile(`${directoryUrl}${path}${version ? `?v=${version}` : ""}`, networkErrorHint, init);
  };
  return {
    async read(path, version) {
      // Transcripts from a loopback server are on disk already, and caching a thousand files slows a search.
      const cache =
        path.startsWith("transcripts/") && LOOPBACK_HOSTNAMES.includes(location.hostname) ? "no-store" : "default";
      const response = await (isHttpUrl(id)
        ? fetchRemote(path, version)
        : fetchFromSite(getStudyFileUrl(id, path, version ?? hash), { cache }));
      return response && new Uint8Array(await response.arrayBuffer());
    },
  };
}
