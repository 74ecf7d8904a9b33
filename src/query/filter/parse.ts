import { MAX_SEARCH_LENGTH, SEARCH_SCOPES, type SearchScope, toRegExp } from "../../search/search";
import { getErrorMessage } from "../../util/errors";
import { formatCount } from "../../util/format";
import { type Filter, FilterError, OPERATORS, type TextTerm, type Token } from "./syntax";

const MAX_FILTER_LENGTH = 100_000;
const MAX_FILTER_DEPTH = 40;
/** As the page prints them. */
const OPERATOR_SYMBOLS: Record<string, string> = { "≥": ">=", "≤": "<=", "≠": "!=" };
const NAME_PATTERN = new RegExp(`([\\p{L}\\p{N}_]+)(?:(:)|\\s*(${OPERATORS.join("|")}|[≥≤≠]))\\s*`, "uy");
// Word processors and chat apps substitute curly quotation marks.
const QUOTED_PATTERN = /"((?:[^"\\]|\\.)*)"|“([^”]*)”/sy;
const UNQUOTED_PATTERN = /[^\s,()"“]+/y;
const REGEX = /\/((?:[^/\\[]|\\.|\[(?:[^\]\\]|\\.)*\])+)\/i?(?=[\s),]|$)/sy;
// Matches a regex with an unclosed bracket, so that it is reported as invalid and not searched as literal text.
const BROKEN_REGEX = /\/((?:[^/\\]|\\.)+)\/i?(?=[\s),]|$)/sy;

/** An empty `source` gives an "and" with no parts. Field names are validated by `toFilterSql`. */
export function parseFilter(source: string): Filter {
  if (source.length > MAX_FILTER_LENGTH) {
    throw new FilterError(`A filter holds at most ${formatCount(MAX_FILTER_LENGTH)} characters.`, { start: 0, end: 0 });
  }
  return new FilterParser(source).parse();
}

class FilterParser {
  private offset = 0;

  constructor(private readonly source: string) {}

  parse(): Filter {
    if (this.source.trim() === "") return { type: "and", parts: [], start: 0, end: 0 };
    const filter = this.parseOr(0);
    if (this.offset < this.source.length) this.fail('This ")" closes nothing.');
    return filter;
  }

  private parseOr(depth: number): Filter {
    const parts = [this.parseAnd(depth)];
    while (this.consume(/or(?=[\s(]|$)/iy)) parts.push(this.parseAnd(depth));
    return joinFilters("or", parts);
  }

  private parseAnd(depth: number): Filter {
    const parts = [this.parseUnary(depth)];
    while (!this.consume(/\s*(?=\)|$|or(?:[\s(]|$))/iy)) {
      this.consume(/\s*and(?=[\s(]|$)/iy);
      parts.push(this.parseUnary(depth));
    }
    return joinFilters("and", parts);
  }

  private parseUnary(depth: number): Filter {
    this.consume(/\s+/y);
    const start = this.offset;
    if (depth > MAX_FILTER_DEPTH) this.fail(`A filter nests at most ${MAX_FILTER_DEPTH} deep.`);
    if (this.consume(/-|not(?=[\s(])/iy))
      return { type: "not", part: this.parseUnary(depth + 1), start, end: this.offset };
    if (this.consume(/\(/y)) {
      const inner = this.parseOr(depth + 1);
      if (!this.consume(/\)/y)) this.fail('This "(" is never closed.', start);
      return { type: "and", parts: [inner], start, end: this.offset };
    }

    const nameMatch = this.consume(NAME_PATTERN);
    if (!nameMatch) return this.parseTextTerm("text", start, "Expected a term, such as model:name or sabotage>=5.");
    const name = { text: nameMatch[1].toLowerCase(), quoted: false, start, end: start + nameMatch[1].length };
    const errorMessage = `Give a value after "${nameMatch[0].trim()}".`;
    // In `model: sabotage>=5` the value is missing; the next term must not be parsed as the value.
    if (/\s$/.test(nameMatch[0]) && this.peek(NAME_PATTERN)) this.fail(errorMessage, start);
    const scope = SEARCH_SCOPES.find((candidate) => candidate === name.text);
    if (scope && nameMatch[2]) {
      const parts = [this.parseTextTerm(scope, start, errorMessage)];
      while (this.consume(/,\s*/y)) parts.push(this.parseTextTerm(scope, this.offset, "Give a value after the comma."));
      // Like parentheses, so that editing the filter treats it as one term.
      return parts.length === 1
        ? parts[0]
        : { type: "and", parts: [joinFilters("or", parts)], start, end: this.offset };
    }
    const values = [this.parseToken(errorMessage)];
    const operator = OPERATORS.find((candidate) => candidate === (OPERATOR_SYMBOLS[nameMatch[3]] ?? nameMatch[3]));
    if (operator) return { type: "compare", name, operator, value: values[0], start, end: this.offset };
    while (this.consume(/,\s*/y)) values.push(this.parseToken("Give a value after the comma."));
    return { type: "values", name, values, start, end: this.offset };
  }

  private parseTextTerm(scope: SearchScope, start: number, errorMessage: string): TextTerm {
    const regex = (this.consume(REGEX) ?? this.consume(BROKEN_REGEX))?.[1];
    const pattern = regex ?? this.parseToken(errorMessage).text;
    const term: TextTerm = { type: "text", scope, pattern, regex: regex !== undefined, start, end: this.offset };
    if (!term.regex && pattern.trim() === "") throw new FilterError("Give some text to search for.", term);
    if (pattern.length > MAX_SEARCH_LENGTH) {
      throw new FilterError(`A search holds at most ${formatCount(MAX_SEARCH_LENGTH)} characters.`, term);
    }
    if (pattern.includes("\0")) throw new FilterError("To search for a NUL character, write /\\0/.", term);
    try {
      toRegExp(term);
    } catch (error) {
      throw new FilterError(`This is not a regular expression: ${getErrorMessage(error).split(": ").at(-1)}.`, term);
    }
    return term;
  }

  private parseToken(errorMessage: string): Token {
    const start = this.offset;
    const quoted = this.consume(QUOTED_PATTERN);
    if (quoted)
      return { text: quoted[2] ?? quoted[1].replace(/\\(["\\])/g, "$1"), quoted: true, start, end: this.offset };
    const unquoted = this.consume(UNQUOTED_PATTERN);
    if (!unquoted) this.fail(this.peek(/["“]/y) ? "This quotation mark is never closed." : errorMessage);
    return { text: unquoted[0], quoted: false, start, end: this.offset };
  }

  private peek(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.offset;
    return pattern.exec(this.source);
  }

  private consume(pattern: RegExp): RegExpExecArray | null {
    const match = this.peek(pattern);
    if (match) this.offset += match[0].length;
    return match;
  }

  private fail(message: string, start = this.offset): never {
    throw new FilterError(message, { start, end: start + 1 });
  }
}

function joinFilters(type: "and" | "or", parts: Filter[]): Filter {
  return parts.length === 1 ? parts[0] : { type, parts, start: parts[0].start, end: parts.at(-1)!.end };
}
