import type { Status, Value } from "../study/columns";
import type { Metric, ImportDiagnostic } from "../study/manifest";
import type { Qualification } from "../study/qualification-schema";
import type { Transcript } from "../study/transcript";
import type { SerializedTranscript } from "./serialized-transcript";

export interface ImportedScore {
  scorer: string;
  /** Null when the scorer gives one plain value. */
  key: string | null;
  /** As stored. Whether "C" is a grade or a category is decided once the whole column is known. */
  value: Value;
  judge: string | null;
  /** Metric properties that the source declares. */
  hints: Partial<Pick<Metric, "type" | "direction" | "description" | "threshold">>;
}

/** Field origins in order of precedence: in a name conflict, the earlier keeps the unprefixed name. */
export const FIELD_ORIGINS = ["meta", "arg", "run", "config"] as const;

export interface ImportedField {
  origin: (typeof FIELD_ORIGINS)[number];
  key: string;
  value: Value;
}

/**
 * What a record states about which run it is. A reader only reports this; it never compares, drops or renumbers
 * records. See docs/merging.md.
 */
export type IdentityEvidence =
  /** `id` is the hash of an identifier that is meant to be unique everywhere, such as a UUID or a session id. */
  | { scope: "global" }
  /** The record has an identifier, such as "r1" or a task's name, that another run may have too. */
  | { scope: "local"; key: string }
  | { scope: "none" };

/** What every importer yields. */
export interface ImportedTrajectory {
  /**
   * Without a global identifier, a hash of the record's content, excluding its scores and path. The collector derives
   * another id for a different run that has the same one.
   */
  id: string;
  /** Defaults to the scope "global". */
  identity?: IdentityEvidence;
  /** A secondary identifier of the run, for a source that does not preserve its id. */
  alias?: string;
  /** Shared by a failed run and the run that retried it. */
  retryKey: string;
  task: string | null;
  sample: string | null;
  scenario: string | null;
  /** Distinguishes scenarios with equal names and different texts. Empty when the text is unknown. */
  seedHash: string;
  epoch: number | null;
  model: string | null;
  auditor: string | null;
  /** The judge that the run was set up with, even if it never scored. */
  judge: string | null;
  status: Status;
  statusReason: string | null;
  fields: ImportedField[];
  scores: ImportedScore[];
  /** Null when the source gives only scores. */
  transcript: Transcript | null;
  /** Replaces `transcript` in a trajectory that a worker converted. */
  serializedTranscript?: SerializedTranscript;
  kind?: string;
  /** What one of our own exports recorded about the rows that it holds. */
  qualifications?: Qualification[];
}

/** Receives the format and diagnostics of the file that an importer reads. */
export interface LogReporter {
  setFormat(format: string, created: unknown): void;
  addDiagnostic(level: ImportDiagnostic["level"], text: string): void;
}

/** The file is not in a supported format, as opposed to a damaged log. */
export class UnsupportedFormatError extends Error {}

/** Epochs are stored in 32 bits. */
export function isEpoch(value: number): boolean {
  return value === (value | 0);
}
