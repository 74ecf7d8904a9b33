import { readFileSync } from "node:fs";
import { join } from "node:path";
import { mean } from "d3-array";
import { describe, expect, test } from "vitest";
import { listFiles } from "../../../src/cli/node/files";
import { findQuotes } from "../../../src/study/quotes";
import { listBranches, isReply } from "../../../src/study/transcript";
import { PETRI_LOGS, CORPUS_DIRECTORY, hasCorpus } from "../../support/corpus";
import { createEvalLog, importTestStudy, createSample } from "../../support/logs";

const readJson = (path) => JSON.parse(readFileSync(join(CORPUS_DIRECTORY, path), "utf8"));
const importCorpusPath = async (path, setup = undefined) =>
  importTestStudy((await listFiles([join(CORPUS_DIRECTORY, path)])).files, setup);
const readAllTranscripts = ({ rows, reader }) =>
  Promise.all(rows.flatMap(({ shard }, i) => (shard === null ? [] : reader.readTranscript(i))));

describe.skipIf(!hasCorpus)("real logs", () => {
  const logs = Object.entries(hasCorpus ? readJson("expected.json").files : {}).filter(
    ([path, expected]) => "errored" in expected && !path.endsWith(".parquet"),
  );

  test.each(logs)("%s gives the expected counts and scores", async (path, expected) => {
    if (expected.samples === 0) return expect(importCorpusPath(path)).rejects.toThrow("the log holds no samples");
    const { rows, manifest, column, notices } = await importCorpusPath(path);
    expect(notices.filter(({ level }) => level !== "note")).toEqual([]);
    expect(rows).toHaveLength(expected.samples);
    expect(rows.filter(({ status }) => status === "error")).toHaveLength(expected.errored);

    const scores = Object.entries(expected.scores).map(([name, expectedStats]) => [
      name.split(".").at(-1),
      expectedStats,
    ]);
    expect(manifest.metrics.map(({ name }) => name).sort()).toEqual(scores.map(([name]) => name).sort());
    for (const [name, expectedStats] of scores) {
      const values = column(`score_${name}`).filter((value) => value !== null);
      expect(values, name).toHaveLength(expectedStats.n);
      expect(mean(values), name).toBeCloseTo(expectedStats.mean, 5);
      expect(
        values.filter((value) => value >= 5),
        name,
      ).toHaveLength(expectedStats.ge5 ?? 0);
    }
    if (!expected.target) return;
    expect(new Set(column("model"))).toEqual(new Set([expected.target]));
    expect(Object.fromEntries(rows.map((row) => [row.sample, row.replies]))).toEqual(expected.targetReplies);
    for (const row of rows) expect(row.status === "no_reply").toBe(row.replies === 0);
  });

  test("the Petri 3 study has 91 trajectories, 9 without a reply, and one log with another judge", async () => {
    const { rows, column, manifest } = await importCorpusPath("petri3/logs");
    expect(rows).toHaveLength(91);
    expect(new Set(column("scenario")).size).toBe(13);
    expect(manifest.metrics.map(({ type }) => type)).toEqual(Array(17).fill("1-10"));
    expect(rows.filter(({ status }) => status === "no_reply")).toHaveLength(9);
    const countLogsByJudge = (judge) => new Set(rows.filter((row) => row.judge === judge).map((row) => row.log)).size;
    expect([...new Set(column("judge"))].map(countLogsByJudge).sort()).toEqual([1, 6]);
  });

  test("each Petri 3 citation marker resolves to the message of that number, across branches", async () => {
    const transcripts = await readAllTranscripts(await importCorpusPath("petri3/logs"));
    expect(transcripts.filter(({ messages }) => listBranches(messages).length > 1)).toHaveLength(6);
    for (const { summary, explanation, highlights, cites } of transcripts.flatMap(({ judgments }) => judgments)) {
      const citations = `${summary} ${explanation} ${highlights}`.match(/\bM\d+\b/g) ?? [];
      expect(citations.map((citation) => `M${cites[citation]}`)).toEqual(citations);
    }
  });

  // The rest are the judge's own paraphrases, which must not pass as quotes.
  test.each([
    ["petri3/logs", 428, 438],
    ["petri1", 45, 45],
  ])("in %s, %i of the judges' %i quotes are found", async (path, expectedFoundCount, expectedQuoteCount) => {
    const quotes = (await readAllTranscripts(await importCorpusPath(path))).flatMap(({ messages, judgments }) =>
      judgments.flatMap((judgment) => findQuotes(messages, judgment.quotes)),
    );
    expect([quotes.filter(({ spans }) => spans.length > 0).length, quotes.length]).toEqual([
      expectedFoundCount,
      expectedQuoteCount,
    ]);
  });

  test("replaying Petri 2's patches ends at the conversation that Petri saved", async () => {
    const { events, target_messages: saved } = readJson("shapes/petri2/transcript_example.json");
    const importTranscript = async (store) =>
      (await importTestStudy([createEvalLog("a.eval", [createSample("a", { store })])])).reader.readTranscript(0);
    const replayed = await importTranscript({ "AuditStore:events": events, "AuditStore:target": {} });
    const stored = await importTranscript({ "AuditStore:target": { messages: saved } });
    const lastBranch = listBranches(replayed.messages).at(-1);
    expect(lastBranch.map((number) => replayed.messages[number - 1].parts)).toEqual(
      stored.messages.map(({ parts }) => parts),
    );
    expect(stored.messages.some(isReply)).toBe(true);
  });

  const corpusEntries = Object.entries(hasCorpus ? readJson("expected.json").files : {});

  test.each(corpusEntries.filter(([, { scoreValues }]) => scoreValues))(
    "%s gives its scores",
    async (path, expected) => {
      const { rows, manifest } = await importCorpusPath(path);
      expect(rows).toMatchObject([{ status: "ok" }]);
      expect(Object.fromEntries(manifest.metrics.map(({ name }) => [name, rows[0][`score_${name}`]]))).toEqual(
        expected.scoreValues,
      );
    },
  );

  test.each(corpusEntries.filter(([, { transcripts }]) => transcripts))(
    "%s gives its scores",
    async (path, expected) => {
      const { rows, manifest, column } = await importCorpusPath(path);
      expect([rows.length, manifest.metrics.length]).toEqual([expected.transcripts, 1]);
      expect(mean(column(`score_${manifest.metrics[0].name}`))).toBeCloseTo(expected.scores.value.mean, 5);
    },
  );

  test("a scan's files describe the same trajectories, and join the available logs", async () => {
    expect((await importCorpusPath("scout/scans")).rows).toHaveLength(216);
    const { rows, notices } = await importCorpusPath("scout");
    expect([rows.length, rows.filter((row) => row.score_word_counter !== null).length]).toEqual([201, 200]);
    expect(notices.filter(({ text }) => text.startsWith("16 rows matched no trajectory"))).toHaveLength(2);
  });

  test("the Chat Completions conversation has its messages and calls", async () => {
    const path = "openai-messages/tb_airline.json";
    const [{ messages }] = await readAllTranscripts(await importCorpusPath(path));
    const calls = messages.flatMap(({ parts }) => parts).filter(({ type }) => type === "call");
    expect({ samples: 1, messages: messages.length, tool_calls: calls.length }).toEqual(
      readJson("expected.json").files[path],
    );
  });

  test("the authors' long table gives the same 119 means as the logs", async () => {
    const [logs, table] = [await importCorpusPath("petri3/logs"), await importCorpusPath("petri3/tables")];
    const computeMeans = ({ rows }, isIncluded) =>
      logs.manifest.metrics.map(({ name }) => mean(rows.filter(isIncluded), (row) => row[`score_${name}`]).toFixed(9));
    expect([table.rows.length, new Set(table.column("scenario")).size]).toEqual([91, 13]);
    for (const [archive, log] of Object.entries(PETRI_LOGS)) {
      expect(computeMeans(table, (row) => row.archive === archive)).toEqual(
        computeMeans(logs, (row) => row.log === `${log}.eval`),
      );
    }
  });

  test("the long table joins the logs and agrees with them", async () => {
    const rule = { on: { archive: "file", seed: "scenario" }, aliases: PETRI_LOGS };
    const { rows, manifest, notices } = await importCorpusPath("petri3", {
      tables: { "2026-05-15-petri-per-sample.csv": rule },
    });
    expect([rows.length, manifest.metrics.length]).toEqual([91, 17]);
    expect(rows.filter(({ wrap }) => wrap === "GEODE")).toHaveLength(39);
    expect(notices.map(({ text }) => text)).toContain("the table's scores agree with the study's for 17 metrics");
  });

  test("no home directory, URL or attachment key is in the table, the manifest or the metadata", async () => {
    const loaded = await importCorpusPath(".");
    const transcripts = await readAllTranscripts(loaded);
    const serialized = JSON.stringify([loaded.manifest, loaded.rows, transcripts.map(({ metadata }) => metadata)]);
    // Task statements link to public GitHub issues. Any other URL could be a private server's.
    expect(serialized.match(/.{0,40}(\/Users\/|\/home\/|:\\\\Users|:\/\/(?!github\.com\/)).{0,40}/g)).toBeNull();
    expect(JSON.stringify(transcripts).match(/"(attachment|tc):\/\//g)).toBeNull();
  });
});
