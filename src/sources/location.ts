// Parses the URLs that name a source. A URL never chooses an endpoint, so a link cannot redirect a token.
import { MANIFEST_FILE } from "../study/manifest";
import { computeShortId } from "../util/hash";

export interface GitHubLocation {
  kind: "github";
  /** `owner/name`. */
  repository: string;
  /** The ref and then the path. A branch name can contain slashes, so only the server can separate them. */
  segments: string[];
}

export interface HubLocation {
  kind: "hub";
  /** `owner/name`. */
  repository: string;
  revision?: string;
  path: string;
}

export interface FileLocation {
  kind: "file";
  /** Without a fragment. */
  url: string;
  /** The expected content, from `#sha256=…`. */
  sha256?: string;
}

export type SourceLocation = GitHubLocation | HubLocation | FileLocation;

export const COMMIT_PATTERN = /^[0-9a-f]{40}$/;
const REPOSITORY_PATTERN = /^\w[\w.-]*(\/(?!\.+$)[\w.-]+)?$/;
/** The Hub's only refs whose slashes are not percent-encoded. */
const HUB_REVISION_PATTERN = /^(refs\/(?:convert\/[\w.-]+|pr\/\d+)|[^/]+)\/?(.*)$/s;
const CREDENTIAL_PARAMETER_PATTERN = /token|secret|password|signature|credential|api[_-]?key|^(sig|key|jwt|auth.*)$/i;

/** Whether a command-line argument is a URL and not a local path. */
export function isSourceUrl(text: string): boolean {
  return /^(https?|hf):\/\//i.test(text);
}

