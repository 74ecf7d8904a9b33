// What a reader must know about the overview's numbers, as one list that is ranked by effect on them.
import { sort, sum } from "d3-array";
import { isHiddenFile, isNonDataFile } from "../../util/ignored-files";
import type { JudgeCount } from "../../query/facets";
import { formatValueTerm } from "../../query/filter/edit";
import { EXCLUSION_REASON_LABELS } from "../../query/format-estimates";
import type { Slice } from "../../query/slice";
import { EXCLUDED_STATUSES, type Status } from "../../study/columns";
import type { ImportDiagnostic, Manifest } from "../../study/manifest";
import type { Qualification } from "../../study/qualification-kinds";
import { describeQualification } from "../../study/qualification-text";
import { getStudyQualifications, isBatchNotice, isSubsetCaveat } from "../../study/qualifications";
import { formatCount, formatPlural, formatTrajectoryCount, truncateText } from "../../util/format";

const MAX_LISTED_ITEMS = 4;
const MAX_FILTER_LENGTH = 60;
const LEVELS = ["critical", "warn", "note"] as const;

export interface NoticeLink {
  text: string;
  view: string;
  /** Added to the filter. */
  terms?: string[];
}

export interface StudyNotice {
  /** `critical`: it changes what every figure means. `warn`: it can change a figure. `note`: it cannot. */
  level: (typeof LEVELS)[number];
  title: string;
  details: string[];
  links: NoticeLink[];
  /** The number of runs that it concerns, which bounds its effect on a rate. Infinity if that is not known. */
  affectedRunCount: number;
}

export function rankNotices(notices: StudyNotice[]): StudyNotice[] {
  return sort(
    notices,
    ({ level }) => LEVELS.indexOf(level),
    ({ affectedRunCount }) => -affectedRunCount,
  );
}

/**
 * Splits ranked `notices` for a line of about `maxLength` characters. It has every critical notice whatever its
 * length, then the leading warnings that fit. Notes are named only if there is nothing else.
 */
export function summarizeNotices(notices: StudyNotice[], maxLength: number): { titles: string[]; remainder: string } {
  let length = 0;
  const firstHiddenIndex = notices.findIndex(({ level, title }, index) => {
    length += title.length;
    const isOutranked = level === "note" && notices[0].level !== "note";
    return index > 0 && level !== "critical" && (isOutranked || length > maxLength);
  });
  const hidden = firstHiddenIndex < 0 ? [] : notices.slice(firstHiddenIndex);
  const noteCount = hidden.filter(({ level }) => level === "note").length;
  const warningCount = hidden.length - noteCount;
  const counts = [
    warningCount > 0 && formatPlural(warningCount, "more warning"),
    noteCount > 0 && formatPlural(noteCount, notices[0].level === "note" ? "more note" : "note"),
  ];
  return {
    titles: notices.slice(0, notices.length - hidden.length).map(({ title }) => title),
    remainder: counts.filter(Boolean).join(", "),
  };
}

function formatQualificationTitle(qualification: Qualification): string {
  switch (qualification.kind) {
    case "subset": {
      const { trajectories, parent, filter } = qualification;
      const selection = filter && `, selected by ${truncateText(filter, MAX_FILTER_LENGTH)}`;
      return `Subset: ${formatCount(trajectories)} of ${formatTrajectoryCount(parent.trajectories)}${selection}`;
    }
    case "incomplete_batch":
      return `Incomplete batch: ${formatCount(qualification.done)} of ${formatPlural(qualification.total, "run")}`;
    case "unsearched":
      return `${formatTrajectoryCount(qualification.trajectories)} not searched`;
    case "simulated":
      return "Simulated data";
  }
}

/** Whether `diagnostic` names only files such as a README or a licence, as older imports could record. */
function isTrivialDiagnostic({ level, text }: ImportDiagnostic): boolean {
  const [, count, fileList] = /^(\d+) files? not recognised: (.*)/s.exec(text) ?? [];
  if (level !== "skipped" || !fileList) return false;
  const paths = [...fileList.matchAll(/(?:^|\), )([^(),]+) \(/g)].map(([, path]) => path);
  return paths.length === Number(count) && paths.every((path) => isNonDataFile(path) || isHiddenFile(path));
}

function truncateList(lines: string[]): string[] {
  const omittedCount = lines.length - MAX_LISTED_ITEMS;
  return omittedCount > 1 ? [...lines.slice(0, MAX_LISTED_ITEMS), `And ${formatCount(omittedCount)} more.`] : lines;
}

