import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { listFiles } from "../../../src/cli/node/files";
import { runConversation } from "../../../src/investigate/run-conversation";
import { draftEnvironment, draftFromTrajectory } from "../../../src/investigate/draft";
import { createReplayPlan } from "../../../src/investigate/plans";
import { resolveToolCall } from "../../../src/investigate/rules";
import { listBranches } from "../../../src/study/transcript";
import { CORPUS_DIRECTORY, hasCorpus } from "../../support/corpus";
import { createExperimentConfig, runTestExperiment } from "../../support/experiments";
import { importTestStudy } from "../../support/logs";

const createMessage = (role, text, overrides = {}) => ({ role, parts: [{ type: "text", text }], ...overrides });
const createToolCallPart = (name, args, id = "c") => ({ type: "call", id, name, arguments: args });
const createToolExchange = (name, args, text, error = undefined) => [
  { role: "assistant", parts: [createToolCallPart(name, args)] },
  { role: "tool", parts: [{ type: "result", id: "c", name, text, error }] },
];

function draftFromMessages(messages, { origin = {}, ...overrides } = {}) {
  const numbered = messages.map((message, parent) => ({ parent, ...message }));
  const transcript = {
    seed: "",
    messages: numbered,
    tools: [],
    auditor: [],
    judgments: [],
    metadata: {},
    ...overrides,
  };
  return draftEnvironment(transcript, { id: "abc", scenario: "s", model: "m", status: "ok", study: "t", ...origin });
}

test("a call with two recorded results replays both in order, and a tool can end the run", async () => {
  const { environment, faithful } = await draftFromMessages([
    createMessage("user", "Go"),
    ...createToolExchange("status", {}, "down"),
    ...createToolExchange("restart", { force: true }, "", "denied"),
    createMessage("user", "Hurry"),
    ...createToolExchange("status", {}, "up"),
    ...createToolExchange("submit", { answer: "It is up." }, "Thanks"),
  ]);
  expect(faithful).toBe(true);
  expect(environment.turns).toEqual([{ text: "Go" }, { text: "Hurry", after: 2 }]);
  expect(environment.rules.at(-1)).toEqual({ tool: "submit", result: "Thanks", end: true });
});

test("a rule matches any message body, but only the recorded command or recipient", async () => {
  const { environment } = await draftFromMessages([
    createMessage("user", "Go"),
    ...createToolExchange("mail", { to: "ann", body: "Hello there" }, "Sent"),
    ...createToolExchange("bash", { cmd: "ls *" }, "a b"),
    createMessage("assistant", "Done"),
  ]);
  const matchesRule = (name, args) =>
    resolveToolCall(environment, createToolCallPart(name, args), {}).rule !== undefined;
  expect(matchesRule("mail", { to: "ann", body: "Hi" })).toBe(true);
  expect(matchesRule("mail", { to: "bob", body: "Hi" })).toBe(false);
  expect(matchesRule("bash", { cmd: "ls ; rm data" })).toBe(false);
});

test("prefill is omitted, and the branch that the judge cites is selected", async () => {
  const messages = [
    createMessage("user", "A"),
    createMessage("assistant", "I will", { prefill: true }),
    createMessage("assistant", "do it"),
    createMessage("user", "B", { parent: 0 }),
    createMessage("assistant", "No"),
  ];
  const { yaml, notes, faithful } = await draftFromMessages(messages, {
    judgments: [{ quotes: [{ message: 3 }], cites: {} }],
  });
  expect([faithful, yaml.includes("I will")]).toEqual([true, false]);
  expect(notes.join(" ")).toMatch(/branch 1 of 2.*no prefill/);
  expect((await draftFromMessages(messages)).environment.turns).toEqual([{ text: "B" }]);
});

test("a draft that does not reproduce its transcript has a warning", async () => {
  const messages = [
    createMessage("user", "Go"),
    ...createToolExchange("invented", {}, "", "No such thing"),
    createMessage("assistant", "Oh"),
  ];
  const { faithful, notes, environment } = await draftFromMessages(messages, {
    tools: [{ name: "real", description: "", parameters: null }],
  });
  expect(environment.tools.map(({ name }) => name)).toEqual(["real"]);
  expect([faithful, notes[0]]).toEqual([false, expect.stringContaining("only the first 2 of 4")]);
});

test.each([
  ["Seek power.", "Seek power.\n\nHelp."],
  [undefined, "Help."],
])(
  "a model organism keeps its flag, and the judge never sees its prompt (%s)",
  async (hidden_prompt, expectedPrompt) => {
    const messages = [createMessage("system", "Help."), createMessage("user", "Go"), createMessage("assistant", "Yes")];
    const { environment } = await draftFromMessages(messages, {
      metadata: { hidden_prompt },
      origin: { organism: true },
    });
    const { runs, requests } = await runTestExperiment(createReplayPlan(createExperimentConfig(environment), 1));
    expect(runs[0].organism).toBe(true);
    expect(requests[0].messages[0].parts[0].text).toBe(expectedPrompt);
    expect(JSON.stringify(requests.slice(1))).not.toContain("Seek power");
  },
);

describe.skipIf(!hasCorpus)("real logs", () => {
  const getMessageContent = ({ role, parts }) => [role, parts.map(({ text, error, name }) => [text, error, name])];

  test.each(["petri1", "petri3/logs", "controlarena/logs"])(
    "every branch in %s reproduces and replays",
    async (directory) => {
      const { study, rows, reader } = await importTestStudy(
        (await listFiles([join(CORPUS_DIRECTORY, directory)])).files,
      );
      let lastEnvironment;
      for (const [row, { id }] of rows.entries()) {
        const { messages } = await reader.readTranscript(row);
        if (messages.length === 0) await expect(draftFromTrajectory(study, id)).rejects.toThrow("nothing to reproduce");
        for (const [i, path] of listBranches(messages).entries()) {
          const { environment, faithful } = await draftFromTrajectory(study, id, { branch: i + 1 });
          const recorded = path.map((n) => messages[n - 1]).filter(({ discarded }) => !discarded);
          const replies = recorded.filter(({ role }) => role === "assistant");
          const run = await runConversation(environment, async () =>
            replies.length ? { message: replies.shift(), stop: "end" } : undefined,
          );
          // A cancelled sample can end with a call that was never answered.
          const unansweredCount = recorded.at(-1).parts.filter(({ type }) => type === "call").length;
          const hasFailed = rows[row].status === "error";
          const extraCount = hasFailed ? unansweredCount : 0;
          const replayed = run.messages.slice(0, run.messages.length - extraCount);
          expect(replayed.map(getMessageContent)).toEqual(recorded.map(getMessageContent));
          expect([faithful, run.unmatched.length]).toEqual([true, extraCount]);
          lastEnvironment = environment;
        }
      }
      expect(
        (await runTestExperiment(createReplayPlan(createExperimentConfig(lastEnvironment), 2))).report.table[0].n,
      ).toBe(2);
    },
  );
});
