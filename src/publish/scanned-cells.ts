import { computeSha256 } from "../util/hash";
import type { MetadataPhrase } from "./withheld-metadata";

/** A shorter cell is searched again, so that a study of many short transcripts does not store a digest for each. */
const MIN_CELL_BYTES = 1024;

/** The JSON cells of shards in which a search found no withheld seed, by the SHA-256 of their bytes. */
export class ScannedCells {
  private readonly phrasesByDigest = new Map<string, MetadataPhrase[]>();

  /** `phrases` must include all the withheld metadata that the search found in `cell`. */
  add(cell: Uint8Array, phrases: MetadataPhrase[]): void {
    if (cell.length >= MIN_CELL_BYTES) this.phrasesByDigest.set(computeSha256(cell), phrases);
  }

  /** Whether exactly these bytes were searched, and hold only metadata that is public. */
  isPublishable(cell: Uint8Array): boolean {
    const phrases = cell.length >= MIN_CELL_BYTES ? this.phrasesByDigest.get(computeSha256(cell)) : undefined;
    return phrases?.every(({ isPublic }) => isPublic) ?? false;
  }
}
