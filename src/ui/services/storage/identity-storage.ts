import { greatest } from "d3-array";
import * as z from "zod/mini";
import { type StudyContent, fingerprintSchema, scoreVersionMatch } from "../../../study/identity";
import { validateSchema } from "../../../util/validate";
import { openWorkspaceDatabase } from "./workspace-database";

const MAX_FINGERPRINTS = 8;

const identitySchema = z.object({
  id: z.string(),
  hashes: z.array(z.string()),
  libraryIds: z.array(z.string()),
  legacyKeys: z.array(z.string()),
  /** Of the latest versions, oldest first. */
  fingerprints: z.array(fingerprintSchema),
});

type IdentityRecord = z.infer<typeof identitySchema>;

/** What all versions of one study have in common. */
export interface StudyIdentity {
  /** One of `hashes`. Two identities can merge, so match a stored id with `hashes.includes(id)`. */
  id: string;
  /** The key of every known version, including the open one. */
  hashes: string[];
  /** The ids that links have used for it. */
  libraryIds: string[];
  /** The link ids that it was the first to use. It owns the claims that release 0.1 stored under them. */
  legacyKeys: string[];
}

export interface StudyVersion {
  /** The content hash, except for an empty study. */
  key: string;
  libraryId: string;
  /** Keys that are known to be versions of the same study. */
  relatedKeys: string[];
  /** Called only for a version that has not been registered. Undefined if it must not be matched by content. */
  readContent(): Promise<StudyContent | undefined>;
}

async function readIdentities(store: { getAll(): Promise<unknown[]> }): Promise<IdentityRecord[]> {
  return validateSchema(z.array(identitySchema), await store.getAll(), "The stored study identities");
}

/** Registers `version`, and merges every identity that it belongs to. */
export async function resolveIdentity(version: StudyVersion): Promise<StudyIdentity> {
  const keys = [...version.relatedKeys, version.key];
  const existingRecords = await readIdentities((await openWorkspaceDatabase()).transaction("identities").store);
  const existingRecord = existingRecords.find(({ hashes }) => hashes.includes(version.key));
  if (
    existingRecord?.libraryIds.includes(version.libraryId) &&
    keys.every((key) => existingRecord.hashes.includes(key))
  )
    return existingRecord;
  const content = await version.readContent();

  // Read again in the transaction that writes, since another tab may have registered a version meanwhile.
  const { store, done } = (await openWorkspaceDatabase()).transaction("identities", "readwrite");
  const mergeIdentities = async (): Promise<IdentityRecord> => {
    const records = await readIdentities(store);
    const linkedRecords = records.filter(({ hashes }) => keys.some((key) => hashes.includes(key)));
    const matches = linkedRecords.length > 0 || !content ? linkedRecords : findBestMatch(records, content);
    const fingerprints = [...matches.flatMap((match) => match.fingerprints), ...(content ? [content.fingerprint] : [])];
    const distinctFingerprints = new Map(fingerprints.map((item) => [JSON.stringify(item), item])).values();
    const isFirstUse = !records.some(({ libraryIds }) => libraryIds.includes(version.libraryId));
    const merged: IdentityRecord = {
      id: matches[0]?.id ?? keys[0],
      hashes: [...new Set([...matches.flatMap((match) => match.hashes), ...keys])],
      libraryIds: [...new Set([...matches.flatMap((match) => match.libraryIds), version.libraryId])],
      legacyKeys: [...matches.flatMap((match) => match.legacyKeys), ...(isFirstUse ? [version.libraryId] : [])],
      fingerprints: [...distinctFingerprints].slice(-MAX_FINGERPRINTS),
    };
    await Promise.all(matches.map(({ id }) => store.delete(id)));
    await store.put(z.parse(identitySchema, merged), merged.id);
    return merged;
  };
  return (await Promise.all([mergeIdentities(), done]))[0];
}

/** Other studies that have been opened under `libraryId`. */
export async function findIdentitiesByLibraryId(identity: StudyIdentity, libraryId: string): Promise<StudyIdentity[]> {
  const records = await readIdentities((await openWorkspaceDatabase()).transaction("identities").store);
  return records.filter(({ id, libraryIds }) => !identity.hashes.includes(id) && libraryIds.includes(libraryId));
}

function findBestMatch(records: IdentityRecord[], content: StudyContent): IdentityRecord[] {
  const scoreRecord = ({ fingerprints }: IdentityRecord): number =>
    Math.max(0, ...fingerprints.map((fingerprint) => scoreVersionMatch(fingerprint, content)));
  const bestMatch = greatest(records, scoreRecord);
  return bestMatch && scoreRecord(bestMatch) > 0 ? [bestMatch] : [];
}
