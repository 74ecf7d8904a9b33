import { parseCatalogue } from "../../../publish/site-page";
import { formatSourceUrl, hasUrlCredential, parseSourceUrl } from "../../../sources/location";
import { type Route, findPermalinkRoute, parseRoute } from "../../../view-state/route";
import { MANIFEST_FILE } from "../../../study/manifest";
import {
  isAllowedByCsp,
  isHttpUrl,
  parseStudyDirectoryUrl,
  createRemoteStudySummary,
  createSiteSource,
} from "../../services/site/site";

interface StudyLink {
  title: string;
  route: Route;
  /** Set if the study is on the host that the user entered, so that it needs no confirmation. */
  directoryUrl?: URL;
}

interface SourceTarget {
  url: string;
  /** `url` without any credential. */
  publicUrl: string;
}

/** Decides whether `input` is a source to import, or a published site whose studies open where they are. */
export async function resolveUrl(input: string): Promise<SourceTarget | StudyLink[]> {
  const text = input.trim();
  const linkedRoute = findPermalinkRoute(text);
  if (linkedRoute) return [{ title: "", route: linkedRoute }];
  // A site on this page's own host may use plain HTTP, which a source may not.
  if (
    location.protocol === "http:" &&
    URL.parse(text)?.hostname === location.hostname &&
    !isAllowedByCsp(new URL(text))
  )
    return findRemoteStudies(text);

  const source = parseSourceUrl(text);
  const url = formatSourceUrl(source);
  const target = { url, publicUrl: hasUrlCredential(source) ? url.split("?")[0] : url };
  if (source.kind !== "file") return target;
  const { pathname, search } = new URL(source.url);
  const isSitePath = /\/(study\.json|index\.html)?$/.test(pathname);
  if (!isSitePath && /\.[a-z][a-z0-9]*$/i.test(pathname)) return target;
  return findRemoteStudies(text.includes("://") ? text : `https://${text}`).catch((error: unknown) => {
    // With no extension, it can still be a download.
    if (isSitePath && !search) throw error;
    return target;
  });
}

/** Lists the studies at `url`: a study directory, a published site, or a view in one. */
async function findRemoteStudies(url: string): Promise<StudyLink[]> {
  const directoryUrl = parseStudyDirectoryUrl(url);
  const linkedRoute = parseRoute(new URL(url).hash);
  if (isHttpUrl(linkedRoute.params.study ?? "")) return [{ title: "", route: linkedRoute }];
  const createStudyLink = (title: string, study: string): StudyLink => ({
    title,
    route: { ...linkedRoute, view: linkedRoute.view || "overview", params: { ...linkedRoute.params, study } },
    directoryUrl: parseStudyDirectoryUrl(study),
  });

  // Many hosts omit CORS headers from error responses, so a 404 can surface as a network error.
  const manifest = createSiteSource(createRemoteStudySummary(directoryUrl.href)).read(MANIFEST_FILE);
  if (await manifest.catch(() => undefined)) return [createStudyLink(directoryUrl.href, directoryUrl.href)];
  const page = fetch(directoryUrl, { credentials: "omit", cache: "no-cache" }).then((response) => response.text());
  const summaries = await page.then(parseCatalogue).catch(() => []);
  if (summaries.length === 0) {
    await manifest;
    throw new Error(`no study or study catalogue was found at ${directoryUrl}`);
  }
  const matchingSummaries = summaries.filter(({ id }) => id === linkedRoute.params.study);
  return (matchingSummaries.length > 0 ? matchingSummaries : summaries).map(({ id, title }) =>
    createStudyLink(title, `${directoryUrl}studies/${id}/`),
  );
}
