// Combines the sources' set-ups. Lists are concatenated; for any other key, the earliest source that has it decides.
import { CORE_COLUMNS, type Value, isCoreColumn } from "../../study/columns";
import { getDefinition } from "../../study/derived-columns";
import { isSubsetCaveat } from "../../study/qualifications";
import { type ImportedTable, applyStudyConfig } from "../../study/apply-config";
import type { StudyConfig } from "../../study/config-schema";
import { formatPlural, formatTrajectoryCount } from "../../util/format";
import type { MergedMetrics } from "./metrics";
import { renameMetrics } from "./rename-metrics";
import type { MappedMergeSource } from "./source";
import type { AddNote } from "../notes";

export function mergeSourceConfigs(
  sources: MappedMergeSource[],
  metrics: MergedMetrics,
  addNote: AddNote,
): StudyConfig {
  const merged: StudyConfig = {};
  for (const source of sources) {
    const setup = renameMetrics(source.setup, metrics.renames.get(source)!);
    const noteIfOverridden = (key: string, value: unknown, retainedValue: unknown): void => {
      if (value === undefined || JSON.stringify(value) === JSON.stringify(retainedValue)) return;
      addNote(
        `${source.name} sets ${key} to ${JSON.stringify(value)}; the earlier ${JSON.stringify(retainedValue)} is kept`,
      );
    };
    for (const key of ["description", "source", "main"] as const) {
      if (setup[key] !== undefined) merged[key] ??= setup[key];
      noteIfOverridden(key, setup[key], merged[key]);
    }
    for (const [name, settings] of Object.entries(setup.metrics ?? {})) {
      // A derived metric has no scores until the merged study is complete.
      if (getDefinition(settings)) merged.metrics = { ...merged.metrics, [name]: merged.metrics?.[name] ?? settings };
      const retainedSettings: Record<string, unknown> =
        metrics.scores.get(name)?.settings ?? merged.metrics?.[name] ?? {};
      for (const [key, value] of Object.entries(settings)) {
        noteIfOverridden(`metrics.${name}.${key}`, value, key in retainedSettings ? retainedSettings[key] : value);
      }
    }
    // `preserveDerivedValues` handles factor rules that disagree, and table rules have already been applied.
    if (setup.scenario !== undefined) merged.scenario ??= setup.scenario;
    if (setup.deduplicate !== undefined) merged.deduplicate ??= setup.deduplicate;
    if (setup.factors) merged.factors = { ...merged.factors, ...setup.factors, ...merged.factors };
    if (setup.tables) merged.tables = { ...merged.tables, ...setup.tables, ...merged.tables };
    // `provenance.inherited` records a subset.
    const caveats = setup.caveats?.filter((caveat) => !isSubsetCaveat(caveat));
    if (caveats?.length) merged.caveats = appendDistinct(merged.caveats, caveats);
    if (setup.design) merged.design = appendDistinct(merged.design, setup.design);
    if (setup.sources) merged.sources = appendDistinct(merged.sources, setup.sources);
    if (setup.claims) merged.claims = appendDistinct(merged.claims, setup.claims);
    if (setup.figures) merged.figures = appendDistinct(merged.figures, setup.figures);
    if (setup.views) merged.views = appendDistinct(merged.views, setup.views);

    if (setup.claims?.length && source.targetRows.length > 0 && source.targetRows.length < metrics.rowCount) {
      addNote(
        `the ${formatPlural(setup.claims.length, "claim")} of ${source.name} described ${formatTrajectoryCount(source.targetRows.length)}; ` +
          "claims are now checked against the whole study",
      );
    }
  }
  for (const [name, { settings }] of metrics.scores) {
    if (Object.keys(settings).length > 0) merged.metrics = { ...merged.metrics, [name]: settings };
  }
  return merged;
}

export function appendDistinct<T>(existingItems: T[] = [], items: T[]): T[] {
  const existingTexts = new Set(existingItems.map((item) => JSON.stringify(item)));
  return [...existingItems, ...items.filter((item) => !existingTexts.has(JSON.stringify(item)))];
}

/**
 * A factor rule applies to every row of the merged study. Where that would change a value that a source's own rule
 * gave, erase a study's value or unmark a simulated or organism run, the values are stored and the rule is removed.
 * `rowIndexes` maps a merged row to its index in `imported`.
 */
export function preserveDerivedValues(
  imported: ImportedTable,
  setup: StudyConfig,
  { sources, rowIndexes }: { sources: MappedMergeSource[]; rowIndexes: Map<number, number> },
  addNote: AddNote,
): { imported: ImportedTable; setup: StudyConfig } {
  const ruleNames = Object.entries(setup.factors ?? {}).flatMap(([name, { from }]) => (from === undefined ? [] : name));
  const names = [...new Set([...ruleNames, ...(setup.scenario ? ["scenario"] : [])])];
  if (names.length === 0) return { imported, setup };
  const table = new Map(imported.table);
  const result = { ...setup, ...(setup.factors && { factors: { ...setup.factors } }) };
  const deriveColumns = (): ImportedTable["table"] =>
    applyStudyConfig({ ...imported, table }, { factors: result.factors, scenario: result.scenario }).table;

  let derivedTable = deriveColumns();
  const expected = new Map<string, Value[]>();
  for (const name of names) {
    const values = [...derivedTable.get(name)!];
    const isFlag = isCoreColumn(name) && CORE_COLUMNS[name] === "boolean";
    const isUnmatched = (value: Value): boolean => value === null || value === setup.factors?.[name]?.default;
    // Later writes take precedence: first the sources without a rule, then those with one, the earliest last.
    const hasRule = ({ setup: sourceConfig }: MappedMergeSource): boolean =>
      sourceConfig.factors?.[name] !== undefined || (name === "scenario" && sourceConfig.scenario !== undefined);
    for (const source of [
      ...sources.filter((candidate) => !hasRule(candidate)),
      ...sources.filter(hasRule).reverse(),
    ]) {
      const sourceValues = (source.finished?.table ?? source.imported.table).get(name);
      let unmatchedCount = 0;
      for (const [sourceRow, row] of source.targetRows.entries()) {
        const [index, sourceValue] = [rowIndexes.get(row), sourceValues?.[sourceRow] ?? null];
        if (index === undefined) continue;
        if (hasRule(source)) values[index] = sourceValue;
        else if (isFlag) values[index] ||= sourceValue;
        else if (source.finished && sourceValue !== null && isUnmatched(values[index]))
          values[index] = String(sourceValue);
        else if (values[index] === null && row >= source.firstNewRow) unmatchedCount++;
      }
      if (unmatchedCount > 0 && setup.factors?.[name]) {
        addNote(
          `the rule factors.${name} gives no value for ${formatTrajectoryCount(unmatchedCount)} from ${source.name}`,
        );
      }
    }
    expected.set(name, values);
  }

  const isChanged = (name: string): boolean =>
    derivedTable.get(name)!.some((value, index) => value !== expected.get(name)![index]);
  // Storing one factor's values can change a factor that is derived from it.
  for (let name = names.find(isChanged); name !== undefined; name = names.find(isChanged)) {
    if (table.get(name)?.some((value) => value !== null)) table.set(`imported_${name}`, table.get(name)!);
    table.set(name, expected.get(name)!);
    delete result.factors?.[name];
    if (name === "scenario") delete result.scenario;
    addNote(`no one rule for ${name} fits all inputs, so each trajectory keeps its value and the set-up has no rule`);
    derivedTable = deriveColumns();
  }
  return { imported: { ...imported, table }, setup: result };
}
