import {
  INTERVAL_NAMES,
  describeBounds,
  describeExclusions,
  formatInterval,
  formatValue,
  formatValueLabel,
} from "../../query/format-estimates";
import { type GroupEstimate, buildEstimateQuery } from "../../query/estimates";
import { createFieldDimension } from "../../query/groups";
import { getUnpooledFactors } from "../../query/pooling";
import { runQualifiedQuery } from "../../query/qualifications";
import { createSlice, requireMeasure } from "../../query/slice";
import { formatCount } from "../../util/format";
import { openDatabase } from "../node/database";
import { serializeRates } from "./output/rates";
import { type OutputOptions, withErrorContext, formatTable, printWarning } from "../node/output";
import { printQualified, warnOfUnpooledFactors } from "./output/qualified-output";
import { loadStudyFromPath } from "../node/studies";

interface RatesCommandOptions extends OutputOptions {
  metric: string;
  threshold?: number;
  mean?: boolean;
  by?: string[];
  where?: string;
  allStatuses?: boolean;
  pool?: string[];
}

export async function runRatesCommand(path: string, options: RatesCommandOptions): Promise<void> {
  const { by = [], pool = [], where, allStatuses } = options;
  const study = await loadStudyFromPath(path);
  const { manifest } = study;
  const slice = createSlice(manifest, { q: where, allStatuses, stratifyBy: getUnpooledFactors(pool) });
  const measure = requireMeasure(manifest, options);
  const dimensions = [...new Set(by)].map((name) => createFieldDimension(manifest, name));
  const database = await withErrorContext(path, () => openDatabase(study));
  const result = await runQualifiedQuery(database, buildEstimateQuery(slice, [measure], dimensions));
  const cells = result.value;

  slice.warnings.forEach(printWarning);
  warnOfUnpooledFactors(cells[0]?.stratum.map(({ name }) => name) ?? []);
  printQualified(options, result.qualifications, serializeRates(result), () =>
    cells.length === 0 ? ["No trajectories match."] : formatRatesTable(cells),
  );
}

function formatRatesTable(cells: GroupEstimate[]): string[] {
  const { by, stratum, measure } = cells[0];
  const isRate = measure.threshold !== null;
  const valueHeaders = isRate
    ? ["k/n", `${measure.metric.name}>=${measure.threshold}`]
    : ["n", `mean ${measure.metric.name}`];
  return formatTable([
    [
      ...[...by, ...stratum].map(({ name }) => name),
      ...valueHeaders,
      INTERVAL_NAMES.these,
      INTERVAL_NAMES.like,
      "excluded",
    ],
    ...cells.map((cell) => [
      ...[...cell.by, ...cell.stratum].map(({ value }) => formatValueLabel(value)),
      isRate ? `${formatCount(cell.k!)}/${formatCount(cell.n)}` : formatCount(cell.n),
      formatValue(cell.estimate, isRate),
      cell.se === 0 ? "no variation" : formatInterval(cell.these, isRate),
      formatInterval(cell.like, isRate) + (cell.like && cell.scenarios < 5 ? " (rough)" : ""),
      [describeExclusions(cell.exclusions), describeBounds(cell)].filter(Boolean).join("; "),
    ]),
  ]);
}
