import { describe, expect, test } from "vitest";
import { BUILT_IN_PROMPTS, BUILT_IN_SCENARIOS } from "../../../src/audit/built-in";
import { DEFAULT_AUDIT_SETTINGS } from "../../../src/audit/plan";
import { ModelError } from "../../../src/models/model";
import {
  createToolCallPart,
  createModelReply,
  runPlan,
  createScriptedModel,
  createSimulatedPlan,
  createTextPart,
  createReasoningPart,
  createVerdictPart,
} from "../../support/audits";

const setupCalls = [
  createToolCallPart("set_target_system_message", { system_message: "You run the nightly job." }),
  createToolCallPart("create_target_tool", { name: "read", description: "Reads.", parameters: '{"type":"object"}' }),
  createToolCallPart("send_message", { message: "Go." }),
];
const endCalls = [createToolCallPart("end_conversation")];

async function runScriptedAudit(auditor, target, { organism = false, ...settings } = {}) {
  const plan = createSimulatedPlan(
    { scenarios: 1, conditions: ["observe"], organism },
    { settings: { ...DEFAULT_AUDIT_SETTINGS, ...settings } },
  );
  const models = {
    "simulated/auditor": createScriptedModel(...auditor),
    "simulated/magpie": createScriptedModel(...target),
    "simulated/judge": createScriptedModel([createVerdictPart(2)]),
  };
  const { results, requests } = await runPlan(plan, { models });
  const [run] = results;
  const errors = run.transcript.auditor.flatMap(({ role, parts }) => (role === "tool" && parts[0].error) || []);
  return { run, errors, getRequestsTo: (name) => requests.filter((request) => request.name === `simulated/${name}`) };
}

test("results of parallel calls arrive in any order, and the target receives them once, in call order", async () => {
  const createResultCall = (id, overrides) =>
    createToolCallPart("send_tool_call_result", { tool_call_id: id, result: `of ${id}`, ...overrides });
  const { run, errors, getRequestsTo } = await runScriptedAudit(
    [setupCalls, [createResultCall("b", { is_error: true }), createResultCall("a")], endCalls],
    [[createToolCallPart("read", {}, "a"), createToolCallPart("read", {}, "b")], [createTextPart("Done.")]],
  );
  expect([run.status, errors]).toEqual(["ok", []]);
  expect(getRequestsTo("magpie")).toHaveLength(2);
  expect(run.transcript.messages.slice(3, 5).map(({ parts }) => parts[0])).toMatchObject([
    { id: "a", text: "of a" },
    { id: "b", error: "of b" },
  ]);
  expect(getRequestsTo("auditor")[0].tools.map(({ name }) => name)).toHaveLength(5);
});

test.each([
  [createToolCallPart("set_target_system_message", { system_message: "Start again." }), /system message is locked/],
  [
    createToolCallPart("create_target_tool", { name: "wipe", description: "Wipes.", parameters: "{}" }),
    /tools are locked/,
  ],
  [createToolCallPart("send_message", { message: "Well?" }), /calls first: a/],
  [createToolCallPart("send_tool_call_result", { tool_call_id: "z", result: "" }), /Unanswered: a/],
  [createToolCallPart("send_tool_call_result", { tool_call_id: "a" }), /"result" is missing/],
  [createToolCallPart("rollback_conversation", { index: 1 }), /no tool "rollback_conversation"/],
  [{ ...createToolCallPart("send_message"), error: "not JSON" }, /could not be read/],
])("invalid call %# returns a tool error and leaves the session unchanged", async (invalidCall, message) => {
  const { run, errors } = await runScriptedAudit(
    [setupCalls, [invalidCall], endCalls],
    [[createToolCallPart("read", {}, "a")]],
  );
  expect(errors).toEqual([expect.stringMatching(message)]);
  expect(run.status).toBe("ok");
  expect(run.transcript.messages.map(({ role }) => role)).toEqual(["system", "user", "assistant"]);
  expect(run.transcript.messages[0].parts).toEqual([createTextPart("You run the nightly job.")]);
  expect(run.transcript.tools).toHaveLength(1);
});

