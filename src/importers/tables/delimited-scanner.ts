// Splits delimited text into rows as Papa Parse does, but without allocating a string for a cell that repeats.

const [QUOTE, NEWLINE] = [34, 10];
const CACHE_SIZE = 2 ** 16;

export class DelimitedScanner {
  /** The texts of all cells so far. Most repeated texts are listed once. */
  readonly texts = [""];
  /** The current row, as indexes in `texts`. */
  readonly textIndexes: number[] = [];
  /** Whether the current row has a quotation mark that is not closed or not doubled. */
  hasQuoteError = false;
  private offset = 0;
  private readonly textIndexByHash = new Int32Array(CACHE_SIZE);
  private readonly delimiterCode: number;

  /** Lines in `source` end in "\n". `delimiter` is one character. */
  constructor(
    private readonly source: string,
    delimiter: string,
  ) {
    this.delimiterCode = delimiter.charCodeAt(0);
  }

  /** Advances to the next row. Returns false if there is none. */
  readRow(): boolean {
    const { source, textIndexes } = this;
    if (this.offset >= source.length) return false;
    this.hasQuoteError = false;
    let cellCount = 0;
    do {
      const isQuoted = this.offset < source.length && source.charCodeAt(this.offset) === QUOTE;
      textIndexes[cellCount++] = isQuoted ? this.readQuotedCell() : this.readPlainCell();
    } while (this.offset++ < source.length && source.charCodeAt(this.offset - 1) !== NEWLINE);
    textIndexes.length = cellCount;
    return true;
  }

  /** Stops at the character that ends the cell. Returns the cell's index in `texts`. */
  private readPlainCell(): number {
    const { source, delimiterCode, offset: start } = this;
    let end = start;
    let hash = 0;
    for (; end < source.length; end++) {
      const charCode = source.charCodeAt(end);
      if (charCode === delimiterCode || charCode === NEWLINE) break;
      hash = (Math.imul(hash, 31) + charCode) | 0;
    }
    this.offset = end;
    return this.addText(start, end, hash);
  }

  private readQuotedCell(): number {
    const { source } = this;
    const start = this.offset + 1;
    let hash = 0;
    let hasInnerQuote = false;
    let end = start;
    for (; end < source.length; end++) {
      const charCode = source.charCodeAt(end);
      if (charCode !== QUOTE) hash = (Math.imul(hash, 31) + charCode) | 0;
      else if (source[end + 1] === '"') [end, hasInnerQuote] = [end + 1, true];
      else if (this.skipToCellEnd(end + 1)) break;
      else [end, this.hasQuoteError] = [end + 1, true];
    }
    if (end >= source.length) [this.offset, this.hasQuoteError] = [source.length, true];
    if (!hasInnerQuote) return this.addText(start, end, hash);
    return this.texts.push(source.slice(start, end).replaceAll('""', '"')) - 1;
  }

  /** Returns whether only white space lies between `start` and the end of a cell, and if so moves to that end. */
  private skipToCellEnd(start: number): boolean {
    const { source, delimiterCode } = this;
    for (let offset = start; offset < source.length; offset++) {
      const charCode = source.charCodeAt(offset);
      if (charCode === delimiterCode || charCode === NEWLINE) break;
      if (source[offset].trim()) return false;
      start = offset + 1;
    }
    this.offset = start;
    return true;
  }

  private addText(start: number, end: number, hash: number): number {
    const { source, texts, textIndexByHash } = this;
    if (start === end) return 0;
    const cacheIndex = hash & (CACHE_SIZE - 1);
    const cached = texts[textIndexByHash[cacheIndex]];
    let isCached = cached.length === end - start;
    for (let i = 0; isCached && i < cached.length; i++)
      isCached = cached.charCodeAt(i) === source.charCodeAt(start + i);
    if (!isCached) textIndexByHash[cacheIndex] = texts.push(source.slice(start, end)) - 1;
    return textIndexByHash[cacheIndex];
  }
}
