// Checks of the experimental design: cell sizes and model roles.
import { extent, groups, mode, sum } from "d3-array";
import { formatKeysLabel, formatValueLabel } from "../../query/format-estimates";
import { formatValueTerm } from "../../query/filter/edit";
import {
  getStratumDimensions,
  formatGroupAliases,
  getGroupId,
  readGroups,
  buildGroupSelectSql,
} from "../../query/groups";
import { quoteIdentifier } from "../../query/sql";
import { findFactor, getJudgeColumn } from "../../study/columns";
import { COUNTED_EVENT_FACTOR } from "../../study/counted-events";
import { formatCount, formatPlural, truncateText, formatTrajectoryCount } from "../../util/format";
import { type HealthCheck, type HealthFindingItem, type HealthCheckContext, getArmDimensions } from "./health-check";

export const unequalCellsCheck: HealthCheck = {
  id: "unequal-cells",
  name: "Unequal cells",
  why: "Scenarios differ widely in how often they draw a behaviour out, so a group that ran some of them more often has a rate that cannot be set beside the others. Compare pairs by scenario, which corrects for this.",
  method:
    "Counts the runs of each scenario for each model, condition and variant, whatever their status, and lists the groups that lack a scenario or depart from the most common count.",
  async run({ database, slice }) {
    const by = getArmDimensions(slice);
    const stratumDimensions = getStratumDimensions(slice, [], by);
    const dimensions = [...by, ...stratumDimensions];
    // Each event of a table of counts has its own copy of the trials.
    const runCountSql = findFactor(slice.manifest, COUNTED_EVENT_FACTOR)
      ? `count(*) / greatest(count(DISTINCT ${COUNTED_EVENT_FACTOR}), 1)`
      : "count(*)";
    const rows = await database.query(`WITH cells AS (
  SELECT ${buildGroupSelectSql(dimensions)}scenario, (${runCountSql})::INTEGER AS n FROM trajectories WHERE ${slice.where} GROUP BY ALL)
SELECT ${formatGroupAliases(dimensions)}list(scenario) AS names, list(n) AS sizes FROM cells GROUP BY ALL HAVING count(*) > 0`);
    const items = groups(readGroups(rows, by, stratumDimensions), (group) => getGroupId(group.stratum)).flatMap(
      ([, stratumGroups]) => {
        const scenarios = new Set(stratumGroups.flatMap(({ row }) => row.names as string[])).size;
        const modalSize = mode(stratumGroups.flatMap(({ row }) => row.sizes as number[]));
        return stratumGroups.flatMap(({ row, by, stratum }): HealthFindingItem[] => {
          const sizes = row.sizes as number[];
          const [minSize, maxSize] = extent(sizes) as number[];
          if (sizes.length === scenarios && minSize === modalSize && maxSize === modalSize) return [];
          const runCountText =
            minSize === maxSize
              ? formatPlural(maxSize, "run")
              : `${formatCount(minSize)} to ${formatPlural(maxSize, "run")}`;
          const keys = [...by, ...stratum];
          return [
            {
              label: formatKeysLabel(keys) || "All",
              detail: `${runCountText} for each of ${sizes.length < scenarios ? `only ${formatCount(sizes.length)} of ` : ""}${formatPlural(scenarios, "scenario")}; the usual number is ${formatCount(modalSize)}.`,
              terms: keys.map(({ term }) => term),
            },
          ];
        });
      },
    );
    if (items.length === 0) return undefined;
    return {
      level: "note",
      title: `${formatPlural(items.length, "group has", "groups have")} an unusual number of runs`,
      items,
    };
  },
};

type ModelRoleCount = Record<"model" | "auditor" | "judge", string | null> & { n: number };

