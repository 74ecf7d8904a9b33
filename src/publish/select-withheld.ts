// Extends the runs that a filter matches to every run whose publication would reveal their seeds.
import type { ProgressCallback } from "../study/copy";
import type { Study } from "../study/study";
import type { CredentialScanner } from "./credential-scan";
import {
  type PublicationRun,
  type ScenarioSeed,
  getRunCells,
  readPublicationRuns,
  readTranscriptParts,
} from "./read-runs";
import { type WithheldAddition, RunClosure } from "./run-closure";
import { OpenRunScan, type SharedPassage } from "./scan-open-runs";
import type { ScannedCells } from "./scanned-cells";
import { SeedIndex } from "./seed-index";
import { WithheldMetadata } from "./withheld-metadata";

export interface WithheldSelection {
  runs: Set<PublicationRun>;
  additions: WithheldAddition[];
  sharedPassages: SharedPassage[];
  seedIndex: SeedIndex;
  metadata: WithheldMetadata;
  scannedCells: ScannedCells;
  /** For each study, the credential scan of the transcripts and summaries that stay open. */
  transcriptScans: CredentialScanner[];
}

/** `matchedRows` has the row indexes that the filters match in each of `studies`. */
export async function selectWithheldRuns(
  studies: Study[],
  matchedRows: (readonly number[])[],
  progress?: ProgressCallback,
): Promise<WithheldSelection> {
  const seedsByKey = new Map<string, ScenarioSeed>();
  const runsByStudy: PublicationRun[][] = [];
  for (const [studyIndex, study] of studies.entries())
    runsByStudy.push(await readPublicationRuns(study, studyIndex, seedsByKey));
  const [allRuns, allSeeds] = [runsByStudy.flat(), [...seedsByKey.values()]];
  const closure = new RunClosure(allRuns);
  closure.add(matchedRows.flatMap((rows, studyIndex) => rows.map((rowIndex) => runsByStudy[studyIndex][rowIndex])));
  for (const run of allRuns) if (run.wasWithheld) closure.runs.add(run);

  const metadata = new WithheldMetadata();
  const indexedRuns = new Set<PublicationRun>();
  // Each added run has a seed of its own, so the search repeats until it adds none.
  while (true) {
    const withheldCount = closure.runs.size;
    const seedIndex = new SeedIndex([...closure.seeds], allSeeds);
    for (const seed of allSeeds) {
      const source = closure.seeds.has(seed) ? undefined : seedIndex.findSimilarSeed(seed);
      if (source) closure.addRelated(closure.runsBySeed.get(seed)!, "similar_seed", source);
    }
    if (closure.runs.size > withheldCount) continue;

    for (const [studyIndex, runs] of runsByStudy.entries()) {
      const newRuns = runs.filter((run) => closure.runs.has(run) && !indexedRuns.has(run));
      const rows = newRuns.map(({ rowIndex }) => rowIndex);
      for await (const { row, transcript } of readTranscriptParts(studies[studyIndex], ["metadata"], rows)) {
        indexedRuns.add(runs[row]);
        metadata.add([getRunCells(runs[row]), transcript?.metadata], runs[row].label);
      }
    }
    metadata.resetPublicPhrases();
    const scan = new OpenRunScan(closure, seedIndex, metadata);
    const transcriptScans: CredentialScanner[] = [];
    for (const [studyIndex, runs] of runsByStudy.entries()) {
      const onProgress = (rowIndex: number): void => progress?.((studyIndex + rowIndex / runs.length) / studies.length);
      transcriptScans.push(await scan.scanStudy(studies[studyIndex], runs, onProgress));
    }
    if (closure.runs.size > withheldCount) continue;
    const { runs, additions } = closure;
    const sharedPassages = [...scan.sharedPassages.values()];
    return { runs, additions, sharedPassages, seedIndex, metadata, scannedCells: scan.scannedCells, transcriptScans };
  }
}
