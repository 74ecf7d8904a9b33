/** Throws if a newer Gramscope wrote `source`. A missing or malformed `version` is left to the format's schema. */
export function assertSupportedVersion(source: string, version: unknown, maxVersion: number): void {
  if (Number(version) > maxVersion) {
    throw new Error(
      `${source} has format version ${version} and this Gramscope reads up to ${maxVersion}; update Gramscope`,
    );
  }
}
