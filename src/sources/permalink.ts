// The URL parameters that let a link rebuild its study. Everything in them is untrusted.
import { deflateSync, inflateSync } from "fflate";
import { type StudyConfig, studyConfigSchema } from "../study/config-schema";
import { encodeJson } from "../util/files";
import { formatMebibytes } from "../util/limits";
import { validateSchema } from "../util/validate";
import type { SourceListing } from "./listing";
import { type SourceLocation, hasUrlCredential, parseSourceUrl } from "./location";
import type { SourcePointer } from "./pointer";
import { selectSourceFiles, sumFileSizes } from "./selection";

const MAX_SETUP_BYTES = 2 ** 20;

/** Shared links depend on these names. */
export const PERMALINK_PARAMS = ["source", "setup", "import_setup", "bytes"] as const;

type PermalinkParams = Readonly<Partial<Record<(typeof PERMALINK_PARAMS)[number], string>>>;

export interface Permalink {
  source: SourceLocation;
  /** Selects and maps the files. */
  importSetup: StudyConfig;
  /** The set-up that the sender applied after the import, if any. */
  laterSetup?: StudyConfig;
  /** The size of the download, as the link states it. */
  bytes?: number;
}

/** Undefined if the source's URL contains a credential. */
export function createSourcePointer(listing: SourceListing, setup: StudyConfig): SourcePointer | undefined {
  const { url } = listing;
  if (hasUrlCredential(parseSourceUrl(url))) return undefined;
  const selectedFiles = new Set(selectSourceFiles(listing, setup));
  return {
    url,
    importSetup: encodeSetup(setup),
    bytes: sumFileSizes(selectedFiles),
    fileCount: selectedFiles.size,
    excludedFileCount: selectSourceFiles(listing, {}).filter((file) => !selectedFiles.has(file)).length,
  };
}

export function formatPermalinkParams(pointer: SourcePointer, setup: StudyConfig): Record<string, string> {
  const encodedSetup = encodeSetup(setup);
  return {
    source: pointer.url,
    bytes: String(pointer.bytes),
    setup: encodedSetup,
    ...(pointer.importSetup !== encodedSetup && { import_setup: pointer.importSetup }),
  };
}

export function parsePermalink(params: PermalinkParams): Permalink {
  const setup = params.setup ? decodeSetup(params.setup) : {};
  return {
    source: parseSourceUrl(params.source ?? ""),
    importSetup: params.import_setup ? decodeSetup(params.import_setup) : setup,
    laterSetup: params.import_setup ? setup : undefined,
    bytes: /^\d{1,15}$/.test(params.bytes ?? "") ? Number(params.bytes) : undefined,
  };
}

/** JSON, compressed with raw DEFLATE, in base64url. */
export function encodeSetup(setup: StudyConfig): string {
  const bytes = deflateSync(encodeJson(validateSchema(studyConfigSchema, setup, "The set-up")), { level: 9 });
  return bytes.toBase64({ alphabet: "base64url", omitPadding: true });
}

function decodeSetup(text: string): StudyConfig {
  let data: unknown;
  try {
    // The fixed buffer bounds the output of a decompression bomb, whose truncated JSON then fails to parse.
    const compressed = Uint8Array.fromBase64(text.slice(0, MAX_SETUP_BYTES / 8), { alphabet: "base64url" });
    data = JSON.parse(new TextDecoder().decode(inflateSync(compressed, { out: new Uint8Array(MAX_SETUP_BYTES) })));
  } catch (cause) {
    const message = `the link's set-up is truncated, or over the limit of ${formatMebibytes(MAX_SETUP_BYTES)}`;
    throw new Error(`${message}. Ask the sender to copy the whole link again`, { cause });
  }
  return validateSchema(studyConfigSchema, data, "The link's set-up");
}
