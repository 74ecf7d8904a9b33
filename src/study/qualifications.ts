// The qualifications that apply to every result from a study.
import { isSimulatedStudy } from "./columns";
import type { Manifest } from "./manifest";
import type { Qualification, ResultQualification, SubsetQualification } from "./qualification-kinds";
import { serializeQualification } from "./qualification-schema";

// Studies without `provenance.selection` or `provenance.batch` record these facts only in prose.
const SUBSET_CAVEAT = /^This is a selection of ([\d,]+) of the study's ([\d,]+) trajector(?:y|ies)\. Its rates are not/;
const BATCH_NOTICE = /^only ([\d,]+) of the ([\d,]+) planned runs had finished/;

export function getStudyQualifications(manifest: Manifest): Qualification[] {
  const { inherited = [] } = manifest.provenance;
  return deduplicateQualifications([
    ...(isSimulatedStudy(manifest) ? [{ kind: "simulated" } as const] : []),
    ...readSelection(manifest),
    ...readIncompleteBatch(manifest),
    ...inherited,
  ]);
}

/**
 * The value of `provenance.inherited` for a study that is made from `sources`. The new study may also keep a source's
 * `selection` and `batch`, since duplicates are ignored. Simulated data needs no record: it is a column.
 */
export function inheritQualifications(...sources: Manifest[]): Qualification[] | undefined {
  const inherited = sources.flatMap(getStudyQualifications).filter(({ kind }) => kind !== "simulated");
  return inherited.length > 0 ? deduplicateQualifications(inherited) : undefined;
}

/** Defined when the whole study is a subset of one other study. */
export function findSubset(manifest: Manifest): SubsetQualification | undefined {
  return getStudyQualifications(manifest)
    .filter((qualification) => qualification.kind === "subset")
    .find((subset) => subset.trajectories === manifest.trajectories);
}

/** Equal for qualifications with equal content. */
export function getQualificationId(qualification: ResultQualification): string {
  return JSON.stringify(serializeQualification(qualification));
}

export function deduplicateQualifications<Q extends ResultQualification>(qualifications: Q[]): Q[] {
  return [
    ...new Map(qualifications.map((qualification) => [getQualificationId(qualification), qualification])).values(),
  ];
}

export function isSubsetCaveat(caveat: string): boolean {
  return SUBSET_CAVEAT.test(caveat);
}

export function isBatchNotice(text: string): boolean {
  return BATCH_NOTICE.test(text);
}

function readSelection({ provenance: { selection }, setup, title, trajectories }: Manifest): Qualification[] {
  if (selection) return [{ kind: "subset", ...selection }];
  // Each nested selection prepended a caveat, so the last one has the size of the complete study.
  const sizes = (setup.caveats ?? []).map((caveat) => matchCounts(SUBSET_CAVEAT, caveat)).filter((pair) => pair.length);
  // A config with this caveat may since have been applied to the complete study.
  if (sizes.length === 0 || sizes.at(-1)![1] === trajectories) return [];
  const parent = { title, hash: "", trajectories: sizes.at(-1)![1] };
  return [{ kind: "subset", trajectories: sizes[0][0], filter: "", manual: false, parent }];
}

function readIncompleteBatch({ provenance: { batch, notices } }: Manifest): Qualification[] {
  const counts = batch ? [[batch.done, batch.total]] : notices.map(({ text }) => matchCounts(BATCH_NOTICE, text));
  return counts.flatMap(([done, total]) => (done < total ? { kind: "incomplete_batch", done, total } : []));
}

function matchCounts(pattern: RegExp, text: string): number[] {
  return (pattern.exec(text)?.slice(1) ?? []).map((digits) => Number(digits.replaceAll(",", "")));
}
