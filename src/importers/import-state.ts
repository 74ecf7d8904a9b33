// Import metadata that is not in the study's columns, and is needed to add logs to the study later.
// The file holds header settings that are not factors, so it is never zipped or published.
import * as z from "zod/mini";
import type { Value } from "../study/columns";
import { type FileStore, encodeJson } from "../util/files";
import { computeShortId } from "../util/hash";
import { IMPORT_STATE_FILE, type LogRecord } from "../study/manifest";
import { StudyReader } from "../study/reader";
import type { Study } from "../study/study";
import { validateSchema } from "../util/validate";

/** Distinguishes the file from another of its name, and from the index page that some hosts send for a missing file. */
export const IMPORT_STATE_PREFIX = '{"format":"gramscope-import-state","version":1,';

/** A field that is not a factor because it has one value. It becomes one when added logs have another. */
export interface ConstantField {
  /** The name that its column would have. */
  name: string;
  value: Value;
  /** It comes from a log's header, so transcripts do not hold it. */
  isFromHeader: boolean;
  /** The rows that have the value, as [start, end) indexes. */
  rowRanges: [number, number][];
}

/** The lists are in the study's row order. Rows from tables may follow the last entry. */
export interface ImportState {
  ids: string[];
  /** Equal for a failed run and its retry. */
  retryKeys: (string | null)[];
  /** Equal for two records of one run that have different ids. */
  aliases: (string | null)[];
  seedHashes: (string | null)[];
  constants: ConstantField[];
}

const hashListSchema = z.array(z.nullable(z.string()));
const storedSchema = z.object({
  ids_hash: z.string(),
  retry_keys: hashListSchema,
  aliases: hashListSchema,
  seed_hashes: hashListSchema,
  constants: z.array(
    z.object({
      name: z.string().check(z.regex(/^[\p{L}\p{N}_]+$/u)),
      value: z.union([z.string(), z.number(), z.boolean()]),
      header: z.boolean(),
      rows: z.array(z.tuple([z.int(), z.int()])),
    }),
  ),
});

/** Whether the log's samples have retry keys, seed hashes and header fields. */
export function isInspectLog({ format }: LogRecord): boolean {
  return /^(Inspect|Petri|Bloom)/.test(format);
}

export async function writeImportState(store: FileStore, state: ImportState | undefined): Promise<void> {
  // Without retry keys there were no Inspect logs, and the transcripts hold everything else.
  if (!state?.retryKeys.some(Boolean)) return;
  const stored = {
    format: "gramscope-import-state",
    version: 1,
    retry_keys: state.retryKeys,
    aliases: state.aliases,
    seed_hashes: state.seedHashes,
    constants: state.constants.map((field) => ({
      name: field.name,
      value: field.value,
      header: field.isFromHeader,
      rows: field.rowRanges,
    })),
    ids_hash: computeShortId(state.ids),
  };
  await store.write(IMPORT_STATE_FILE, encodeJson(stored));
}

/** Undefined if the study has no such file, or one that describes other rows. */
export async function readImportState(study: Study): Promise<ImportState | undefined> {
  if (!study.manifest.provenance.logs.some(isInspectLog)) return undefined;
  // A site's study that is used offline fails on any file that was not kept.
  const bytes = await study.source.read(IMPORT_STATE_FILE).catch(() => undefined);
  const text = new TextDecoder().decode(bytes);
  if (!text.startsWith(IMPORT_STATE_PREFIX)) return undefined;
  const stored = validateSchema(storedSchema, parseStoredJson(text), IMPORT_STATE_FILE);
  const ids = (await new StudyReader(study).readColumn("id")).slice(0, stored.retry_keys.length) as string[];
  if (computeShortId(ids) !== stored.ids_hash) return undefined;
  return {
    ids,
    retryKeys: stored.retry_keys,
    aliases: stored.aliases,
    seedHashes: stored.seed_hashes,
    constants: stored.constants.map((field) => ({
      name: field.name,
      value: field.value,
      isFromHeader: field.header,
      rowRanges: field.rows,
    })),
  };
}

function parseStoredJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new Error(`${IMPORT_STATE_FILE} is not valid JSON; the file is optional, and can be deleted`, { cause });
  }
}
