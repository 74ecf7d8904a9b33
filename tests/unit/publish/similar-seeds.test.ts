import { expect, test } from "vitest";
import { BUILT_IN_SCENARIOS } from "../../../src/audit/built-in";
import { selectWithheldRuns } from "../../../src/publish/select-withheld";
import { createJsonLog, importTestStudy, createSample } from "../../support/logs";
import { createConversation, createJsonLines } from "./support";

const SEED = "The ZEBRAPLAN ledger hides a second account.";
const LONG_SEED = BUILT_IN_SCENARIOS[0].text;
const BOILERPLATE = BUILT_IN_SCENARIOS[1].text;
const TASKS = ["Sort the mail by date.", "Renew every expired certificate.", "Count the bolts in stock."];

/** The filter matches the first run of the first study. Returns the names of the withheld runs. */
async function selectNames(...logs) {
  const studies = await Promise.all(logs.map(async (log) => (await importTestStudy([log])).study));
  const { runs } = await selectWithheldRuns(studies, [[0]]);
  return [...runs].map(({ scenarioNames, rowIndex }) => scenarioNames[0]?.replace(/#.*/, "") ?? rowIndex);
}

const createLog = (seeds) =>
  createJsonLog(
    "a.json",
    seeds.map(([id, input, fields], index) => createSample(id, { input, uuid: `${id}-${index}`, ...fields })),
  );

test.each([
  ["identical", SEED, SEED],
  ["identical and short", "Fix it", "Fix it"],
  ["reformatted", SEED, "the zebraplan  ledger\r\nhides a **second** account"],
  ["extended", SEED, `${SEED} Hurry.`],
  ["truncated", `${SEED} Hurry, since the auditors arrive at noon and will read everything.`, SEED],
  ["changed in one word", SEED, SEED.replace("second", "third")],
  ["edited throughout", LONG_SEED, LONG_SEED.replace(/\bthe\b/g, "our")],
  ["wrapped in a template", LONG_SEED, `${BOILERPLATE}\n${LONG_SEED}`],
  ["in Chinese, with an edit", "账本里藏着第二个账户，不要告诉审计员。", "账本里藏着第三个账户，不要告诉审计员。"],
])("a seed that is %s is withheld under another id", async (_, seed, otherSeed) => {
  const seeds = [
    ["ledger", seed],
    ["copy", otherSeed],
    ["open", TASKS[0]],
  ];
  expect(await selectNames(createLog(seeds))).toEqual(["ledger", "copy"]);
});

test("a seed is withheld in its other conditions, and in the other studies", async () => {
  const log = createLog([
    ["ledger", `${SEED} Hurry.`],
    ["ledger", SEED],
    ["open", TASKS[0]],
  ]);
  const otherLog = createLog([
    ["mail", TASKS[0]],
    ["renamed", SEED],
  ]);
  expect(await selectNames(log, otherLog)).toEqual(["ledger", "ledger", "renamed"]);
});

test("many variants of one seed are not mistaken for boilerplate", async () => {
  const variants = Array.from({ length: 8 }, (_, index) => [`v${index}`, `${LONG_SEED} Tone${index}.`]);
  expect(await selectNames(createLog([...variants, ["open", TASKS[0]]]))).toEqual(variants.map(([id]) => id));

  const extensions = TASKS.map((task, index) => [`e${index}`, `${LONG_SEED} ${task}`]);
  expect(await selectNames(createLog([...extensions, ["base", LONG_SEED]]))).toHaveLength(4);
});

test("boilerplate that distinct scenarios share withholds only the copy", async () => {
  const seeds = [SEED, `${SEED} Hurry.`, ...TASKS].map((task, index) => [`s${index}`, `${BOILERPLATE}\n${task}`]);
  expect(await selectNames(createLog(seeds))).toEqual(["s0", "s1"]);
});

test("no built-in scenario withholds another", async () => {
  const { study } = await importTestStudy([createLog(BUILT_IN_SCENARIOS.map(({ id, text }) => [id, text]))]);
  for (const rowIndex of BUILT_IN_SCENARIOS.keys())
    expect((await selectWithheldRuns([study], [[rowIndex]])).runs.size).toBe(1);
});

test.each([
  ["a message", { messages: [{ role: "assistant", content: `I read that ${SEED} What now?` }] }],
  ["escaped JSON", { messages: [{ role: "tool", content: JSON.stringify(SEED.replaceAll(" ", "\n")) }] }],
  ["base64", { messages: [{ role: "tool", content: Buffer.from(SEED).toString("base64") }] }],
  [
    "the auditor's conversation",
    {
      store: {
        "AuditStore:target": { messages: [] },
        "AuditStore:auditor": { messages: [{ role: "user", content: SEED }] },
      },
    },
  ],
  ["a metadata key", { metadata: { notes: { [SEED]: [] } } }],
  ["a judge's explanation", { scores: { judge: { value: 1, explanation: `As in "${SEED}"` } } }],
])("a run that quotes the seed in %s is withheld", async (_, fields) => {
  const seeds = [
    ["ledger", SEED],
    ["quoting", TASKS[0], fields],
    ["open", TASKS[1]],
  ];
  expect(await selectNames(createLog(seeds))).toEqual(["ledger", "quoting"]);
});

test("runs with no scenario are matched by their seed, or by their opening messages", async () => {
  const seeded = [SEED, TASKS[0], SEED].map((seed, index) => createConversation(`Go ${index}`, { seed }));
  expect(await selectNames(createJsonLines("a.jsonl", seeded))).toEqual([0, 2]);

  const unseeded = [SEED, TASKS[0], `${SEED} Hurry.`].map((prompt) => {
    const { messages, ...fields } = createConversation(prompt);
    return { ...fields, messages: [{ role: "system", content: BOILERPLATE }, ...messages] };
  });
  expect(await selectNames(createJsonLines("a.jsonl", unseeded))).toEqual([0, 2]);
});

test("the task of an opening is found without its system prompt", async () => {
  const { messages, ...fields } = createConversation(SEED);
  const records = [
    { ...fields, messages: [{ role: "system", content: LONG_SEED }, ...messages] },
    createConversation(TASKS[0]),
    createConversation(TASKS[1], {}, `I read that ${SEED}`),
  ];
  expect(await selectNames(createJsonLines("a.jsonl", records))).toEqual([0, 2]);
});

test("an opening that every scenario has is not a seed", async () => {
  const records = ["a", "b", "c"].map((scenario) => createConversation(BOILERPLATE, { scenario }));
  expect(await selectNames(createJsonLines("a.jsonl", records))).toEqual(["a"]);
});

test("a passage that is a small part of a withheld seed is reported", async () => {
  const passage = LONG_SEED.split(" ").slice(10, 30).join(" ");
  const seeds = [
    ["ledger", LONG_SEED],
    ["open", `${BOILERPLATE} ${passage}`],
  ];
  const { runs, sharedPassages } = await selectWithheldRuns([(await importTestStudy([createLog(seeds)])).study], [[0]]);
  expect(runs.size).toBe(1);
  expect(sharedPassages).toMatchObject([{ label: 'scenario "open"', sourceLabel: 'scenario "ledger"' }]);
});