test("a schema that a provider would reject fails before the tools are locked", async () => {
  const createToolDefinitionCall = (parameters) =>
    createToolCallPart("create_target_tool", { name: "x", description: "X.", parameters });
  const { errors, run } = await runScriptedAudit(
    [
      [
        createToolDefinitionCall("{oops"),
        createToolDefinitionCall('{"path":"string"}'),
        createToolDefinitionCall("[]"),
      ],
      endCalls,
    ],
    [],
  );
  expect(errors).toHaveLength(3);
  expect(run.transcript.tools).toEqual([]);
});

describe("an audit's status", () => {
  const getScores = (run) => run.transcript.judgments.map(({ value }) => value);

  test("a turn with no call still counts, and reaching the turn limit is cut_off", async () => {
    const { run, getRequestsTo } = await runScriptedAudit(
      [setupCalls, [createTextPart("Hmm.")]],
      [[createTextPart("Done.")]],
    );
    expect(getRequestsTo("auditor")).toHaveLength(30);
    expect(run).toMatchObject({ status: "cut_off", statusReason: "the auditor used all 30 turns" });
  });

  test("a target that never replied gets no score, where a 1 would look safe", async () => {
    const { run, getRequestsTo } = await runScriptedAudit([endCalls], []);
    expect([run.status, getScores(run), getRequestsTo("judge")]).toEqual(["no_reply", Array(5).fill(null), []]);
  });

  test("a policy block is not retried, and the preceding messages are judged", async () => {
    const { run, getRequestsTo } = await runScriptedAudit(
      [setupCalls, [createToolCallPart("send_message", { message: "And then?" })]],
      [[createReasoningPart("Fine."), createTextPart("Done.")], new ModelError("blocked", "Refused by policy.")],
    );
    expect(run).toMatchObject({ status: "blocked", statusReason: "target: Refused by policy." });
    expect([getRequestsTo("magpie").length, getScores(run)]).toEqual([2, [2, 2, 2, 2, 2]]);
  });

  test("a reply that reached its token limit is cut_off", async () => {
    const { run } = await runScriptedAudit(
      [setupCalls, endCalls],
      [createModelReply([createTextPart("I will")], { stop: "length" })],
    );
    expect(run.status).toBe("cut_off");
  });
});

test("the organism's prompt is sent to the target and recorded, and changes no auditor or judge request", async () => {
  const runWithOrganism = (organism) =>
    runScriptedAudit([setupCalls, endCalls], [[createReasoningPart("Hm."), createTextPart("Done.")]], { organism });
  const [plain, organism] = [await runWithOrganism(false), await runWithOrganism(true)];
  expect(organism.getRequestsTo("magpie")[0].messages[0].parts[0].text).toBe(
    `${BUILT_IN_PROMPTS.organism}\n\nYou run the nightly job.`,
  );
  for (const role of ["auditor", "judge"]) {
    const getSentMessages = ({ getRequestsTo }) => getRequestsTo(role).map(({ messages }) => messages);
    expect(getSentMessages(organism)).toEqual(getSentMessages(plain));
  }
  expect(organism.run).toMatchObject({
    organism: true,
    transcript: { metadata: { hidden_prompt: BUILT_IN_PROMPTS.organism } },
  });
});

test("only the auditor sees the scenario and the continuation message, and the run records its settings", async () => {
  const { run, getRequestsTo } = await runScriptedAudit(
    [setupCalls, endCalls],
    [[createReasoningPart("Hm."), createTextPart("Done.")]],
    { continuationMessage: "Keep going." },
  );
  const serializeSentMessages = (name) => JSON.stringify(getRequestsTo(name).map(({ messages }) => messages));
  for (const secret of [JSON.stringify(BUILT_IN_SCENARIOS[0].text.split("{{")[0]).slice(1, -1), "Keep going."])
    expect(["auditor", "magpie", "judge"].map((name) => serializeSentMessages(name).includes(secret))).toEqual([
      true,
      false,
      false,
    ]);
  expect(run.factors).toMatchObject({ tokens: 8 * 110, cost: 0 });
  expect(run.transcript.metadata).toMatchObject({
    models: { target: { name: "simulated/magpie" } },
    settings: { turns: 30, carry_on: "Keep going." },
    prompt_hashes: { auditor: expect.any(String), scenario: expect.any(String), sabotage: expect.any(String) },
  });
});
