// Finds the author's credentials and home directories in a study, before it is shared.
import { range } from "d3-array";
import { createBulkReader } from "../study/bulk-reader";
import type { ProgressCallback } from "../study/copy";
import { type CredentialMatch, matchCredentialPatterns } from "../study/credential-patterns";
import { computeShortId } from "../util/hash";
import type { Study } from "../study/study";
import type { Transcript } from "../study/transcript";
import { formatPlural } from "../util/format";
import { listDecodedTexts } from "./decode-text";
import { findHomeDirectories } from "./home-directories";
import { visitStrings } from "./json-strings";
import { findSecretAssignments, findSecretProperty } from "./secret-assignments";

/** Shorter text holds neither a credential nor a home directory. */
const MIN_TEXT_LENGTH = 7;
const MAX_LISTED_LOCATIONS = 3;
const MAX_LISTED_CREDENTIALS = 5;

export interface SensitiveValueFinding extends CredentialMatch {
  /** The first few. */
  locations: string[];
  locationCount: number;
}

export interface CredentialScanResult {
  credentials: SensitiveValueFinding[];
  homeDirectories: SensitiveValueFinding[];
}

export interface CredentialScanOptions {
  /** Scans only these rows, and not the manifest. */
  rowIndexes?: readonly number[];
  /** An earlier scan of all the transcripts and summaries, which are then not read again. */
  transcriptScan?: CredentialScanner;
  progress?: ProgressCallback;
}

/** `decodedTexts` is `listDecodedTexts(text)`, from a caller that needs it too. */
type TextVisitor = (text: string, key?: string, decodedTexts?: string[]) => void;
type LocatedValue = [location: string, value: unknown];
type Findings = Map<string, SensitiveValueFinding>;

export class CredentialScanner {
  private readonly credentials: Findings = new Map();
  private readonly homeDirectories: Findings = new Map();

  scanValue(value: unknown, location: string): void {
    visitStrings(value, this.createTextVisitor(location));
  }

  /** Returns a function that scans the strings at `location`, where each value counts once. */
  createTextVisitor(location: string): TextVisitor {
    const recordedValues = new Set<string>();
    const recordMatch = (findings: Findings, match: CredentialMatch): void => {
      if (recordedValues.has(match.value)) return;
      recordedValues.add(match.value);
      addFinding(findings, { ...match, locations: [location], locationCount: 1 });
    };
    return (text, key, decodedTexts) => {
      if (text.length < MIN_TEXT_LENGTH) return;
      decodedTexts ??= listDecodedTexts(text);
      for (const credential of findCredentials(text, key, decodedTexts)) recordMatch(this.credentials, credential);
      for (const variant of decodedTexts[0] === text ? [text] : [text, decodedTexts[0]]) {
        for (const value of findHomeDirectories(variant))
          recordMatch(this.homeDirectories, { kind: "a home directory", value });
      }
    };
  }

  addFindings(other: CredentialScanner): void {
    for (const finding of other.credentials.values()) addFinding(this.credentials, finding);
    for (const finding of other.homeDirectories.values()) addFinding(this.homeDirectories, finding);
  }

  getResult(): CredentialScanResult {
    return { credentials: [...this.credentials.values()], homeDirectories: [...this.homeDirectories.values()] };
  }
}

function addFinding(findings: Findings, finding: SensitiveValueFinding): void {
  const previous = findings.get(finding.value);
  findings.set(finding.value, {
    ...(previous ?? finding),
    locations: [...(previous?.locations ?? []), ...finding.locations].slice(0, MAX_LISTED_LOCATIONS),
    locationCount: (previous?.locationCount ?? 0) + finding.locationCount,
  });
}

/** Scans every string and object key of the manifest, the table, the summaries and the transcripts. */
export async function scanStudy(
  study: Study,
  { rowIndexes, transcriptScan, progress }: CredentialScanOptions = {},
): Promise<CredentialScanResult> {
  const scanner = new CredentialScanner();
  if (!rowIndexes) {
    const factorNames = study.manifest.factors.map(({ name }) => name);
    // The factors' values are scanned in the table.
    scanner.scanValue({ ...study.manifest, factors: factorNames }, "the study's description");
  }
  const reader = await createBulkReader(study);
  const rows = rowIndexes ?? range(study.manifest.trajectories);
  for (const [name, values] of await reader.readTable()) {
    scanner.scanValue({ [name]: [...new Set(rows.map((rowIndex) => values[rowIndex]))] }, `the column ${name}`);
  }
  if (transcriptScan) {
    scanner.addFindings(transcriptScan);
    return scanner.getResult();
  }
  const ids = (await reader.readColumn("id")) as string[];
  for (const [scannedCount, rowIndex] of rows.entries()) {
    if (await reader.getMissingTranscriptReason(rowIndex)) continue;
    const [transcript, summary] = [await reader.readTranscript(rowIndex), await reader.readSummary(rowIndex)];
    for (const [location, value] of listTranscriptValues(ids[rowIndex], transcript, summary))
      scanner.scanValue(value, location);
    progress?.(scannedCount / rows.length);
  }
  return scanner.getResult();
}

