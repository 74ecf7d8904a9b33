// Reverses the encodings that hide text in logs, so that a scan sees what a reader could recover.
import { hexToBytes } from "@noble/hashes/utils.js";

const MAX_DECODING_DEPTH = 4;

/** One pattern handles JSON nested at any depth, because nesting only multiplies the backslashes. */
const BACKSLASH_ESCAPE = /\\+(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|(033)|([bfnrt"'/]))?/g;
const CONTROL_CHARACTERS: Record<string, string> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };
const PERCENT_ESCAPES = /(?:%[\da-fA-F]{2}){1,1024}/g;
const HTML_ENTITY = /&(?:#(\d{1,6})|#x([\da-fA-F]{1,5})|(amp|lt|gt|quot|apos|nbsp));/g;
const NAMED_ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: " " };
// eslint-disable-next-line no-control-regex -- terminal colour codes, and the NUL bytes of misread UTF-16
const NON_PRINTING = /\x1b\[[\d;]{0,32}[A-Za-z]|[\0\u00ad\u200b\u2060\ufeff]/g;
const ESCAPE_START = new RegExp(`[\\\\%&]|${NON_PRINTING.source}`);
/** Includes hexadecimal, and the continuation lines that `base64` wraps. */
const BASE64_RUN = /(?<![\w+/-])[\w+/-]{24}[\w+/-]*(?:(?<=[\w+/-]{60})\r?\n[\w+/-]+){0,2000}/g;
const MIN_RUN_LENGTH = 24;
const IS_RUN_CHARACTER = Array.from({ length: 128 }, (_, code) => /[\w+/-]/.test(String.fromCharCode(code)));
/** Enough characters to tell text from an image without decoding all of it. A multiple of 4. */
const PROBE_LENGTH = 64;

const lenientDecoder = new TextDecoder();

/** Decodes backslash, percent and HTML escapes, and removes terminal colour codes and zero-width characters. */
export function unescapeText(text: string): string {
  let [decoded, previous] = [text, ""];
  for (let depth = 0; depth < MAX_DECODING_DEPTH && decoded !== previous && ESCAPE_START.test(decoded); depth++) {
    previous = decoded;
    decoded = decoded
      .replace(BACKSLASH_ESCAPE, decodeBackslashEscape)
      .replace(PERCENT_ESCAPES, (escapes) => lenientDecoder.decode(hexToBytes(escapes.replaceAll("%", ""))))
      .replace(HTML_ENTITY, decodeHtmlEntity)
      .replace(NON_PRINTING, "");
  }
  return decoded;
}

/** Returns the unescaped `text`, then each text that it embeds as base64 or hexadecimal. */
export function listDecodedTexts(text: string, depth = 0): string[] {
  const unescaped = unescapeText(text);
  if (depth === MAX_DECODING_DEPTH || !hasBase64Run(unescaped)) return [unescaped];
  const embeddedTexts = (unescaped.match(BASE64_RUN) ?? []).flatMap(decodeEmbeddedText);
  return [unescaped, ...embeddedTexts.flatMap((embedded) => listDecodedTexts(embedded, depth + 1))];
}

/** Skips ahead from each character that ends a run, and so reads a fraction of the text that `BASE64_RUN` would. */
function hasBase64Run(text: string): boolean {
  let runStart = 0;
  let index = MIN_RUN_LENGTH - 1;
  while (index < text.length) {
    if (!IS_RUN_CHARACTER[text.charCodeAt(index)]) {
      runStart = index + 1;
      index += MIN_RUN_LENGTH;
    } else if (index-- === runStart) return true;
  }
  return false;
}

function decodeBackslashEscape(
  escape: string,
  unicode?: string,
  hex?: string,
  octal?: string,
  letter?: string,
): string {
  if (letter) return CONTROL_CHARACTERS[letter] ?? letter;
  const digits = unicode ?? hex;
  return digits ? String.fromCharCode(parseInt(digits, 16)) : octal ? "\x1b" : escape;
}

function decodeHtmlEntity(_entity: string, decimal?: string, hex?: string, name?: string): string {
  return name ? NAMED_ENTITIES[name] : String.fromCodePoint(hex ? parseInt(hex, 16) : Number(decimal));
}

/** Returns nothing when `run` decodes to binary data, as identifiers, hashes and images do. */
function decodeEmbeddedText(run: string): string[] {
  const isHex = /^(?:[\da-f]{2})+$/i.test(run.slice(0, PROBE_LENGTH)) && !/[^\da-f]/i.test(run);
  const decode = (encoded: string): string => {
    if (isHex) return lenientDecoder.decode(hexToBytes(encoded.slice(0, encoded.length & ~1)));
    const base64 = encoded.replace(/\s/g, "").replaceAll("-", "+").replaceAll("_", "/");
    const binary = atob(base64.length % 4 === 1 ? base64.slice(0, -1) : base64);
    const bytes = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
    return lenientDecoder.decode(bytes);
  };
  // The probe can end inside a multi-byte character.
  const isBinary = /(?![\t\n\r])[\p{Cc}\ufffd]/u.test(decode(run.slice(0, PROBE_LENGTH)).slice(0, -1));
  return isBinary ? [] : [decode(run)];
}
