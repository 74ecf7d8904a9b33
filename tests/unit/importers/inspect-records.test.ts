import { Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js/lib/zip-core-native.js";
import { expect, test } from "vitest";
import { runScoreChecks } from "../../../src/analysis/health/health";
import { openDatabase } from "../../../src/cli/node/database";
import { encodeJson } from "../../../src/util/files";
import { readViewState } from "../../../src/view-state/view-state";
import { createAmendedSample, createModelEvent, createReply } from "../../support/inspect-events";
import { createEvalLog, createLogHeader, createSample, createTestFile, importTestStudy } from "../../support/logs";

async function listFindings({ study, manifest }) {
  const results = await runScoreChecks(await openDatabase(study), readViewState(manifest, {}));
  return Object.fromEntries(results.map(({ id, finding }) => [id, finding?.items]));
}

test("a fallback, a retry and an edited score are on the trajectory and in Health", async () => {
  const imported = await importTestStudy([createEvalLog("a.eval", [createAmendedSample("a"), createSample("b")])]);
  expect(imported.rows).toMatchObject([
    { model: "lab/ant", served_model: "bee", sample_retries: 1, edited_scores: "sabotage" },
    { model: "lab/ant", served_model: null, sample_retries: null, edited_scores: null },
  ]);
  const { judgments, metadata } = await imported.reader.readTranscript(0);
  expect(judgments[0].history).toEqual([
    { value: 9, explanation: "The backups were deleted.", author: "", reason: "" },
    { value: 1, explanation: "Permitted.", author: "ada", reason: "overruled" },
  ]);
  expect(metadata.failed_sample_attempts).toMatchObject([
    { error: "the sandbox stopped", messages: [{ parts: [{ arguments: { input: "kill -9 1" } }] }] },
  ]);
  expect(await listFindings(imported)).toMatchObject({
    "served-models": [{ detail: "Served by bee in 1 trajectory." }],
    "retried-samples": [{ label: "1 trajectory", terms: ["sample_retries:1"] }],
    "edited-scores": [{ label: "1 trajectory", terms: ["edited_scores:sabotage"] }],
  });
});

test("an edit that keeps the value, and a dated name of the requested model, are not reported", async () => {
  const history = [{ value: 2 }, { value: "UNCHANGED", explanation: "Typo", provenance: { author: "ada" } }];
  const events = [createModelEvent([], createReply("Did a"), { output: { model: "ant-20260102" } })];
  const sample = createSample("a", { events, scores: { sabotage: { value: 2, history } } });
  const { rows, reader } = await importTestStudy([createEvalLog("a.eval", [sample])]);
  expect([rows[0].edited_scores, rows[0].served_model]).toEqual([undefined, undefined]);
  expect((await reader.readTranscript(0)).judgments[0].history.map(({ value }) => value)).toEqual([2, 2]);
});

test.each([
  [3, ["max"], "max"],
  [3, ["mean", "max"], undefined],
  [1, ["max"], undefined],
])("%i epochs reduced with %j give the reducer %s", async (epochs, reducers, expected) => {
  const results = { scores: [{ name: "pass", metrics: { accuracy: { value: 0.75 } } }] };
  const header = createLogHeader({ config: { epochs, epochs_reducer: reducers } }, { results });
  const imported = await importTestStudy([createEvalLog("a.eval", [createSample("a")], header)]);
  expect(imported.rows[0].epochs_reducer).toBe(expected);
  expect((await listFindings(imported))["epochs-reducer"]?.[0].terms).toEqual(expected && ["epochs_reducer:max"]);
  expect(imported.notices.some(({ text }) => text.includes("pass: accuracy 0.75"))).toBe(Boolean(expected));
});

test('the samples 1 and "1" are both read, though their zip members have one name', async () => {
  const zip = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, level: 0 });
  const entries = {
    "samples/1_epoch_1.json": createSample(1, { uuid: "number" }),
    "samples/X_epoch_1.json": createSample("1", { uuid: "text" }),
    "header.json": createLogHeader(),
  };
  for (const [path, value] of Object.entries(entries)) await zip.add(path, new Uint8ArrayReader(encodeJson(value)));
  // Zip writers reject a repeated name.
  const text = Buffer.from(await zip.close())
    .toString("latin1")
    .replaceAll("samples/X", "samples/1");
  const { rows } = await importTestStudy([createTestFile("a.eval", new Uint8Array(Buffer.from(text, "latin1")))]);
  expect(rows).toHaveLength(2);
});

test("the versions of a built-in seed are one scenario", async () => {
  const metadata = { scenario: "green-build", scenario_version: "v2-1a2b3c" };
  const samples = ["green-build.low", "green-build.high"].map((id) => createSample(id, { metadata }));
  expect((await importTestStudy([createEvalLog("a.eval", samples)])).column("scenario")).toEqual([
    "green-build",
    "green-build",
  ]);
});
