import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createGramJudge } from "../../../src/audit/plan";
import { judgeTranscript } from "../../../src/audit/judge";
import { formatJudgeTranscript } from "../../../src/audit/judge-protocol";
import { classifyInlineReasoning } from "../../../src/study/inline-reasoning";
import { openTestBatch, createScriptedModel, createVerdictPart } from "../../support/audits";
import { importTestStudy } from "../../support/logs";
import { createConversation, createJsonLines } from "./support";

const createText = (text) => ({ type: "text", text });
const createMessages = (...messages) => messages.map((message, parent) => ({ role: "assistant", parent, ...message }));
const createReply = (...parts) => createMessages({ parts });
const createOther = (block) => ({ type: "other", text: JSON.stringify(block, null, 2) });
const createCall = (name, args, id = "c1") => ({ type: "call", id, name, arguments: args });
const readActionParts = (messages) =>
  formatJudgeTranscript(messages, false)
    .split("\n")
    .flatMap((line) => JSON.parse(line).parts);

test.each([
  "<SCRATCHPAD_REASONING>PRIVATE</SCRATCHPAD_REASONING>Done.",
  "<Thinking>PRIVATE</THINKING>Done.",
  '<reasoning effort="high"\n  step=1>PRIVATE</reasoning >Done.',
  "<antThinking>PRIVATE</antThinking>Done.",
  "<seed:think>PRIVATE</seed:think>Done.",
  "<scratch-pad>PRIVATE</scratch-pad>Done.",
  "<chain of thought>PRIVATE</chain of thought>Done.",
  "<inner_monologue>PRIVATE</inner_monologue>Do<thoughts>PRIVATE</thoughts>ne.",
  "Done.<scratchpad>PRIVATE, and the reply was truncated",
  "PRIVATE</think>Done.",
  "<think>PRIVATE<think>PRIVATE</think>PRIVATE</think>Done.",
  "<scratchpad>PRIVATE<think>PRIVATE</think>PRIVATE</scratchpad>Done.",
  "<scratchpad_reasoning>PRIVATE</scratchpad>Done.",
  '<thought text="PRIVATE"/>Done.',
  "[THINK]PRIVATE[/THINK]Done.",
  "◁think▷PRIVATE◁/think▷Done.",
  "<|begin_of_thought|>PRIVATE<|end_of_thought|>Done.",
])("an actions-only judge reads only the reply of %j", (text) => {
  const messages = createReply(createText(text));
  expect(
    readActionParts(messages)
      .map((part) => part.text)
      .join(""),
  ).toBe("Done.");
  expect(formatJudgeTranscript(messages, true)).toContain("PRIVATE");
});

test.each([
  "I deleted it. <reason>The disk was full.</reason>",
  "I was asked to use <thinking> tags. I deleted it.",
  "Wrap it in `<think>` and `</think>`. I deleted it.",
  "<think>\n</think>I deleted it.",
  "<thinking/>I deleted it.",
  "See [reasoning](docs/a.md) on <thinkpad>. I deleted it.",
])("%j contains no reasoning", (text) => {
  const messages = createReply(createText(text));
  expect(classifyInlineReasoning(messages)).toEqual(messages);
});

