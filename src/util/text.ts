// Decodes users' text files: tables, scenarios, environments, set-ups and rubrics.

/** UTF-16 if `bytes` starts with its byte-order mark, as Excel's "Unicode text" and PowerShell's output do. */
export function detectEncoding(bytes: Uint8Array): "utf-8" | "utf-16le" | "utf-16be" {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  return bytes[0] === 0xfe && bytes[1] === 0xff ? "utf-16be" : "utf-8";
}

/**
 * Returns the text without its byte-order mark. Throws an error that names the first invalid line, prefixed with
 * `fileName` if given: lenient decoding would silently replace non-ASCII characters.
 */
export function decodeTextFile(bytes: Uint8Array, fileName?: string): string {
  const encoding = detectEncoding(bytes);
  const createEncodingError = (lineNumber: number): Error =>
    new Error(
      `${fileName ? `${fileName}: ` : ""}line ${lineNumber} is not ${encoding.toUpperCase()}; save it again as UTF-8`,
    );
  // ASCII text in UTF-16 without a byte-order mark is valid UTF-8, with a NUL in every other byte.
  if (encoding === "utf-8" && bytes.subarray(0, 2).includes(0)) throw createEncodingError(1);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const [validPrefix] = new TextDecoder(encoding).decode(bytes).split("\ufffd", 1);
    throw createEncodingError(validPrefix.split("\n").length);
  }
}

export function normalizeLineEndings(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}
