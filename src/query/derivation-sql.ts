// The SQL for derived metrics and factors, and the order in which they can be computed.
import { type Value, getScoreColumn } from "../study/columns";
import { type Derivation, listDerivations } from "../study/derived-columns";
import type { Manifest } from "../study/manifest";
import { getErrorMessage } from "../util/errors";
import type { Query, QueryRow } from "./database";
import { toThreeValuedSql } from "./filter/compile";
import { parseFilter } from "./filter/parse";
import { listFilterTerms } from "./filter/syntax";
import { replaceInSqlCode } from "./sql";
import { isNumericColumn } from "./sql-console";

export function formatDerivationPath({ section, name, when }: Derivation): string {
  return `${section}.${name}.${when === undefined ? "sql" : "when"}`;
}

export function createDerivationError(derivation: Derivation, cause: unknown): Error {
  return new Error(`${formatDerivationPath(derivation)}: ${getErrorMessage(cause)}`, { cause });
}

export function buildDerivationQuery(manifest: Manifest, { when, sql }: Derivation): Query<Value[]> {
  // The line break ends a trailing comment.
  const expression = when === undefined ? `${sql}\n` : toThreeValuedSql(parseFilter(when), manifest);
  const rowsSql = `SELECT rowid AS row_index, (${expression}) AS value FROM trajectories`;
  return {
    // Text is the one representation that both DuckDB builds return identically for every type.
    sql: `SELECT any_value(typeof(value)) AS type, list(value::VARCHAR ORDER BY row_index) AS texts FROM (${rowsSql})`,
    read([row]: QueryRow[]) {
      const [type, texts] = [row.type as string, (row.texts ?? []) as (string | null)[]];
      if (texts.length !== manifest.trajectories)
        throw new Error(`expected one value for each of ${manifest.trajectories} rows, but got ${texts.length}`);
      if (type === "BOOLEAN") return texts.map((text) => (text === null ? null : text === "true"));
      if (!isNumericColumn({ name: "value", type })) return texts;
      // A division by zero is a missing score, since an infinite one would make every mean infinite.
      return texts.map((text) => (text !== null && Number.isFinite(Number(text)) ? Number(text) : null));
    },
  };
}

/** The lower-case names of the metrics and factors that `derivation` may read. */
function listReferencedNames({ when, sql }: Derivation): string[] {
  if (when !== undefined) {
    const tokens = listFilterTerms(parseFilter(when)).flatMap((term) =>
      term.type === "text" ? [] : term.type === "values" && term.name.text === "has" ? term.values : term.name,
    );
    return tokens.map(({ text }) => text.toLowerCase().replace(/^score_/, ""));
  }
  const names: string[] = [];
  const unquotedSql = sql!.replace(/'[^']*'|"([^"']*)"/g, (match, identifier) => identifier ?? match);
  replaceInSqlCode(unquotedSql, /([\w\u0080-\uffff]+)(?![\w\u0080-\uffff]|\s*\()/, (name) => (names.push(name), ""));
  return names.map((name) => name.toLowerCase());
}

/** Groups the derivations so that each reads only those of earlier groups. Throws on a cycle. */
export function orderDerivations(manifest: Manifest): Derivation[][] {
  const references = new Map<Derivation, string[]>();
  for (const derivation of listDerivations(manifest.setup)) {
    try {
      references.set(derivation, listReferencedNames(derivation));
    } catch (cause) {
      throw createDerivationError(derivation, cause);
    }
  }
  const isReadBy = (reader: Derivation, { section, name }: Derivation): boolean =>
    references.get(reader)!.includes(section === "metrics" && reader.sql ? getScoreColumn(name) : name);

  const groups: Derivation[][] = [];
  for (let remaining = [...references.keys()]; remaining.length > 0;) {
    const group = remaining.filter((reader) => !remaining.some((other) => isReadBy(reader, other)));
    if (group.length === 0) {
      const names = remaining.map(({ name }) => name).join(", ");
      const hint = "To read a column that a factor replaces, use imported_<name>";
      throw createDerivationError(remaining[0], `the definitions of ${names} are circular. ${hint}`);
    }
    groups.push(group);
    remaining = remaining.filter((derivation) => !group.includes(derivation));
  }
  return groups;
}
