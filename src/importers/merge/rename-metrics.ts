// Makes a study's set-up follow the metrics that a merge renamed, so that it does not read another study's scores.
import type { StudyConfig } from "../../study/config-schema";
import type { DerivationRule } from "../../study/derived-columns";

/** In a filter: a phrase, a regular expression, the names after `has:`, or a name before an operator. */
const FILTER_TOKEN_PATTERN =
  /"(?:\\.|[^"\\])*"|(?<![^\s(:-])\/(?:\\.|[^/\\])*\/|(?<=\bhas:)([\p{L}\p{N}_,]+)|(?<=(?:^|[\s(])-?)([\p{L}\p{N}_]+)(?=:|\s*[<>!=≥≤≠])/giu;
const SQL_TOKEN_PATTERN = /'[^']*'|\bscore_([\p{L}\p{N}_]+)/giu;
const FILTER_PARAMS = ["q", "a", "b", "set"];
const METRIC_PARAMS = ["metric", "bmetric", "x", "y"];

export function renameMetrics(setup: StudyConfig, renames: Map<string, string>): StudyConfig {
  const rename = (name: string): string => {
    const key = name.toLowerCase().replace(/^score_/, "");
    return renames.has(key) && renames.get(key) !== key ? renames.get(key)! : name;
  };
  const rewriteFilter = (filter: string): string =>
    filter.replace(FILTER_TOKEN_PATTERN, (token, names?: string, name?: string) =>
      (names ?? name) ? token.split(",").map(rename).join(",") : token,
    );
  const rewriteSql = (sql: string): string =>
    sql.replace(SQL_TOKEN_PATTERN, (token, name?: string) =>
      name ? token.slice(0, -name.length) + rename(name) : token,
    );
  const rewriteRule = <Rule extends DerivationRule>(rule: Rule): Rule => ({
    ...rule,
    ...(rule.when && { when: rewriteFilter(rule.when) }),
    ...(rule.sql && { sql: rewriteSql(rule.sql) }),
  });
  const rewriteLink = (link: string): string => {
    const [, path, query = ""] = /^([^?]*)(?:\?(.*))?$/s.exec(link)!;
    const params = new URLSearchParams(query);
    const rewritten = new URLSearchParams(
      [...params].map(([key, value]) => [
        key.startsWith("t.") ? `t.${rename(key.slice(2))}` : key,
        FILTER_PARAMS.includes(key) ? rewriteFilter(value) : METRIC_PARAMS.includes(key) ? rename(value) : value,
      ]),
    );
    return String(rewritten) === String(params) ? link : `${path}?${String(rewritten).replaceAll("+", "%20")}`;
  };

  return {
    ...setup,
    main: setup.main && rename(setup.main),
    metrics: Object.fromEntries(
      Object.entries(setup.metrics ?? {}).map(([name, rule]) => [rename(name), rewriteRule(rule)]),
    ),
    factors:
      setup.factors &&
      Object.fromEntries(Object.entries(setup.factors).map(([name, rule]) => [name, rewriteRule(rule)])),
    claims: setup.claims?.map((claim) => ({
      ...claim,
      metric: rename(claim.metric),
      ...(claim.where && { where: rewriteFilter(claim.where) }),
      ...(claim.versus && { versus: rewriteFilter(claim.versus) }),
    })),
    views: setup.views?.map(({ title, link }) => ({ title, link: rewriteLink(link) })),
  };
}
