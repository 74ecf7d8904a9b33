import type { Value } from "../study/columns";

export function quoteIdentifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** Values are inlined, so that the SQL text alone keys a precomputed result and can be displayed and rerun. */
export function toSqlLiteral(value: Value): string {
  if (value === null) return "NULL";
  if (typeof value === "boolean") return String(value);
  // DuckDB parses exponent notation as the identical DOUBLE, and plain notation as a DECIMAL.
  if (typeof value === "number") return Number.isSafeInteger(value) ? String(value) : value.toExponential();
  // A NUL would end the statement early.
  const pieces = value.split("\0").map((piece) => `'${piece.replaceAll("'", "''")}'`);
  return pieces.length === 1 ? pieces[0] : `(${pieces.join(" || chr(0) || ")})`;
}

export function buildInSql(expression: string, values: readonly Value[]): string {
  return values.length === 0 ? "false" : `${expression} IN (${values.map(toSqlLiteral).join(", ")})`;
}

export function joinWithAnd(...conditions: string[]): string {
  return conditions.filter((condition) => condition !== "true").join(" AND ") || "true";
}

export function buildCountIfSql(condition: string): string {
  return `count(CASE WHEN ${condition} THEN 1 END)`;
}

/** Admits one SELECT and nothing else, so that text from a user or a link cannot change the data. */
export function wrapSelectOnly(text: string): string {
  return `FROM query(${toSqlLiteral(text)})`;
}

const STRING_NAME_OR_COMMENT = /'[^']*'|"[^"]*"|--[^\r\n]*|\/\*[^]*?(?:\*\/|$)/;

/** Replaces matches that start outside strings, quoted identifiers and comments. `replace` receives the capture groups. */
export function replaceInSqlCode(sql: string, pattern: RegExp, replace: (...groups: string[]) => string): string {
  const combinedPattern = new RegExp(`(${STRING_NAME_OR_COMMENT.source})|${pattern.source}`, "gi");
  return sql.replace(combinedPattern, (_, skipped, ...groups) => skipped ?? replace(...groups));
}
