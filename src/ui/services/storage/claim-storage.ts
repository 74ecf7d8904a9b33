import { greatest, rollups } from "d3-array";
import * as z from "zod/mini";
import { decodeClaims, encodeClaims } from "../../../analysis/claims/user-claims";
import { computeShortId } from "../../../util/hash";
import type { Claim } from "../../../study/config-schema";
import { validateSchema } from "../../../util/validate";
import type { StudyIdentity } from "./identity-storage";
import { getPrefixRange } from "./indexed-db";
import { openWorkspaceDatabase } from "./workspace-database";
import { openReviewDatabase } from "./review-database";
import { createRandomId } from "../../../util/random-id";

const SOURCE_NAME = "Your list of claims";

export const claimRecordSchema = z.object({
  id: z.string(),
  /** One claim, as `encodeClaims` writes it. */
  json: z.string(),
  /** Milliseconds since the Unix epoch. The record with the latest `updatedAt` is an id's current one. */
  createdAt: z.number(),
  updatedAt: z.number(),
  /** The record stays, so that removal can be undone and an older copy cannot restore the claim. */
  isRemoved: z.boolean(),
  /** It came with a saved HTML file. */
  isImported: z.optional(z.boolean()),
});

export type ClaimRecord = z.infer<typeof claimRecordSchema>;

export function createClaimRecord(claim: Claim): ClaimRecord {
  const [id, now] = [createRandomId(), Date.now()];
  return { id, json: encodeClaims([claim]), createdAt: now, updatedAt: now, isRemoved: false };
}

export function parseClaimRecord({ json }: ClaimRecord): Claim {
  return decodeClaims(json, SOURCE_NAME)[0];
}

export function markRemoved(record: ClaimRecord, isRemoved: boolean): ClaimRecord {
  return { ...record, isRemoved, updatedAt: Math.max(Date.now(), record.updatedAt + 1) };
}

/** The current record of each of the study's claims, removed ones included, oldest first. */
export async function readClaimRecords({ hashes, legacyKeys }: StudyIdentity): Promise<ClaimRecord[]> {
  const legacyRecords = await Promise.all(legacyKeys.map(readLegacyRecords));
  const { store } = (await openWorkspaceDatabase()).transaction("claims");
  const storedValue = await Promise.all(hashes.map((hash) => store.getAll(getPrefixRange(hash))));
  return rollups(
    [...legacyRecords.flat(), ...validateSchema(z.array(claimRecordSchema), storedValue.flat(), SOURCE_NAME)],
    (records) => greatest(records, ({ updatedAt }) => updatedAt)!,
    ({ id }) => id,
  )
    .map(([, record]) => record)
    .sort((a, b) => a.createdAt - b.createdAt);
}

/** Release 0.1 stored one list under each link id. It is only ever read. */
async function readLegacyRecords(libraryId: string): Promise<ClaimRecord[]> {
  const storedValue = await (await openReviewDatabase()).get("claims", libraryId);
  const texts = (storedValue ? decodeClaims(storedValue, SOURCE_NAME) : []).map((claim) => encodeClaims([claim]));
  return texts.map((json, index) => {
    const duplicateCount = texts.slice(0, index).filter((other) => other === json).length;
    return { id: computeShortId(json, duplicateCount), json, createdAt: index, updatedAt: 0, isRemoved: false };
  });
}

export async function writeClaimRecords(studyKey: string, records: ClaimRecord[]): Promise<void> {
  const { store, done } = (await openWorkspaceDatabase()).transaction("claims", "readwrite");
  const writes = records.map((record) => store.put(z.parse(claimRecordSchema, record), [studyKey, record.id]));
  await Promise.all([...writes, done]);
}
