import type { StudyConfig, TableRule } from "../../study/config-schema";

/** The set-up can name a table by the end of its path. */
export function matchesTableName(path: string, name: string): boolean {
  return `/${path}`.endsWith(`/${name}`);
}

/** A path's leading directories depend on the other inputs of the build, so either path may be the longer one. */
export function isSameTablePath(first: string, second: string): boolean {
  return matchesTableName(first, second) || matchesTableName(second, first);
}

export function findTableRuleName({ tables = {} }: StudyConfig, path: string): string | undefined {
  return Object.hasOwn(tables, path) ? path : Object.keys(tables).find((name) => matchesTableName(path, name));
}

export function findTableRule(setup: StudyConfig, path: string): TableRule | undefined {
  const name = findTableRuleName(setup, path);
  return name === undefined ? undefined : setup.tables![name];
}
