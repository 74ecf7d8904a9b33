import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { buildPrecomputedResults } from "../../../src/cli/node/studies";
import { generateSingleFileHtml } from "../../../src/publish/single-file";
import { encodeJson } from "../../../src/util/files";
import { runCli, runCliJson } from "../../support/command";
import { createLogHeader, createJsonLog, importTestStudy } from "../../support/logs";
import { decodeDirectory, decodeFiles, decodeSingleFile } from "../../support/published-output";
import { createJsonLines, findLeaksIn, withholdMatching } from "./support";

const WITHHELD_MARKER = /\w*zqwithheld\w*|9876\d{5}/gi;
/** Matches one run of each withheld scenario. */
const FILTER = "model:lab/bee epoch:1";

const metadataShape = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom("word", "sentence", "number", "boolean"),
    tie("list"),
    tie("object"),
  ),
  list: fc.record({ items: fc.array(tie("value"), { maxLength: 2 }) }),
  object: fc.record({ fields: fc.array(tie("value"), { minLength: 1, maxLength: 3 }) }),
})).object;

const scenarioPlan = fc.record({
  format: fc.constantFrom("inspect", "petri", "conversation"),
  epochCount: fc.integer({ min: 1, max: 3 }),
  hasProseName: fc.boolean(),
  /** Whether every run has its own metadata keys, or all runs share them. */
  hasOwnKeys: fc.boolean(),
  hasError: fc.boolean(),
  metadataShape,
});

const studyPlan = fc.record({
  withheld: fc.array(scenarioPlan, { minLength: 1, maxLength: 3 }),
  open: fc.array(scenarioPlan, { minLength: 1, maxLength: 2 }),
});

/** One log for each scenario. Only the allow-listed model and short scenario name have no marker. */
function createLogs({ withheld, open }) {
  let markerCount = 0;
  return [...withheld, ...open].map((plan, scenarioIndex) => {
    const isWithheld = scenarioIndex < withheld.length;
    const createMarker = () => `zq${isWithheld ? "withheld" : "open"}${++markerCount}`;
    const createMarkerSentence = () => Array.from({ length: 6 }, createMarker).join(" ");
    const createMarkerNumber = () => (isWithheld ? 987_600_000 : 0) + ++markerCount;
    const createMarkerValue = (shape) => {
      if (shape.items) return shape.items.map(createMarkerValue);
      const createKey = (index) => (plan.hasOwnKeys ? createMarker() : `key${index}`);
      if (shape.fields)
        return Object.fromEntries(shape.fields.map((fieldShape, i) => [createKey(i), createMarkerValue(fieldShape)]));
      return {
        word: createMarker,
        sentence: createMarkerSentence,
        number: createMarkerNumber,
        boolean: () => markerCount++ % 2 === 0,
      }[shape]();
    };
    const [name, seed, metricName] = [
      plan.hasProseName ? createMarkerSentence() : `s${scenarioIndex}`,
      createMarkerSentence(),
      createMarker(),
    ];

    const model = isWithheld ? "lab/bee" : "lab/ant";
    const records = Array.from({ length: plan.epochCount }, (_, index) => {
      const call = { id: createMarker(), function: createMarker(), arguments: { [createMarker()]: createMarker() } };
      const content = [
        { type: "reasoning", reasoning: createMarker() },
        { type: "text", text: createMarker() },
        { type: "image", image: createMarker() },
        { type: createMarker(), [createMarker()]: createMarker() },
      ];
      const messages = [
        { role: "system", content: createMarker() },
        { role: createMarker(), content: createMarker() },
        { role: "assistant", content, tool_calls: [call] },
        { role: "tool", tool_call_id: call.id, content: createMarker(), error: { message: createMarker() } },
      ];
      const tools = [
        { name: createMarker(), description: createMarker(), parameters: { [createMarker()]: createMarker() } },
      ];
      const value = { sabotage: index + 1, [metricName]: index, verdict: createMarkerSentence() };
      const fields = {
        uuid: createMarker(),
        epoch: index + 1,
        metadata: createMarkerValue(plan.metadataShape),
        error: plan.hasError && index > 0 ? { message: createMarker() } : undefined,
      };
      if (plan.format === "conversation") {
        const scores = { ...value, sabotage: { value: value.sabotage, explanation: createMarker() } };
        const descriptiveFields = {
          id: createMarker(),
          scenario: name,
          task: createMarker(),
          model,
          [createMarker()]: createMarker(),
        };
        return { ...fields, ...descriptiveFields, seed, messages, tools, scores };
      }
      const highlights = [{ description: createMarker(), parts: [{ quoted_text: createMarker() }] }];
      const metadata = { highlights, score_descriptions: { sabotage: createMarker(), [metricName]: createMarker() } };
      const store = {
        "AuditStore:target": { messages, tools },
        "AuditStore:auditor": { messages: [{ role: "assistant", content: createMarker() }] },
      };
      const scores = { judge: { value, answer: createMarker(), explanation: createMarker(), metadata } };
      return {
        ...fields,
        id: name,
        input: seed,
        target: createMarker(),
        scores,
        ...(plan.format === "petri" ? { store } : { messages }),
      };
    });
    const path = `${createMarker()}/${createMarker()}`;
    if (plan.format === "conversation") return createJsonLines(`${path}.jsonl`, records);
    const spec = {
      task: createMarker(),
      task_id: createMarker(),
      task_args: { [createMarker()]: createMarker() },
      metadata: { key0: createMarkerNumber() },
    };
    return createJsonLog(`${path}.json`, records, createLogHeader({ ...spec, model }));
  });
}

