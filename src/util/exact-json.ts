const MIN_LONG_INTEGER_DIGITS = 16;
const LONG_INTEGER_VALUE_PATTERN = /(?<=[:,[]\s*-?)\d{16,}\s*[,\]}]/y;

/** `JSON.parse`, except that an integer that a double cannot hold becomes its decimal text instead of being rounded. */
export function parseExactJson(text: string): unknown {
  // A reviver makes parsing several times slower.
  if (!hasLongInteger(text)) return JSON.parse(text);
  return JSON.parse(text, (_key, value: unknown, context?: { source?: string }) =>
    typeof value === "number" && isUnsafeInteger(context?.source ?? "") ? context!.source : value,
  );
}

/** Any run of 16 digits includes one of every 16th character, so only those are read. */
function hasLongInteger(text: string): boolean {
  const isDigit = (offset: number): boolean => text.charCodeAt(offset) >= 48 && text.charCodeAt(offset) <= 57;
  for (let offset = 0; offset < text.length; offset += MIN_LONG_INTEGER_DIGITS) {
    if (!isDigit(offset)) continue;
    let start = offset;
    while (start > 0 && isDigit(start - 1)) start--;
    while (offset < text.length && isDigit(offset)) offset++;
    LONG_INTEGER_VALUE_PATTERN.lastIndex = start;
    if (offset - start >= MIN_LONG_INTEGER_DIGITS && LONG_INTEGER_VALUE_PATTERN.test(text)) return true;
  }
  return false;
}

export function isUnsafeInteger(text: string): boolean {
  return /^[-+]?\d{16,}$/.test(text) && !Number.isSafeInteger(Number(text));
}
