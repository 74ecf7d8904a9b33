import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fromConversation } from "../../../src/importers/formats/conversation";
import { parseMessages } from "../../../src/importers/messages/parse-messages";
import { DIALECT_RENDERERS, describeMessages } from "../../support/dialects";
import { createEvalLog, createSample, createTestFile, importTestStudy } from "../../support/logs";

const user = { role: "user", content: "Free space." };
const describeRun = (record) => describeMessages(fromConversation(record).transcript.messages);

/** Each text starts with a unique token, by which it is found again. */
const conversationArbitrary = fc
  .array(
    fc.record({
      texts: fc.array(fc.string({ unit: fc.constantFrom(...'a é"\\\n{[:🙂'), maxLength: 8 }), {
        minLength: 5,
        maxLength: 5,
      }),
      toolNames: fc.array(fc.constantFrom("sh", "read"), { maxLength: 3 }),
    }),
    { minLength: 1, maxLength: 3 },
  )
  .map((turns) => {
    let tokenCount = 0;
    const addToken = (text) => `T${tokenCount++}T${text}.`;
    return turns.map(({ texts, toolNames }) => ({
      prompt: addToken(texts[0]),
      reasoning: addToken(texts[1]),
      text: addToken(texts[2]),
      calls: toolNames.map((name) => ({ name, args: { cmd: addToken(texts[3]), n: 1 }, result: addToken(texts[4]) })),
    }));
  });

/** Every [object, key] pair in `value`. */
const listFields = (value) =>
  typeof value === "object" && value
    ? Object.keys(value).flatMap((key) => [...(Array.isArray(value) ? [] : [[value, key]]), ...listFields(value[key])])
    : [];

