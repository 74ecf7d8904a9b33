import { groups } from "d3-array";
import type { ResultQualification } from "./qualification-kinds";
import { formatCount, truncateText, formatTrajectoryCount } from "../util/format";

/** One or two sentences, on one line. */
export function describeQualification(qualification: ResultQualification): string {
  return `${qualification.side ? `Side ${qualification.side}: ` : ""}${describeKind(qualification)}`;
}

function describeKind(qualification: ResultQualification): string {
  const formatFilter = (filter: string): string => truncateText(filter.replace(/\s+/g, " "), 300);
  switch (qualification.kind) {
    case "simulated":
      return "Simulated data.";
    case "definition":
      return `${qualification.name} is derived from the ${formatFilter(qualification.definition)} (missing where undecided).`;
    case "subset": {
      const { filter, manual, parent } = qualification;
      const methods = [manual && "by hand", filter && `by the filter ${formatFilter(filter)}`].filter(Boolean);
      const source = `${formatCount(qualification.trajectories)} of the ${formatTrajectoryCount(parent.trajectories)} in “${parent.title.replace(/\s+/g, " ")}”`;
      return `Subset: ${source}, selected ${methods.join(" and ") || "by a filter that was not recorded"}. Its rates are not that study's.`;
    }
    case "incomplete_batch": {
      const { done, total } = qualification;
      return `Incomplete batch, at ${formatCount(done)} of ${formatCount(total)}: ${formatCount(total - done)} of the ${formatCount(total)} planned runs had not finished. Short runs finish first, so rates may be biased.`;
    }
    case "unsearched": {
      const { trajectories: total, unreadable, filter } = qualification;
      const causes = [
        unreadable > 0 && `${formatCount(unreadable)} unreadable`,
        total > unreadable && `${formatCount(total - unreadable)} withheld or without a transcript`,
      ].filter(Boolean);
      return `Not searched, and so not counted: ${formatTrajectoryCount(total)} that may match ${formatFilter(filter) || "the filter"} (${causes.join(", ")}).`;
    }
  }
}

export function describeQualifications(qualifications: ResultQualification[]): string {
  // Metrics with one definition, such as the categories of a clustering, share a sentence.
  return groups(qualifications, (item, index) =>
    item.kind === "definition" ? `${item.side} ${item.definition}` : index,
  )
    .map(([, [first, ...rest]]) =>
      first.kind === "definition" && rest.length > 0
        ? { ...first, name: `Each of ${rest.length + 1} metrics, such as ${first.name},` }
        : first,
    )
    .map(describeQualification)
    .join(" ");
}