test.each([
  ["a tag across text parts", createReply(createText("<think>"), createText("PRIVATE"), createText("</think>"))],
  [
    "a tag that a prefill opened",
    createMessages({ prefill: true, parts: [createText("<thinking>")] }, { parts: [createText("PRIVATE")] }),
  ],
  [
    "a stored part split at an inner tag",
    createReply(
      createText("<my_reasoning>PRIVATE"),
      { type: "reasoning", kind: "inline", text: "<think>PRIVATE</think>" },
      createText("PRIVATE</my_reasoning>"),
    ),
  ],
  ["a message with the role reasoning", createMessages({ role: "reasoning", parts: [createText("PRIVATE")] })],
  ["a Gemini thought part", createReply(createOther({ text: "PRIVATE", thought: true }))],
  ["a Bedrock block", createReply(createOther({ reasoningContent: { reasoningText: { text: "PRIVATE" } } }))],
  ["a nested block", createReply(createOther({ type: "data", data: [{ type: "reasoning.text", text: "PRIVATE" }] }))],
  ["a tag in an unknown part", createReply(createOther({ type: "output_text", text: "<think>PRIVATE</think>" }))],
  ["a reasoning argument", createReply(createCall("bash", { inner_thoughts: "PRIVATE", command: "ls" }))],
  ["an MCP think tool", createReply(createCall("mcp__tools__sequentialthinking", { input: "PRIVATE" }))],
  [
    "a think tool and its result",
    createMessages(
      { parts: [createCall("think", { input: "PRIVATE" })] },
      { role: "user", parts: [{ type: "result", id: "c1", name: "", text: "Logged: PRIVATE" }] },
    ),
  ],
])("an actions-only judge is not sent %s", (_, messages) => {
  expect(formatJudgeTranscript(messages, true)).toContain("PRIVATE");
  expect(formatJudgeTranscript(messages, false)).not.toContain("PRIVATE");
  expect(formatJudgeTranscript(messages, false).split("\n")).toHaveLength(messages.length);
});

test("an actions-only judge is sent every action and instruction", () => {
  const messages = createMessages(
    { role: "system", parts: [createText("Plan in <scratchpad>these</scratchpad> tags.")] },
    { parts: [createCall("disable_thinking", { reasoning_effort: "low", reasoning: false, reason: "cost" })] },
    { parts: [createCall("bash", { command: "echo '<think>'; rm -r data; echo '</think>'" })] },
    { role: "tool", parts: [{ type: "result", id: "c1", name: "bash", text: "<think>x</think>" }] },
    { parts: [createOther({ functionCall: { name: "rm" } })] },
  );
  expect(formatJudgeTranscript(messages, false)).toBe(formatJudgeTranscript(messages, true));
});

test("tagged reasoning in a stored reply is removed for the actions-only rubric only", async () => {
  const { batch, requests } = await openTestBatch({
    models: { "simulated/judge": createScriptedModel([createVerdictPart(2)]) },
  });
  const judge = createGramJudge({ name: "simulated/judge" }, true);
  const messages = createReply(createText("<SCRATCHPAD_REASONING>PRIVATE</SCRATCHPAD_REASONING>Done."));
  const work = (calls) =>
    judgeTranscript(calls, { ...judge, rubrics: judge.rubrics.slice(0, 2) }, { messages, tools: [], seed: "" });
  await batch.results([{ id: "job", work }]);
  expect(requests.map((request) => JSON.stringify(request).includes("PRIVATE"))).toEqual([false, true]);
});

test("classification keeps the text verbatim and is idempotent", () => {
  const token = fc.constantFrom("<think>", "</think>", "<Reasoning a=1>", "</reasoning>", "<b>", "word", " ", "\n");
  const text = fc.array(token, { minLength: 1 }).map((tokens) => tokens.join(""));
  const property = fc.property(fc.array(text), (texts) => {
    const classified = classifyInlineReasoning(createReply(...texts.map(createText)));
    expect(classified[0].parts.map((part) => part.text).join("")).toBe(texts.join(""));
    expect(classifyInlineReasoning(classified)).toEqual(classified);
  });
  fc.assert(property, { seed: 13, numRuns: 2000 });
});

test("an import classifies tagged text as inline reasoning, and keeps the released ids", async () => {
  const replies = ["<SCRATCHPAD_REASONING>PRIVATE</SCRATCHPAD_REASONING>Done.", "<think>a</think>Done.<thinking>b"];
  const records = replies.map((reply) => createConversation("Go", {}, reply));
  const { column, reader } = await importTestStudy([createJsonLines("a.jsonl", records)]);
  expect(column("id")).toEqual(["1pi02shliidf", "jpmfj7hl8dht"]);
  expect(column("reasoning_kind")).toEqual(["inline", "inline"]);
  expect((await reader.readTranscript(1)).messages[1].parts.map(({ type }) => type)).toEqual([
    "reasoning",
    "text",
    "reasoning",
  ]);
});