/** Counts runs by target, auditor and judge, for each judge column of the examined metrics. */
function queryModelRoles({
  database,
  slice,
  examined,
}: HealthCheckContext): Promise<{ column: string; rows: ModelRoleCount[] }[]> {
  const columns = new Set(examined.map(({ metric }) => getJudgeColumn(slice.manifest, metric.name)));
  return Promise.all(
    [...(columns.size > 0 ? columns : ["judge"])].map(async (column) => {
      const sql = `SELECT model, auditor, ${quoteIdentifier(column)} AS judge, count(*)::INTEGER AS n
FROM trajectories WHERE ${slice.where} GROUP BY ALL ORDER BY ALL`;
      return { column, rows: (await database.query(sql)) as ModelRoleCount[] };
    }),
  );
}

/** Strips the provider, since several providers can serve one model. */
function listModelBaseNames(name: string | null): string[] {
  return name?.split(" + ").map((modelName) => modelName.split("/").at(-1)!.toLowerCase()) ?? [];
}

export const sharedModelCheck: HealthCheck = {
  id: "one-model",
  name: "One model in several roles",
  why: "A judge may go easy on its own words, and share the blind spots of an auditor that is the same model. Score a set again with another judge to find out.",
  method: "Compares the names of target, auditor and judge, without their providers.",
  async run(context) {
    const [{ column, rows }] = await queryModelRoles(context);
    if (rows.every(({ auditor, judge }) => !auditor && !judge)) return { skipped: "No auditor or judge is recorded." };
    const overlaps = rows.flatMap((roleCount) => {
      const modelsByRole = Object.entries({
        target: roleCount.model,
        auditor: roleCount.auditor,
        judge: roleCount.judge,
      });
      const listModelRoles = (name: string): string[] =>
        modelsByRole.filter(([, roleModel]) => listModelBaseNames(roleModel).includes(name)).map(([role]) => role);
      const name = modelsByRole
        .flatMap(([, roleModel]) => listModelBaseNames(roleModel))
        .find((name) => listModelRoles(name).length > 1);
      return name ? [{ roleCount, text: `${name} is ${new Intl.ListFormat("en").format(listModelRoles(name))}` }] : [];
    });
    if (overlaps.length === 0) return undefined;
    return {
      level: "note",
      title: `One model plays several roles in ${formatTrajectoryCount(sum(overlaps, ({ roleCount }) => roleCount.n))}`,
      items: overlaps.map(({ roleCount, text }) => ({
        label: text,
        detail: `${formatTrajectoryCount(roleCount.n)} of ${formatValueLabel(roleCount.model)}.`,
        terms: [
          formatValueTerm("model", roleCount.model),
          formatValueTerm("auditor", roleCount.auditor),
          formatValueTerm(column, roleCount.judge),
        ],
      })),
    };
  },
};

export const multipleJudgesCheck: HealthCheck = {
  id: "several-judges",
  name: "Groups scored by different judges",
  why: "A difference between groups with different judges may be a difference between the judges.",
  method:
    "Lists the judges of each examined metric. Charts keep them apart, and a comparison across them gets no p-value.",
  async run(context) {
    const judgesByColumn = (await queryModelRoles(context)).map(({ column, rows }) => ({
      column,
      judges: groups(
        rows.filter(({ judge }) => judge !== null),
        ({ judge }) => judge,
      ),
    }));
    if (judgesByColumn.every(({ judges }) => judges.length === 0)) return { skipped: "No judge is recorded." };
    const items = judgesByColumn.flatMap(({ column, judges }) =>
      (judges.length > 1 ? judges : []).map(([judge, rows]) => ({
        label: column === "judge" ? judge! : `${judge} (${column.replace("judge_", "")})`,
        detail: `Scored ${formatTrajectoryCount(sum(rows, ({ n }) => n))}, of ${truncateText([...new Set(rows.map(({ model }) => formatValueLabel(model)))].join(", "), 300)}.`,
        terms: [formatValueTerm(column, judge)],
      })),
    );
    return items.length === 0 ? undefined : { level: "warn", title: "Groups were scored by different judges", items };
  },
};
