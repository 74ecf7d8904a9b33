import { ERR_UNSAFE_FILENAME, type FileEntry, Reader, ZipReader } from "@zip.js/zip.js/lib/zip-core-native.js";
import { inflateSync } from "fflate";
import { Decompress } from "fzstd";
import { computeCrc32 } from "./digests";
import { getErrorMessage } from "./errors";
import type { Bytes, InputFile } from "./files";
import {
  MAX_ENTRY_BYTES,
  STREAMING_THRESHOLD_BYTES,
  MAX_ZIP_ENTRIES,
  MAX_COMPRESSION_RATIO,
  formatMebibytes,
} from "./limits";
import { formatCount } from "./format";
import { loadZstd } from "./zstd";

const TYPICAL_HEADER_BYTES = 512;
const [STORED, DEFLATE, ZSTD] = [0, 8, 93];

class RangeReader extends Reader<InputFile> {
  constructor(private readonly file: InputFile) {
    super(file);
    this.size = file.size;
  }

  override readUint8Array(start: number, length: number): Promise<Bytes> {
    return this.file.read(start, Math.min(start + length, this.size));
  }
}

export async function isZip(file: InputFile): Promise<boolean> {
  const [first, second] = await file.read(0, Math.min(2, file.size));
  return first === 0x50 && second === 0x4b;
}

/** The retained fields of a zip.js entry, which otherwise takes kilobytes. */
type ZipEntryInfo = Pick<
  FileEntry,
  "filename" | "offset" | "compressedSize" | "uncompressedSize" | "compressionMethod" | "crc32" | "encrypted"
>;

export interface CompressedEntry {
  entry: ZipEntryInfo;
  bytes: Bytes;
}

export interface ZipMember extends InputFile {
  /** The previous entry with the same name. */
  shadowed?: ZipMember;
  /** For `decompressEntry`, on another thread. */
  readCompressed(): Promise<CompressedEntry>;
}

/** The files in a zip. Where a name repeats, the last entry wins, as it does in Inspect. */
export async function listZipEntries(file: InputFile): Promise<ZipMember[]> {
  const entries = await readCentralDirectory(file);
  const uncompressedBytes = entries.reduce((total, entry) => total + entry.uncompressedSize, 0);
  if (uncompressedBytes > Math.max(STREAMING_THRESHOLD_BYTES, file.size * MAX_COMPRESSION_RATIO)) {
    throw new Error(
      `the zip decompresses to ${formatMebibytes(uncompressedBytes)}, over the limit of ${formatCount(MAX_COMPRESSION_RATIO)} times its size`,
    );
  }
  const files = new Map<string, ZipMember>();
  // Caches only the last extracted entry: callers read one entry at a time, often in many ranges.
  let cachedEntry: { entry: ZipEntryInfo; bytes: Promise<Bytes> } | undefined;
  for (const entry of entries) {
    const path = entry.filename.replaceAll("\\", "/");
    const read = async (start: number, end: number): Promise<Bytes> => {
      if (cachedEntry?.entry !== entry)
        cachedEntry = { entry, bytes: extractEntry(entry, () => readCompressedBytes(file, entry)) };
      return (await cachedEntry.bytes).subarray(start, end);
    };
    const readCompressed = async (): Promise<CompressedEntry> => ({
      entry,
      bytes: await readCompressedBytes(file, entry),
    });
    files.set(path, { path, size: entry.uncompressedSize, read, readCompressed, shadowed: files.get(path) });
  }
  return [...files.values()];
}

async function readCentralDirectory(file: InputFile): Promise<ZipEntryInfo[]> {
  const entries: ZipEntryInfo[] = [];
  let total = 0;
  try {
    const onprogress = (_: number, entryCount: number): undefined => void (total = entryCount);
    for await (const entry of new ZipReader(new RangeReader(file)).getEntriesGenerator({ onprogress })) {
      if (total > MAX_ZIP_ENTRIES) break;
      const { filename, offset, compressedSize, uncompressedSize, compressionMethod, crc32, encrypted } = entry;
      if (!entry.directory) {
        entries.push({ filename, offset, compressedSize, uncompressedSize, compressionMethod, crc32, encrypted });
      }
    }
  } catch (cause) {
    if (getErrorMessage(cause) === ERR_UNSAFE_FILENAME) {
      throw new Error(`the entry path "${(cause as { filename: string }).filename}" leads out of the zip`, { cause });
    }
    throw new Error("the zip directory cannot be read; the file is probably cut short", { cause });
  }
  if (total > MAX_ZIP_ENTRIES)
    throw new Error(
      `the zip has ${formatCount(total)} entries, over the limit of ${formatCount(MAX_ZIP_ENTRIES)} files`,
    );
  return entries;
}

export function decompressEntry({ entry, bytes }: CompressedEntry): Promise<Bytes> {
  return extractEntry(entry, async () => bytes);
}

async function extractEntry(entry: ZipEntryInfo, readBytes: () => Promise<Bytes>): Promise<Bytes> {
  const { filename, uncompressedSize: size, compressionMethod: method } = entry;
  if (size > MAX_ENTRY_BYTES)
    throw new Error(
      `${filename} decompresses to ${formatMebibytes(size)}, more than the limit of ${formatMebibytes(MAX_ENTRY_BYTES)}`,
    );
  if (entry.encrypted) throw new Error(`${filename} is protected by a password`);
  if (![STORED, DEFLATE, ZSTD].includes(method)) throw new Error(`${filename} uses unknown zip method ${method}`);
  const zstd = await loadZstd();
  try {
    // Decompressing in one call is several times as fast as zip.js streams, which also lack Zstandard.
    let bytes: Uint8Array = await readBytes();
    if (method === DEFLATE) bytes = inflateSync(bytes, { out: new Uint8Array(size) });
    // WebAssembly is faster, but holds a second copy, and its memory never shrinks.
    if (method === ZSTD)
      bytes =
        size > STREAMING_THRESHOLD_BYTES
          ? decompressZstdStream(bytes, size)
          : zstd.decompress(bytes, { defaultHeapSize: size });
    if (bytes.length !== size || computeCrc32(bytes) !== entry.crc32) throw new Error("wrong checksum");
    return bytes as Bytes;
  } catch (cause) {
    throw new Error(`${filename} is damaged and cannot be decompressed`, { cause });
  }
}

function decompressZstdStream(compressed: Uint8Array, size: number): Uint8Array {
  const bytes = new Uint8Array(size);
  let offset = 0;
  const stream = new Decompress((block) => {
    bytes.set(block, offset);
    offset += block.length;
  });
  stream.push(compressed, true);
  return bytes;
}

/** An entry's data follows its local header: 30 bytes that end with the lengths of a name and an extra field. */
async function readCompressedBytes(file: InputFile, { offset, compressedSize }: ZipEntryInfo): Promise<Bytes> {
  // One read nearly always covers both header and data. Each read is slow in a browser.
  const read = (from: number, length: number): Promise<Bytes> => file.read(from, Math.min(from + length, file.size));
  const bytes = await read(offset, TYPICAL_HEADER_BYTES + compressedSize);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const start = 30 + view.getUint16(26, true) + view.getUint16(28, true);
  return start <= TYPICAL_HEADER_BYTES
    ? bytes.subarray(start, start + compressedSize)
    : read(offset + start, compressedSize);
}
