// The column that identifies the text of a run's scenario.

export const SCENARIO_VERSION_COLUMN = "scenario_version";

/** `formatVersion` is that of the scenario file, and `hash` is the SHA-256 of its definition. */
export function formatScenarioRevision(formatVersion: number, hash: string): string {
  return `v${formatVersion}-${hash.slice(0, 6)}`;
}

/** A run that records no revision used plain text. That may equal a format 1 scenario, but never a later one. */
export function areRevisionsDifferent(a: string | null, b: string | null): boolean {
  return a === null || b === null ? !(a ?? b ?? "v1-").startsWith("v1-") : a !== b;
}
