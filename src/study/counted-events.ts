import { max, range, rollup, sum } from "d3-array";
import { formatPlural, formatTrajectoryCount } from "../util/format";
import type { Table } from "./columns";
import type { Factor, Manifest } from "./manifest";

/**
 * A table of counts does not say which trials had two events, so each event gets its own copy of the trials. This
 * factor names the metric that a copy belongs to. The copy is not a missing score of any other metric.
 */
export const COUNTED_EVENT_FACTOR = "counted_event";

/** The factors that the copies of a trial share. One that is defined by a filter or SQL may read an event's score. */
export function listCellFactors(factors: Factor[]): string[] {
  return factors.flatMap(({ name, definition }) =>
    name === "id" || name === COUNTED_EVENT_FACTOR || definition ? [] : name,
  );
}

/** A cell has as many trials as its largest event has rows. `buildTrialCountSql` applies the same rule to a slice. */
export function countTrials(table: Table, factors: Factor[]): number {
  const events = table.get(COUNTED_EVENT_FACTOR)!;
  const varyingFactors = factors.filter(({ distinct }) => distinct > 1);
  const columns = listCellFactors(varyingFactors).map((name) => table.get(name)!);
  const copies = range(events.length).filter((row) => events[row] !== null);
  const cells = rollup(
    copies,
    ({ length }) => length,
    (row) => columns.map((values) => values[row]).join("\0"),
    (row) => events[row],
  );
  return events.length - copies.length + sum(cells.values(), (rowCounts) => max(rowCounts.values()));
}

export function formatStudySize({ trajectories, trials }: Pick<Manifest, "trajectories" | "trials">): string {
  return trials === undefined ? formatTrajectoryCount(trajectories) : formatPlural(trials, "trial");
}
