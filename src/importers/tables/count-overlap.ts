// Keeps a table of counts from implying which trials had several events.
import { sum } from "d3-array";
import { COUNTED_EVENT_FACTOR } from "../../study/counted-events";
import { formatCount, truncateText } from "../../util/format";
import type { AddNote } from "../notes";
import type { TableColumn } from "./table-column";

/** A set of trials with equal factors, which are those of `row`. A null event count leaves them unscored. */
export interface TrialGroup {
  row: number;
  trialCount: number;
  eventCounts: Map<string, number | null>;
}

export interface TrialLayout {
  trialGroups: TrialGroup[];
  /** The events sum to the trial count in every group, so they are mutually exclusive. */
  isPartition: boolean;
  /** The columns to add to the table of trials. Lazy, since the trial count is not yet validated. */
  createEventColumns(): TableColumn[];
}

/** Gives each event its own copy of the trials, unless the counts determine which trials share events. */
export function layOutTrials(trialGroups: TrialGroup[], addNote: AddNote): TrialLayout {
  const eventNames = [...new Set(trialGroups.flatMap(({ eventCounts }) => [...eventCounts.keys()]))];
  const isPartition = trialGroups.every(({ eventCounts, trialCount }) => sum(eventCounts.values()) === trialCount);
  const isOverlapKnown = ({ eventCounts, trialCount }: TrialGroup): boolean =>
    eventCounts.size === eventNames.length &&
    [...eventCounts.values()].filter((eventCount) => eventCount && eventCount < trialCount).length <= 1;
  if (isPartition || trialGroups.every(isOverlapKnown))
    return { trialGroups, isPartition, createEventColumns: () => [] };

  addNote(
    `the table does not say which trials had several of ${truncateText(eventNames.join(", "), 200)}, so each of these ` +
      `${formatCount(eventNames.length)} events has its own copy of the trials, named in ${COUNTED_EVENT_FACTOR}; ` +
      "each rate is exact, and no trajectory has two of their scores",
  );
  const copies = trialGroups.flatMap((trialGroup) =>
    [...trialGroup.eventCounts].map((entry) => ({ ...trialGroup, eventCounts: new Map([entry]) })),
  );
  const createEventColumns = (): TableColumn[] => {
    const cells = copies.flatMap(({ eventCounts, trialCount }) =>
      new Array<string>(trialCount).fill([...eventCounts.keys()][0]),
    );
    const name = COUNTED_EVENT_FACTOR;
    return [{ heading: name, name, role: name, cells, distinct: [...new Set(cells)] }];
  };
  return { trialGroups: copies, isPartition, createEventColumns };
}
