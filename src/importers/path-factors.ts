// The factors that a set-up derives from a file's path. Equal records with different values of them are different runs.
import { applyStudyConfig } from "../study/apply-config";
import type { Table, Value } from "../study/columns";
import type { StudyConfig } from "../study/config-schema";

export interface PathFactors {
  /** Equal for two paths that give equal values for every factor. */
  key: string;
  values: Map<string, Value>;
}

export type GetPathFactors = (path: string) => PathFactors;

export function createPathFactorGetter({ factors = {}, scenario }: StudyConfig): GetPathFactors {
  const cache = new Map<string, PathFactors>();
  const rules = [...Object.entries(factors), ...(scenario ? [["scenario", { from: scenario }] as const] : [])];
  return (path) => {
    if (cache.has(path)) return cache.get(path)!;
    const table: Table = new Map([["log", [path]]]);
    for (const [name, rule] of rules) {
      if (!rule.from || !["file", "folder", ...table.keys()].includes(rule.from)) continue;
      try {
        const derived = applyStudyConfig({ table, metrics: [] }, { factors: { [name]: rule } });
        table.set(name, derived.table.get(name)!);
      } catch {
        // The pattern does not match this path. An invalid rule is reported when it is applied to the whole study.
        table.set(name, [("default" in rule && rule.default) || null]);
      }
    }
    table.delete("log");
    const values = new Map([...table].map(([name, [value]]) => [name, value]));
    return cache.set(path, { key: JSON.stringify([...values.values()]), values }).get(path)!;
  };
}