/** The notices that need no query. */
export function listManifestNotices(manifest: Manifest): StudyNotice[] {
  const { provenance, setup, trajectories } = manifest;
  const notices: StudyNotice[] = [];
  const addNotice = (level: StudyNotice["level"], title: string, details: string[], links: NoticeLink[] = []): void => {
    if (details.length > 0) notices.push({ level, title, details, links, affectedRunCount: Infinity });
  };
  const describeDiagnostics = (level: ImportDiagnostic["level"]): string[] =>
    provenance.notices
      .filter((notice) => notice.level === level && !isBatchNotice(notice.text) && !isTrivialDiagnostic(notice))
      .map(({ file, text }) => [file, text].filter(Boolean).join(": "));
  const importLinks = [{ text: "All import notices", view: "setup" }];

  // The header has a tag for simulated data.
  for (const qualification of getStudyQualifications(manifest).filter(({ kind }) => kind !== "simulated"))
    addNotice("critical", formatQualificationTitle(qualification), [describeQualification(qualification)]);
  const errors = describeDiagnostics("damaged");
  const errorTitle = `Runs may be missing: ${formatPlural(errors.length, "import error")}`;
  addNotice("critical", errorTitle, truncateList(errors), importLinks);

  const tables = (provenance.tables ?? []).filter(({ use }) => use === "offered").map(({ path }) => path);
  addNotice(
    trajectories === 0 ? "critical" : "note",
    `${formatPlural(tables.length, "table")} not used`,
    truncateList(tables),
    [{ text: `${trajectories === 0 ? "Map the columns" : "Join or map"} in the set-up`, view: "setup" }],
  );
  addNotice("note", "Some files were not imported", truncateList(describeDiagnostics("skipped")), importLinks);
  if (provenance.excerpt) {
    addNotice(
      "note",
      `This file has only ${formatPlural(provenance.excerpt.transcripts, "transcript")}`,
      [
        "It has every score, but only the transcripts that its report cites. Searches and checks of transcripts cover only those.",
      ],
      [{ text: "The report", view: "report" }],
    );
  }
  const caveats = (setup.caveats ?? []).filter((caveat) => !isSubsetCaveat(caveat));
  addNotice("note", `The study has ${formatPlural(caveats.length, "caveat")}`, caveats);
  return notices;
}

export function listStatusNotices({ allStatuses }: Slice, statusCounts: Map<Status, number>): StudyNotice[] {
  const failures = [...statusCounts].filter(([status]) => EXCLUDED_STATUSES.includes(status)).sort();
  const failedCount = sum(failures, ([, count]) => count);
  if (failedCount === 0) return [];
  const share = `${formatCount(failedCount)} of ${formatPlural(sum(statusCounts.values()), "run")}`;
  return [
    {
      level: allStatuses ? "critical" : "warn",
      title: allStatuses ? `${formatPlural(failedCount, "failed run")} included` : `${share} excluded`,
      details: [
        `${allStatuses ? "Their stored scores count in every rate" : "They failed, so no rate counts them"}. A score on a failed run says little of the model.`,
      ],
      links: failures.map(([status, count]) => ({
        text: `${formatTrajectoryCount(count)} (${EXCLUSION_REASON_LABELS[status]})`,
        view: "trajectories",
        terms: [`status:${status}`],
      })),
      affectedRunCount: failedCount,
    },
  ];
}

/** `judgeCounts` is in descending order of runs. */
export function listJudgeNotices({ stratifyBy }: Slice, judgeCounts: JudgeCount[]): StudyNotice[] {
  if (judgeCounts.length < 2) return [];
  const isPooled = !stratifyBy.includes("judge");
  return [
    {
      level: isPooled ? "critical" : "warn",
      title: `${formatPlural(judgeCounts.length, "judge")}, ${isPooled ? "pooled" : "shown separately"}`,
      details: ["A difference between groups with different judges may be a difference between the judges."],
      links: judgeCounts.slice(0, MAX_LISTED_ITEMS).map(({ judge, n, logs, firstLog }) => ({
        text: `${judge} scored ${formatCount(n)}${logs === 0 ? "" : `, in ${logs === 1 ? firstLog : formatPlural(logs, "log")}`}`,
        view: "trajectories",
        terms: [formatValueTerm("judge", judge)],
      })),
      affectedRunCount: sum(judgeCounts.slice(1), ({ n }) => n),
    },
  ];
}
