import { greatest, rollups } from "d3-array";
import type { DBSchema } from "idb";
import * as z from "zod/mini";
import { type Evidence, evidenceSchema } from "../../../analysis/report/report";
import {
  type ReportChange,
  type ReportRecords,
  blockRecordSchema,
  textRevisionSchema,
} from "../../../analysis/report/report-records";
import { validateSchema } from "../../../util/validate";
import { createDatabaseOpener, getPrefixRange } from "./indexed-db";

const STORE_NAMES = ["blocks", "revisions", "evidence"] as const;
const SOURCE_NAME = "The stored report";

type Store = { key: [studyKey: string, id: string]; value: unknown };

interface ReportSchema extends DBSchema {
  blocks: Store;
  revisions: Store;
  evidence: Store;
}

const evidenceRecordSchema = z.object({ id: z.string(), evidence: evidenceSchema });

const openReportDatabase = createDatabaseOpener<ReportSchema>("gramscope-reports", 1, (database) => {
  for (const name of STORE_NAMES) database.createObjectStore(name);
});

/** The records under any of `studyKeys`. Evidence holds images, so it is read only if `knownEvidence` lacks some. */
export async function readReportRecords(
  studyKeys: string[],
  knownEvidence: ReadonlyMap<string, Evidence>,
): Promise<ReportRecords> {
  const transaction = (await openReportDatabase()).transaction(STORE_NAMES);
  const readStore = async <T>(name: (typeof STORE_NAMES)[number], schema: z.ZodMiniType<T>): Promise<T[]> => {
    const values = await Promise.all(studyKeys.map((key) => transaction.objectStore(name).getAll(getPrefixRange(key))));
    return validateSchema(z.array(schema), values.flat(), SOURCE_NAME);
  };
  const blocks = rollups(
    await readStore("blocks", blockRecordSchema),
    (records) => greatest(records, ({ updatedAt }) => updatedAt)!,
    ({ id }) => id,
  ).map(([, record]) => record);
  const lacksEvidence = blocks.some(({ id, type }) => type === "evidence" && !knownEvidence.has(id));
  const evidenceRecords = lacksEvidence ? await readStore("evidence", evidenceRecordSchema) : [];
  return {
    blocks,
    revisions: await readStore("revisions", textRevisionSchema),
    evidence: new Map([...evidenceRecords.map(({ id, evidence }) => [id, evidence] as const), ...knownEvidence]),
  };
}

/** Writes under `studyKey`, in one transaction. Replaced revisions are deleted under all of `studyKeys`. */
export async function writeReportChanges(
  studyKey: string,
  studyKeys: string[],
  changes: ReportChange[],
): Promise<void> {
  const transaction = (await openReportDatabase()).transaction(STORE_NAMES, "readwrite");
  const put = <T extends { id: string }>(
    name: (typeof STORE_NAMES)[number],
    schema: z.ZodMiniType<T>,
    record: T,
  ): Promise<unknown> => transaction.objectStore(name).put(z.parse(schema, record), [studyKey, record.id]);
  const requests = changes.flatMap(({ blocks = [], revisions = [], evidence = [], replacedRevisionIds = [] }) => [
    ...blocks.map((record) => put("blocks", blockRecordSchema, record)),
    ...revisions.map((record) => put("revisions", textRevisionSchema, record)),
    ...[...evidence].map(([id, value]) => put("evidence", evidenceRecordSchema, { id, evidence: value })),
    ...replacedRevisionIds.flatMap((id) =>
      studyKeys.map((key) => transaction.objectStore("revisions").delete([key, id])),
    ),
  ]);
  // Without an explicit commit, a reload right after a keystroke aborts the transaction.
  transaction.commit();
  await Promise.all([...requests, transaction.done]);
}