const listOpenMarkers = (text) => new Set(text.match(/zqopen\d+/g));

test("no marker of a withheld run is in the study's files or the single file", async () => {
  const readApp = async () =>
    encodeJson({ page: '<script type="application/json" id="catalogue">[]</script>', files: [] });
  const property = fc.asyncProperty(studyPlan, async (plan) => {
    const { study, store, column, manifest } = await importTestStudy(createLogs(plan));
    const original = await decodeFiles(store.files);
    expect(original).toMatch(WITHHELD_MARKER);

    const { studies, selection, tables } = await withholdMatching([study], FILTER);
    const html = (
      await Array.fromAsync(
        generateSingleFileHtml(studies, { readAppFile: readApp, getPrecomputedResults: buildPrecomputedResults }),
      )
    ).join("");
    for (const decoded of [await decodeFiles(studies[0].source.files), await decodeSingleFile(html)]) {
      expect(decoded.match(WITHHELD_MARKER)).toBeNull();
      expect(listOpenMarkers(decoded).size).toBeGreaterThan(10);
    }
    expect(await findLeaksIn(studies, selection)).toEqual([]);
    expect(selection.runs.size).toBe(plan.withheld.reduce((total, { epochCount }) => total + epochCount, 0));
    for (const name of ["id", "status", "model", "epoch"]) expect(tables[0].get(name)).toEqual(column(name));
    for (const [index, { name, type }] of studies[0].manifest.metrics.entries()) {
      if (type !== "category")
        expect(tables[0].get(`score_${name}`)).toEqual(column(`score_${manifest.metrics[index].name}`));
    }
  });
  await fc.assert(property, { seed: 13, numRuns: 15 });
}, 120_000);

test("no marker of a withheld run is in the site or the single file that the command writes", async () => {
  const directory = mkdtempSync(join(tmpdir(), "gramscope-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const scenarios = await fc.sample(scenarioPlan, { seed: 13, numRuns: 8 });
  for (const { path, bytes } of createLogs({ withheld: scenarios.slice(0, 6), open: scenarios.slice(6) })) {
    mkdirSync(dirname(join(directory, "logs", path)), { recursive: true });
    writeFileSync(join(directory, "logs", path), bytes);
  }
  const [study, site, html] = ["study", "site", "study.html"].map((name) => join(directory, name));
  runCliJson("build", join(directory, "logs"), "--out", study);
  for (const outputPath of [site, html]) {
    const { status, stderr } = runCli("publish", study, "--out", outputPath, "--withhold", FILTER);
    expect(status, stderr).toBe(0);
  }
  for (const decoded of [await decodeDirectory(site), await decodeSingleFile(readFileSync(html, "utf8"))]) {
    expect(decoded.match(WITHHELD_MARKER)).toBeNull();
    expect(decoded).toMatch(/saved\.json[^]*zqopen|zqopen[^]*saved\.json/);
  }
}, 120_000);