/** All the text of the trajectory `id`, apart from its row of the table. */
export function listTranscriptValues(id: string, { messages, ...fields }: Transcript, summary: string): LocatedValue[] {
  return [
    ...messages.map((message, index): LocatedValue => [`trajectory ${id}, message ${index + 1}`, message]),
    ...Object.entries({ ...fields, summary }).map(([name, value]): LocatedValue => [
      `trajectory ${id}, ${name}`,
      value,
    ]),
  ];
}

/** `key` is the property or column that holds `text`. */
export function findCredentials(text: string, key?: string, decodedTexts = listDecodedTexts(text)): CredentialMatch[] {
  const credentials: CredentialMatch[] = [];
  // Each match is removed, so that a later rule does not report the same secret with other bounds.
  const extract = (source: string, find: (text: string) => CredentialMatch[]): string => {
    const matches = find(source);
    for (const match of matches) credentials.push(match);
    return removeValues(source, matches);
  };
  const remainder = extract(text, matchCredentialPatterns);
  for (const decoded of remainder === text ? decodedTexts : listDecodedTexts(remainder)) {
    const withoutPatternMatches = decoded === remainder ? decoded : extract(decoded, matchCredentialPatterns);
    for (const match of findSecretAssignments(withoutPatternMatches)) credentials.push(match);
  }
  return credentials.length === 0 && key !== undefined ? findSecretProperty(key, text) : credentials;
}

/** `matches` are in order of position. */
function removeValues(text: string, matches: CredentialMatch[]): string {
  let [remainder, offset] = ["", 0];
  for (const { value } of matches) {
    const start = text.indexOf(value, offset);
    remainder += `${text.slice(offset, start)}<> `;
    offset = start + value.length;
  }
  return remainder + text.slice(offset);
}

/** Identifies exactly these credentials, so that accepting them does not accept one that appears later. */
export function computeAcceptanceCode(credentials: CredentialMatch[]): string {
  return computeShortId([...new Set(credentials.map(({ value }) => value))].sort()).slice(0, 8);
}

/** Shows at most a quarter of the value, since the message can end up in a public build log. */
export function describeCredential(finding: SensitiveValueFinding): string {
  const prefix = finding.value.slice(0, Math.min(7, Math.floor(finding.value.length / 4)));
  return `${finding.kind} (${prefix}…) in ${formatLocations(finding)}`;
}

export function formatLocations({ locations, locationCount }: SensitiveValueFinding): string {
  const unlistedCount = locationCount - locations.length;
  return locations.join("; ") + (unlistedCount > 0 ? `; and ${unlistedCount} more` : "");
}

/** The lines of a warning about `study`, for output that is not blocked. Empty when it holds no credential. */
export async function listCredentialWarnings(study: Study, options?: CredentialScanOptions): Promise<string[]> {
  return formatWarnings(await scanStudy(study, options));
}

/** As `listCredentialWarnings`, for JSON values by their location. */
export function listValueWarnings(values: LocatedValue[]): string[] {
  return formatWarnings(scanValues(values));
}

export function scanValues(values: LocatedValue[]): CredentialScanResult {
  const scanner = new CredentialScanner();
  for (const [location, value] of values) scanner.scanValue(value, location);
  return scanner.getResult();
}

function formatWarnings({ credentials }: CredentialScanResult): string[] {
  if (credentials.length === 0) return [];
  const unlistedCount = credentials.length - MAX_LISTED_CREDENTIALS;
  return [
    `The text holds ${formatPlural(credentials.length, "value")} shaped like a real credential. Check before you share the file:`,
    ...credentials.slice(0, MAX_LISTED_CREDENTIALS).map(describeCredential),
    ...(unlistedCount > 0 ? [`and ${unlistedCount} more`] : []),
  ];
}
