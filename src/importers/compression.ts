// gzip and Zstandard as containers of one file.
import { Gunzip } from "fflate";
import { Decompress } from "fzstd";
import { getErrorMessage } from "../util/errors";
import type { Bytes, InputFile } from "../util/files";
import { MAX_COMPRESSION_RATIO, MAX_ENTRY_BYTES, STREAMING_THRESHOLD_BYTES, formatMebibytes } from "../util/limits";

const READ_BYTES = 4 * 2 ** 20;
/** Deflate expands at most 1,032 times, so this bounds the output between two checks of the limit. */
const PUSH_BYTES = 2 ** 16;
const MAX_BUFFERED_BYTES = 2 ** 18;

/** The path of a compressed file's content. */
export function stripCompressionSuffix(path: string): string {
  return path.replace(/\.(gz|gzip|zst)$/i, "");
}

/** Returns the content of a compressed file, under its path without the suffix, and of any other file as it is. */
export async function decompressFile(inputFile: InputFile): Promise<InputFile> {
  const file = await bufferSmallFile(inputFile);
  const signature = (await file.read(0, Math.min(4, file.size))).join();
  const Decoder = signature.startsWith("31,139,") ? Gunzip : signature === "40,181,47,253" ? Decompress : undefined;
  if (!Decoder) return file;

  const maxBytes = Math.min(MAX_ENTRY_BYTES, Math.max(STREAMING_THRESHOLD_BYTES, file.size * MAX_COMPRESSION_RATIO));
  const chunks: Blob[] = [];
  let size = 0;
  const decoder = new Decoder((chunk: Uint8Array) => {
    size += chunk.length;
    if (size > maxBytes) throw new Error(`the content is over the limit of ${formatMebibytes(maxBytes)}`);
    chunks.push(new Blob([chunk as Bytes]));
  });
  try {
    for (let offset = 0; offset < file.size; offset += READ_BYTES) {
      const bytes = await file.read(offset, Math.min(offset + READ_BYTES, file.size));
      for (let start = 0; start < bytes.length; start += PUSH_BYTES)
        decoder.push(bytes.subarray(start, start + PUSH_BYTES), offset + start + PUSH_BYTES >= file.size);
    }
  } catch (cause) {
    throw new Error(`the file cannot be decompressed: ${getErrorMessage(cause)}`, { cause });
  }
  const content = new Blob(chunks);
  return {
    path: stripCompressionSuffix(file.path),
    size,
    read: async (start, end) => new Uint8Array(await content.slice(start, end).arrayBuffer()),
  };
}

/** Detecting a format takes several reads, and each is slow in a browser. */
async function bufferSmallFile(file: InputFile): Promise<InputFile> {
  if (file.size > MAX_BUFFERED_BYTES) return file;
  const bytes = await file.read(0, file.size);
  return { ...file, read: async (start, end) => bytes.slice(start, end) };
}