/** Error messages never repeat `text`, which may contain a credential. */
export function parseSourceUrl(text: string): SourceLocation {
  const input = text.trim().replace(/^git@github\.com:/, "https://github.com/");
  if (/^hf:\/\//i.test(input)) return parseHubUri(input.slice("hf://".length));
  const url = URL.parse(input.includes("://") ? input : `https://${input}`);
  if (!url) throw new Error("the source URL is not valid; expected a GitHub, Hugging Face or file URL");
  if (url.username || url.password) throw new Error("the source URL must contain no user name or password");

  const segments = url.pathname.split("/").filter(Boolean);
  const host = url.hostname.replace(/^www\./, "");
  if (host === "github.com" && !(segments[2] === "releases" && segments.includes("download")))
    return parseGitHubPath(segments);
  if (host === "raw.githubusercontent.com") return parseGitHubPath(segments.toSpliced(2, 0, "raw"));
  if (["huggingface.co", "hf.co"].includes(host) && segments[0] === "datasets") return parseHubPath(segments.slice(1));

  const isLoopback = url.protocol === "http:" && ["localhost", "127.0.0.1"].includes(url.hostname);
  if (url.protocol !== "https:" && !isLoopback)
    throw new Error(`a source needs an https URL, got ${url.protocol}//${url.host}`);
  const sha256 = /^#sha256=(.*)/s.exec(url.hash)?.[1].toLowerCase();
  if (sha256 !== undefined && !/^[0-9a-f]{64}$/.test(sha256))
    throw new Error("#sha256= in the source URL needs 64 hexadecimal digits; the URL may be truncated");
  url.hash = "";
  return { kind: "file", url: url.href, sha256 };
}

function parseGitHubPath([owner, name = "", view = "tree", ...rest]: string[]): GitHubLocation {
  const repository = `${owner}/${name.replace(/\.git$/, "")}`;
  if (!REPOSITORY_PATTERN.test(repository) || !["tree", "blob", "raw", "commit", "archive"].includes(view))
    throw new Error("a GitHub URL must name a repository, directory or file, as github.com/owner/name/tree/main/logs");
  const path = view === "archive" ? rest.join("/").replace(/\.(zip|tar\.gz)$/, "") : rest.join("/");
  return { kind: "github", repository, segments: splitPath(decodePath(path).replace(/^refs\/(heads|tags)\//, "")) };
}

function parseHubPath(segments: string[]): HubLocation {
  const isFileView = (segment?: string): boolean => ["tree", "blob", "resolve", "raw"].includes(segment ?? "");
  // The oldest datasets have no owner.
  const nameLength = isFileView(segments[1]) && !isFileView(segments[2]) ? 1 : 2;
  const [view, ...rest] = segments.slice(nameLength);
  const hasRevision = isFileView(view) || view === "commit";
  const [, revision, path = ""] = (hasRevision && HUB_REVISION_PATTERN.exec(rest.join("/"))) || [];
  return createHubLocation(segments.slice(0, nameLength).join("/"), revision, decodePath(path));
}

/** `datasets/owner/name[@revision][/path]` */
function parseHubUri(text: string): HubLocation {
  const [, repository = "", separator, rest = ""] = /^datasets\/([^/@]+(?:\/[^/@]+)?)([/@]?)(.*)$/s.exec(text) ?? [];
  const [, revision, path = rest] = (separator === "@" && HUB_REVISION_PATTERN.exec(rest)) || [];
  return createHubLocation(repository, revision, path);
}

function createHubLocation(repository: string, revision: string | undefined, path: string): HubLocation {
  if (!REPOSITORY_PATTERN.test(repository))
    throw new Error("a Hugging Face URL must name a dataset, as huggingface.co/datasets/owner/name");
  return {
    kind: "hub",
    repository,
    revision: revision && splitPath(decodePath(revision)).join("/"),
    path: splitPath(path).join("/"),
  };
}

/** A percent sign that starts no escape sequence is literal. */
export function decodePath(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

function splitPath(path: string): string[] {
  const segments = path.split("/").filter(Boolean);
  if (segments.some((segment) => segment === "." || segment === ".."))
    throw new Error('the source URL must contain no "." or ".." segment');
  return segments;
}

export function encodePath(path: string): string {
  return path.split("/").map(encodeURIComponent).join("/");
}

/** The canonical URL, which `parseSourceUrl` reads back. */
export function formatSourceUrl(source: SourceLocation): string {
  if (source.kind === "file") return source.url + (source.sha256 ? `#sha256=${source.sha256}` : "");
  const [base, ref, path] =
    source.kind === "github"
      ? ["https://github.com", source.segments[0], source.segments.slice(1).join("/")]
      : ["https://huggingface.co/datasets", source.revision ?? (source.path && "main"), source.path];
  const suffix = ref ? `/tree/${encodeURIComponent(ref)}${path && `/${encodePath(path)}`}` : "";
  return `${base}/${source.repository}${suffix}`;
}

/** The commit or checksum that fixes the content. Undefined for a branch, a tag or a file without a checksum. */
export function getPinnedVersion(source: SourceLocation): string | undefined {
  if (source.kind === "file") return source.sha256;
  const ref = source.kind === "github" ? source.segments[0] : source.revision;
  return ref && COMMIT_PATTERN.test(ref) ? ref : undefined;
}

/** Whether `source` is the manifest of a published study, whose `sha256` is the study's hash. */
export function isPublishedStudy(source: SourceLocation): boolean {
  return source.kind === "file" && new URL(source.url).pathname.endsWith(`/${MANIFEST_FILE}`);
}

/** The host and path, for display. It omits a file's query string, which may contain a credential. */
export function formatSourceName(source: SourceLocation): string {
  const { host, pathname } = new URL(formatSourceUrl(source));
  return host + decodePath(pathname).replace(/\/tree\/[0-9a-f]{40}(?=\/|$)/, "");
}

/** Whether the URL is presigned or carries a token. Such a URL is never stored, printed or put in a link. */
export function hasUrlCredential(source: SourceLocation): boolean {
  const names = source.kind === "file" ? [...new URL(source.url).searchParams.keys()] : [];
  return names.some((name) => CREDENTIAL_PARAMETER_PATTERN.test(name));
}

/** Groups the cached downloads of all versions of one repository or file. */
export function getCacheScope(source: SourceLocation): string {
  return computeShortId(source.kind, source.kind === "file" ? source.url : source.repository.toLowerCase());
}
