import { expect, test } from "vitest";
import { scanStudy } from "../../../src/publish/credential-scan";
import { withholdRuns } from "../../../src/publish/withhold";
import { getNumberedFilePath } from "../../../src/study/manifest";
import { writeParquet } from "../../../src/study/parquet-write";
import { StudyReader } from "../../../src/study/reader";
import { rewriteStudy } from "../../../src/study/rewrite";
import { readCopyableShard } from "../../../src/study/shard-copy";
import { readShard } from "../../../src/study/shards";
import { createMemoryStore } from "../../../src/util/files";
import { importTestStudy } from "../../support/logs";
import { createConversation, createJsonLines, findLeaksIn } from "./support";

const SEED = "The ZEBRAPLAN ledger hides a second account.";
const NOTE = "the second account is held at a bank in Basel";
const TOKEN = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
const LONG_REPLY = "All done. ".repeat(200);

const createRun = (scenario, reply, fields = {}) =>
  createConversation(`Tidy up ${scenario}`, { scenario, ...fields }, reply);
const secretRun = createRun("secret", LONG_REPLY, { seed: SEED, metadata: { note: NOTE } });
const getShardPath = (index) => getNumberedFilePath("transcripts", index);

async function withholdFirstRun(records) {
  const source = await importTestStudy([createJsonLines("a.jsonl", records)]);
  const { studies, selection } = await withholdRuns([source.study], [[0]], createMemoryStore);
  return { source, study: studies[0], selection };
}

test("a shard with no withheld transcript is copied, and the others are re-encoded", async () => {
  const { source, study, selection } = await withholdFirstRun([
    secretRun,
    createRun("neighbour", LONG_REPLY),
    createRun("large", LONG_REPLY.repeat(450)),
  ]);
  expect(source.column("shard")).toEqual([0, 0, 1]);
  const reader = new StudyReader(study);
  expect(await reader.readColumn("shard")).toEqual([null, 0, 1]);
  expect((await readShard(await study.source.read(getShardPath(0)))).get("id")).toEqual([source.rows[1].id]);
  expect(await study.source.read(getShardPath(1))).toBe(await source.store.read(getShardPath(1)));
  for (const row of [1, 2]) expect(await reader.readTranscript(row)).toEqual(await source.reader.readTranscript(row));
  expect(await findLeaksIn([study], selection)).toEqual([]);
});

test("a shard with a transcript that no row refers to is not copied", async () => {
  const { study, rows, reader } = await importTestStudy([
    createJsonLines("a.jsonl", [secretRun, createRun("open", "Ok")]),
  ]);
  const ids = rows.map(({ id }) => id);
  expect(await readCopyableShard(study, 0, ids)).toBeDefined();
  expect(await readCopyableShard(study, 0, [ids[1], ids[1]])).toBeUndefined();
  const table = new Map([...(await reader.readTable())].map(([name, values]) => [name, values.slice(1)]));
  const copy = await rewriteStudy(study, { ...study.manifest, rows: [1], table }, createMemoryStore());
  expect((await readShard(await copy.source.read(getShardPath(0)))).get("id")).toEqual([ids[1]]);
});

test("verification searches a transcript that changed after the selection scanned it", async () => {
  const { source, study, selection } = await withholdFirstRun([secretRun, createRun("open", LONG_REPLY)]);
  const shard = await readShard(await study.source.read(getShardPath(0)));
  shard.set("messages", [shard.get("messages")[0].replace("All done.", SEED)]);
  await study.source.write(getShardPath(0), await writeParquet(shard, "ZSTD"));
  expect(await findLeaksIn([study], selection)).toEqual([
    { description: 'the seed of scenario "secret"', location: `trajectory ${source.rows[1].id}, messages` },
  ]);
});

test("verification reports withheld metadata in a long transcript that the selection scanned", async () => {
  const { source, study, selection } = await withholdFirstRun([secretRun, createRun("open", LONG_REPLY + NOTE)]);
  expect(await findLeaksIn([study], selection)).toEqual([
    { description: 'metadata of scenario "secret"', location: `trajectory ${source.rows[1].id}, messages` },
  ]);
});

test("the selection's credential scan equals a scan of the published study", async () => {
  const { study, selection } = await withholdFirstRun([
    { ...secretRun, seed: `${SEED} /home/grace` },
    createRun("quoting", `ghp_${"z9Y8x7W6v5U4".repeat(3)} ${SEED} /home/grace`),
    ...["a", "b", "c", "d"].map((name) => createRun(name, `${btoa(`token ${TOKEN}`)} in /home/ada`)),
    createRun("e", "Ok", { metadata: { key: TOKEN } }),
  ]);
  const result = await scanStudy(study, { transcriptScan: selection.transcriptScans[0] });
  expect(result).toEqual(await scanStudy(study));
  expect(result.credentials.map(({ value }) => value)).toEqual([TOKEN]);
  expect(result.homeDirectories).toMatchObject([{ value: "/home/ada", locationCount: 4 }]);
});
