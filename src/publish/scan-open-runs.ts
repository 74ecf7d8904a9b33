// One pass over the runs that would be published, which decodes each string once for all the searches that need it.
import { type RawTranscript, parseTranscript, scanShards } from "../search/scan";
import { locateTranscripts } from "../search/transcript-locations";
import type { Study } from "../study/study";
import { CredentialScanner, listTranscriptValues } from "./credential-scan";
import { listDecodedTexts } from "./decode-text";
import { visitStrings } from "./json-strings";
import { MIN_MATCHED_LENGTH, tokenizeDecoded } from "./phrase-index";
import { type PublicationRun, type ScenarioSeed, getRunCells } from "./read-runs";
import type { RunClosure } from "./run-closure";
import { ScannedCells } from "./scanned-cells";
import type { SeedIndex, SeedOverlap } from "./seed-index";
import type { MetadataPhrase, WithheldMetadata } from "./withheld-metadata";

const JSON_PARTS = ["messages", "tools", "auditor", "judgments", "metadata"] as const;
const TRANSCRIPT_PARTS = ["seed", ...JSON_PARTS] as const;
const MIN_REPORTED_PASSAGE = 12;

/** A passage that is too small a part of a withheld seed to withhold the open scenario that has it too. */
export interface SharedPassage {
  label: string;
  sourceLabel: string;
  wordCount: number;
}

/** Its results describe the publication only if it has added no run to `closure`. */
export class OpenRunScan {
  readonly scannedCells = new ScannedCells();
  /** By the label of the open scenario. */
  readonly sharedPassages = new Map<string, SharedPassage>();

  constructor(
    private readonly closure: RunClosure,
    private readonly seedIndex: SeedIndex,
    private readonly metadata: WithheldMetadata,
  ) {}

  /**
   * Withholds each open run of `study` that quotes a withheld seed, and records in `metadata` what the others make
   * public. Returns the credential scan of their transcripts and summaries. `runs` has every row of `study`.
   */
  async scanStudy(
    study: Study,
    runs: PublicationRun[],
    onProgress: (rowIndex: number) => void,
  ): Promise<CredentialScanner> {
    const scanner = new CredentialScanner();
    const openRows = runs.filter((run) => !this.closure.runs.has(run)).map(({ rowIndex }) => rowIndex);
    if (openRows.length === 0) return scanner;
    const { shards, withoutTranscript } = await locateTranscripts(runs[0].reader, openRows);
    for (const trajectory of withoutTranscript) await this.scanRun(runs[trajectory.row], trajectory, scanner);
    for await (const shard of scanShards(study, shards, TRANSCRIPT_PARTS)) {
      for (const trajectory of shard) await this.scanRun(runs[trajectory.row], trajectory, scanner);
      onProgress(shard[0].row);
    }
    return scanner;
  }

  private async scanRun(
    run: PublicationRun,
    raw: RawTranscript<(typeof TRANSCRIPT_PARTS)[number]>,
    scanner: CredentialScanner,
  ): Promise<void> {
    if (this.closure.runs.has(run)) return;
    const { stored } = raw;
    const { transcript, problem } = stored
      ? parseTranscript(raw, stored, TRANSCRIPT_PARTS)
      : { ...raw, transcript: undefined };
    if (problem) throw new Error(problem);
    const cells = getRunCells(run);
    this.metadata.markPublic([cells, transcript?.metadata, transcript?.seed]);

    let source: ScenarioSeed | undefined;
    const phrases = new Set<MetadataPhrase>();
    const onOverlap = (overlap: SeedOverlap): void => this.recordOverlap(run.label, overlap);
    const scanValue = (value: unknown, location?: string): void => {
      const scanCredentials = location === undefined ? undefined : scanner.createTextVisitor(location);
      visitStrings(value, (text, key) => {
        if (source || text.length < MIN_MATCHED_LENGTH) return;
        const decodedTexts = listDecodedTexts(text);
        scanCredentials?.(text, key, decodedTexts);
        for (const decoded of decodedTexts) {
          const tokenized = tokenizeDecoded(decoded);
          source ??= this.seedIndex.findQuotedSeed(tokenized, onOverlap);
          for (const phrase of this.metadata.countOccurrences(tokenized, run.label)) phrases.add(phrase);
        }
      });
    };
    // The table is scanned for credentials after it has been redacted.
    scanValue(cells);
    if (transcript) {
      const summary = await run.reader.readSummary(run.rowIndex);
      for (const [location, value] of listTranscriptValues(run.id, transcript, summary)) scanValue(value, location);
    }
    if (source) return this.closure.addRelated([run], "quotes_seed", source);
    const privatePhrases = [...phrases].filter(({ isPublic }) => !isPublic);
    if (stored) for (const part of JSON_PARTS) this.scannedCells.add(stored[part], privatePhrases);
  }

  private recordOverlap(label: string, { seed, longestPassage: wordCount }: SeedOverlap): void {
    const longestWordCount = this.sharedPassages.get(label)?.wordCount ?? MIN_REPORTED_PASSAGE - 1;
    if (wordCount > longestWordCount) this.sharedPassages.set(label, { label, sourceLabel: seed.label, wordCount });
  }
}