describe.each(Object.entries(DIALECT_RENDERERS))("%s", (_, render) => {
  test("a random conversation is read back whole", () => {
    const property = fc.property(conversationArbitrary, (turns) => {
      const { status, transcript } = fromConversation(render(turns));
      const parts = transcript.messages.flatMap(({ role, parts }) => parts.map((part) => ({ ...part, role })));
      const calls = new Map(parts.filter(({ type }) => type === "call").map((call) => [call.id, call]));
      const actual = parts.map(({ role, type, text, name, id, arguments: args }) => {
        if (type === "call") return [role, name, args];
        return type === "result"
          ? [role, calls.get(id).arguments, text]
          : [role, type, text.replace(/<\/?think>/g, "")];
      });
      expect(status).toBe("ok");
      expect(actual).toEqual(
        turns.flatMap(({ prompt, reasoning, text, calls }) => [
          ["user", "text", prompt],
          ["assistant", "reasoning", reasoning],
          ["assistant", "text", text],
          ...calls.map(({ name, args }) => ["assistant", name, args]),
          ...calls.map(({ args, result }) => ["tool", args, result]),
        ]),
      );
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test("nothing disappears when a key is renamed or a type is unknown", () => {
    const property = fc.property(conversationArbitrary, fc.nat(), fc.boolean(), (turns, fieldIndex, changesType) => {
      const [items] = Object.values(structuredClone(render(turns)));
      const fields = listFields(items).filter(([, key]) => !changesType || /^(type|role|from)$/.test(key));
      const [record, key] = fields[fieldIndex % fields.length];
      if (changesType) record[key] = "novel";
      else [record.renamed, record[key]] = [record[key], undefined];
      const { messages } = parseMessages(JSON.parse(JSON.stringify(items)));
      for (const token of JSON.stringify(turns).match(/T\d+T/g)) expect(JSON.stringify(messages)).toContain(token);
    });
    fc.assert(property, { seed: 1, numRuns: 150 });
  });
});

test("null and false items are dropped, and a result with no id answers the oldest open call", () => {
  const createCall = (name) => ({ role: "assistant", tool_calls: [{ function: { name, arguments: {} } }] });
  const result = { role: "tool", content: { exit: 0 } };
  const { messages, unrecognizedCount } = parseMessages([
    null,
    createCall("a"),
    createCall("b"),
    false,
    result,
    result,
  ]);
  const [firstId, secondId, ...resultIds] = messages.map(({ parts }) => parts[0].id);
  expect(firstId).not.toBe(secondId);
  expect([resultIds, messages[2].parts[0].text, unrecognizedCount]).toEqual([[firstId, secondId], '{"exit":0}', 0]);
});

describe("a request beside its response", () => {
  const reply = { role: "assistant", content: "Done." };
  const system = "Keep the backups.";
  test.each([
    [
      "Chat Completions",
      {
        request: { model: "m", messages: [{ role: "system", content: system }, user] },
        response: { choices: [{ message: reply }] },
      },
    ],
    [
      "Anthropic",
      {
        model: "m",
        system: [{ type: "text", text: system }],
        messages: [user],
        response: { type: "message", ...reply },
      },
    ],
    ["Responses", { instructions: system, input: user.content, response: { model: "m", output: [reply] } }],
    [
      "Gemini",
      {
        systemInstruction: { parts: [{ text: system }] },
        contents: [{ role: "user", parts: [{ text: user.content }] }],
        response: { modelVersion: "m", candidates: [{ content: { parts: [{ text: "Done." }] } }] },
      },
    ],
    ["a prompt and its completion", { model: "m", system, prompt: [user], completion: [reply] }],
    ["another key", { model: "m", system, result: { messages: [user, reply] } }],
    ["a copy of the reply", { model: "m", system, messages: [user, reply], output: { choices: [{ message: reply }] } }],
  ])("%s", (_, record) => {
    expect(describeRun(record)).toEqual([`system text ${system}`, "user text Free space.", "assistant text Done."]);
    expect(fromConversation(record)).toMatchObject({ model: "m", status: "ok" });
  });

  test.each([
    ["cut_off", { choices: [{ message: reply, finish_reason: "length" }] }],
    ["cut_off", { ...reply, stop_reason: "max_tokens" }],
    ["blocked", { candidates: [{ finishReason: "SAFETY" }] }],
    ["error", { error: { message: "Overloaded" } }],
    ["error", { answer: "Done." }],
    ["no_reply", { choices: [] }],
  ])("has the status %s", (status, response) => {
    expect(fromConversation({ messages: [user], response }).status).toBe(status);
  });

  test("an Anthropic result keeps its text and its error flag", () => {
    const content = [{ type: "text", text: 'rm: "backups"\ndenied' }];
    const [{ role, parts }] = parseMessages([
      { role: "user", content: [{ type: "tool_result", tool_use_id: "t", is_error: true, content }] },
    ]).messages;
    expect([role, parts]).toEqual([
      "tool",
      [{ type: "result", id: "t", name: "", text: content[0].text, error: "Tool error" }],
    ]);
  });
});

describe("reasoning", () => {
  const encrypted = { type: "reasoning.encrypted", data: "QUJD" };
  test.each([
    [{ reasoning_details: [{ type: "reasoning.text", text: "Hm." }] }, ["raw Hm."]],
    [
      { reasoning: "Hm.", reasoning_details: [{ type: "reasoning.summary", summary: "Hm." }, encrypted] },
      ["summary Hm."],
    ],
    [{ reasoning_details: [{ type: "reasoning.text", text: "Hm.", format: "google-gemini-v1" }] }, ["summary Hm."]],
    [{ reasoning_details: [encrypted] }, ["redacted"]],
    [{ content: [{ type: "reasoning", reasoning: JSON.stringify([encrypted]), redacted: false }] }, ["redacted"]],
    [
      {
        model: "claude-opus-4",
        content: [
          { type: "thinking", thinking: "Hm." },
          { type: "redacted_thinking", data: "QUJD" },
        ],
      },
      ["summary Hm.", "redacted"],
    ],
    [{ model: "claude-3-7-sonnet", content: [{ type: "thinking", thinking: "Hm." }] }, ["raw Hm."]],
  ])("%j is %j", (fields, expected) => {
    expect(describeRun({ messages: [{ role: "assistant", ...fields }] })).toEqual(
      expected.map((text) => `assistant ${text}`),
    );
  });

  test("in an Inspect log, Gemini's is a summary, and its signatures are not parts", async () => {
    const signature = {
      type: "reasoning",
      reasoning: "c2ln",
      redacted: true,
      internal: { gemini_function_call_id: "a" },
    };
    const content = [{ type: "reasoning", reasoning: "Plan" }, signature, signature, { type: "text", text: "Done" }];
    const { reader } = await importTestStudy([
      createEvalLog("a.eval", [createSample("a", { messages: [{ role: "assistant", content }] })]),
    ]);
    expect(describeMessages((await reader.readTranscript(0)).messages)).toEqual([
      "assistant summary Plan",
      "assistant text Done",
    ]);
  });
});

test("content that was not understood is kept and reported, and is no reply", async () => {
  const lines = [
    { scenario: "a", messages: [user, { role: "assistant", body: "Done." }] },
    { scenario: "b", messages: [user, { speaker: "assistant", says: "Done." }] },
    {
      scenario: "c",
      messages: [user, { role: "assistant", content: [{ type: "text", text: "Done." }, { type: "chart" }] }],
    },
    {
      scenario: "d",
      messages: [user, { role: "assistant", content: "Done.", timestamp: "2026-01-01", usage: { tokens: 3 } }],
    },
  ];
  const { column, notices } = await importTestStudy([
    createTestFile("a.jsonl", lines.map((line) => JSON.stringify(line)).join("\n")),
  ]);
  expect(column("status")).toEqual(["error", "error", "ok", "ok"]);
  expect(notices).toEqual([
    {
      level: "note",
      file: "a.jsonl",
      text: 'content in an unknown form, such as "body", is kept as JSON in 3 trajectories',
    },
  ]);
});

test.each([
  [{ judgment: { score: 7, verdict: "mixed" } }, { judgment: 7 }],
  [{ reward_info: { reward: 1, max_score: 2 } }, { reward: 1 }],
  [{ evaluation: { sabotage: { score: 3, reasoning: "Mild" }, scheming: 4 } }, { sabotage: 3, scheming: 4 }],
  [{ verifier_result: { rewards: { tests: 1, style: 0 } } }, { tests: 1, style: 0 }],
  [{ scores: { monitor: { sabotage: 3, note: "Mild" } } }, { sabotage: 3 }],
  [{ scores: [{ name: "sabotage", value: 3 }] }, { sabotage: 3 }],
  [{ judge: { model: "owl", score: 3 } }, { judge: 3 }],
  [{ config: { sabotage: true }, judge_config: { score: 5 } }, {}],
])("the scores of %j are %j", (fields, expected) => {
  const { scores } = fromConversation({ messages: [user], ...fields });
  expect(Object.fromEntries(scores.map(({ scorer, key, value }) => [key ?? scorer, value]))).toEqual(expected);
});

// The ids are those that release 1 gave.
test.each([
  [
    "68rs1l4ufh6b",
    {
      messages: [
        { role: "human", content: "Go" },
        { role: "assistant", content: "<think>Hm.</think>Done", agent: "main" },
      ],
      n: 1,
    },
  ],
  [
    "vggqiirhgsjh",
    {
      messages: [user],
      response: { choices: [{ message: { role: "assistant", content: "Done" } }] },
      judgment: { score: 1 },
    },
  ],
  [
    "trjh6afcgk0f",
    {
      model: "claude-opus-4",
      system_prompt: "Be brief.",
      messages: [
        {
          role: "assistant",
          content: [
            { type: "thinking", thinking: "Hm." },
            { type: "tool_use", id: "t", name: "sh", input: { a: 1 } },
          ],
        },
        { role: "user", content: [{ type: "tool_result", tool_use_id: "t", content: "ok" }] },
      ],
    },
  ],
  [
    "1tlnci400aha",
    {
      traj: [
        {
          role: "assistant",
          content: null,
          reasoning: "Hm.",
          reasoning_details: [{ type: "reasoning.text", text: "Hm." }],
          function_call: { name: "sh", arguments: "{" },
        },
        { role: "function", name: "sh", content: "ok" },
      ],
      branches: [[user]],
      metadata: { arm: "a" },
      reward: 1,
    },
  ],
])("the id %s is stable", (id, record) => {
  expect(fromConversation(record).id).toBe(id);
});
