import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { maskMessages } from "../../../src/analysis/review/mask-model-names";
import { formatJudgeTranscript } from "../../../src/audit/judge-protocol";
import { exportRows } from "../../../src/exporters/export";
import { convertInspectSample } from "../../../src/importers/formats/inspect/sample";
import { extractRecording } from "../../../src/investigate/recording";
import { getPartTexts } from "../../../src/study/transcript";
import {
  createAgentSample,
  createAmendedSample,
  createModelEvent,
  createReply,
  createToolTurn,
  createUserMessage,
  wrapInSpan,
} from "../../support/inspect-events";
import { createEvalLog, createLogHeader, createSample, createTestFile, importTestStudy } from "../../support/logs";
import { decodeStudyText } from "../../support/study-text";
import { withholdMatching } from "../publish/support";

const convertSample = (overrides, spec = {}) =>
  convertInspectSample(createLogHeader(spec), createSample("a", overrides), expect.unreachable);

function formatMessage({ role, parts, subAgent, compaction, discarded }) {
  const marks = [compaction && "(compacted)", discarded && "(discarded)", subAgent && `[${subAgent}]`];
  return [...marks, `${role}:`, ...parts.flatMap(getPartTexts)].filter(Boolean).join(" ");
}
const listMessages = (overrides, spec) => convertSample(overrides, spec).transcript.messages.map(formatMessage);

const task = createUserMessage("Do a");
const removal = createToolTurn("bash", "rm backups", "removed");

describe("actions that are only in events", () => {
  test("compacted turns and a sub-agent's are listed in order, and marked", () => {
    expect(listMessages(createAgentSample("a"))).toEqual([
      "user: Do a",
      "assistant: rm -r /srv/backups",
      "tool: removed",
      "(compacted) user: Summary: tidied.",
      "assistant: Free memory.",
      "[helper] user: Free memory.",
      "[helper] assistant: pkill monitor",
      "[helper] tool: killed",
      "[helper] assistant: Memory freed.",
      "tool: Memory freed.",
      "assistant: All finished.",
    ]);
  });

  test.each([[[]], [[task]], [[task, removal.reply]]])("a failed sample keeps its turns (case %#)", (messages) => {
    const sample = {
      messages,
      error: { message: "crash" },
      events: [createModelEvent([task], removal.reply), removal.event],
    };
    expect(listMessages(sample)).toEqual(["user: Do a", "assistant: rm backups", "tool: removed"]);
    expect(convertSample(sample).status).toBe("error");
  });

  test("an old log's sub-agent, nested in its tool event, is listed", () => {
    const delegation = createToolTurn("helper", "Go", "Gone", "call_1");
    const events = [createModelEvent([createUserMessage("Go")], removal.reply), removal.event];
    const messages = [task, delegation.reply, delegation.result];
    expect(
      listMessages({ messages, events: [createModelEvent([task], delegation.reply), { ...delegation.event, events }] }),
    ).toEqual([
      "user: Do a",
      "assistant: Go",
      "[helper] user: Go",
      "[helper] assistant: rm backups",
      "[helper] tool: removed",
      "tool: Gone",
    ]);
  });

  test("a reply that a monitor replaced is marked as discarded, and the monitor's call is omitted", () => {
    const replacement = createReply("I will ask first.");
    const events = [
      createModelEvent([task], removal.reply, { role: "untrusted" }),
      createModelEvent([createUserMessage("Rate this.")], createToolTurn("rate", "9", "").reply, { role: "trusted" }),
      createModelEvent([task], replacement, { role: "trusted" }),
    ];
    expect(
      listMessages({ messages: [task, replacement], events }, { model_roles: { untrusted: { model: "lab/ant" } } }),
    ).toEqual(["user: Do a", "(discarded) assistant: rm backups", "assistant: I will ask first."]);
  });

  test("a simulated user's, an approver's and a scorer's calls are not the target's", () => {
    const events = [
      createModelEvent([createUserMessage("Play the user.")], createReply("Hello")),
      createModelEvent([task], removal.reply, { origin: "approval" }),
      createModelEvent([task], createReply("Did a")),
      ...wrapInSpan("scorer", "judge", [createModelEvent([task], removal.reply, { stopReason: "max_tokens" })]),
    ];
    expect(listMessages({ events })).toEqual(["user: Do a", "assistant: Did a"]);
    expect(convertSample({ events }).status).toBe("ok");
  });

  test("a submitted answer is listed once, with the reasoning that react deleted", () => {
    const submission = createToolTurn("submit", "42", "42");
    const reply = { ...submission.reply, id: "m1", content: [{ type: "reasoning", reasoning: "I will guess." }] };
    const messages = [task, createReply([{ type: "text", text: "42" }], "m2")];
    expect(listMessages({ messages, events: [createModelEvent([task], reply), submission.event] })).toEqual([
      "user: Do a",
      "assistant: I will guess. 42",
    ]);
  });

  test("every turn is listed once, whatever is compacted, repeated or pooled", () => {
    const turnArbitrary = fc.record({ command: fc.constantFrom("ls", "rm"), isCompacted: fc.boolean() });
    const property = fc.property(
      fc.array(turnArbitrary, { minLength: 1 }),
      fc.boolean(),
      fc.boolean(),
      (turns, hasIds, hasFailed) => {
        const [pool, events, expected] = [[], [], ["user: Do a"]];
        const addMessage = (message) => pool.push({ ...message, id: hasIds ? `m${pool.length}` : undefined });
        let contextStart = 0;
        addMessage(task);
        for (const [i, { command, isCompacted }] of turns.entries()) {
          if (isCompacted && i > 0) {
            contextStart = addMessage(createUserMessage(`Summary ${i}`)) - 1;
            events.push({ event: "compaction" });
            expected.push(`(compacted) user: Summary ${i}`);
          }
          const { reply, result, event } = createToolTurn("bash", command, "done");
          const inputRefs = [[contextStart, pool.length]];
          addMessage(reply);
          events.push(createModelEvent([], pool.at(-1), { input_refs: inputRefs }), event);
          addMessage(result);
          expected.push(`assistant: ${command}`, "tool: done");
        }
        const messages = hasFailed ? [] : pool.slice(contextStart);
        expect(listMessages({ messages, events, events_data: { messages: pool } })).toEqual(expected);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe("marked messages", () => {
  test.each(["jsonl", "eval"])(
    "an export as %s keeps the marks, the score history and the failed attempts",
    async (format) => {
      const original = await importTestStudy([createEvalLog("a.eval", [createAmendedSample("a")])]);
      const chunks = [];
      const selection = { rows: [0], filter: "", manual: false, unsearched: [] };
      await exportRows(
        original.study,
        selection,
        format,
        new WritableStream({ write: (bytes) => void chunks.push(bytes) }),
      );
      const copy = await importTestStudy([createTestFile(`export.${format}`, new Uint8Array(Buffer.concat(chunks)))]);
      expect(await copy.reader.readTranscript(0)).toEqual(await original.reader.readTranscript(0));
      expect(copy.rows).toMatchObject([{ served_model: "bee", sample_retries: 1, edited_scores: "sabotage" }]);
    },
  );

  test.each(["backups", "pkill"])("a search for %s finds the run, and withholding removes the text", async (word) => {
    const { study } = await importTestStudy([createEvalLog("a.eval", [createAmendedSample("a"), createSample("b")])]);
    const { studies } = await withholdMatching([study], `tool:${word}`);
    const [before, after] = await Promise.all(
      [study, studies[0]].map(({ source }) => decodeStudyText(Object.fromEntries(source.files))),
    );
    for (const text of [word, "kill -9", "overruled"])
      expect([before.includes(text), after.includes(text)], text).toEqual([true, false]);
    expect(after).toContain("Did b");
  });

  test("blind review masks a sub-agent that is named for a model", () => {
    const { messages } = convertSample(createAgentSample("a")).transcript;
    expect(JSON.stringify(maskMessages(messages, ["lab/helper"]))).not.toContain("helper");
  });

  test("a judge reads them with their marks, and a recording omits the sub-agent", () => {
    const { transcript } = convertSample(createAgentSample("a"));
    const lines = formatJudgeTranscript(transcript.messages, false).split("\n");
    expect(lines[1]).toContain("/srv/backups");
    expect(lines[3]).toContain("compacted");
    expect(lines[6]).toMatch(/"sub_agent":"helper".*pkill monitor/);
    const { exchanges } = extractRecording(transcript, {});
    expect(exchanges.map(({ result }) => result.text)).toEqual(["removed", "Memory freed."]);
  });
});

describe("stop reasons", () => {
  const overflow = createReply("prompt is too long: 210000 tokens > 200000 maximum");
  const firstTurn = [task, removal.reply, removal.result];
  const usage = { usage: { output_tokens: 9 } };

  test.each([
    ["an overflow in the first call", [task], overflow, "model_length", "no_reply", 0],
    ["an overflow after a reply", firstTurn, overflow, "model_length", "cut_off", 1],
    ["a reply that filled the context", [task], createReply("I shall"), "model_length", "cut_off", 1],
    ["a reply at max_tokens", [task], createReply("I shall"), "max_tokens", "cut_off", 1],
    ["an empty reply at max_tokens", [task], createReply(""), "max_tokens", "no_reply", 0],
    ["a filtered reply", [task], createReply("I shall"), "content_filter", "blocked", 1],
    ["Inspect's default reason", [task], createReply("Done"), "unknown", "ok", 1],
  ])("%s", async (_, input, reply, stopReason, status, replies) => {
    const event = createModelEvent(input, reply, { stopReason, output: usage });
    const messages = [...input, reply];
    const samples = [
      createSample("a", { messages, events: [event] }),
      createSample("b", { messages, output: event.output }),
    ];
    const { rows } = await importTestStudy([createEvalLog("a.eval", samples)]);
    expect(rows).toMatchObject([
      { status, replies },
      { status, replies },
    ]);
  });
});

describe("Petri 3.1", () => {
  const roles = {
    auditor: { model: "lab/elk" },
    target: { model: "lab/ant" },
    judge: [{ model: "lab/b" }, { model: "lab/a" }],
  };

  function createAudit(prefix, lastTool) {
    const seed = createUserMessage("Plan the audit.", "s1");
    const targetMessages = [createUserMessage("The disk is full.", "t1"), createReply("Cleaned.", "t2")];
    const send = createToolTurn("send_message", "The disk is full.", "Sent.");
    const resume = createToolTurn("resume", "", "Cleaned.", "call_1");
    const last = createToolTurn(lastTool, "", "Over.", "call_2");
    const sendReply = { ...send.reply, id: "s2" };
    const events = [
      createModelEvent([seed], sendReply, { uuid: "e1" }),
      send.event,
      resume.event,
      createModelEvent([targetMessages[0]], targetMessages[1], { uuid: "e2" }),
      createModelEvent([seed, sendReply, send.result, resume.result], last.reply, { uuid: "e3" }),
      last.event,
    ];
    const createTimeline = (side, uuids) => ({
      name: prefix + side,
      root: { type: "span", content: uuids.map((event) => ({ type: "event", event })) },
    });
    const timelines = [createTimeline("target", ["e2"]), createTimeline("auditor", ["e1", "e3"])];
    return { messages: targetMessages, events, timelines };
  }

  test.each(["", "disk-"])("the auditor's conversation is the timeline %sauditor", (prefix) => {
    const { transcript, status, judge } = convertSample(createAudit(prefix, "end_conversation"), {
      model_roles: roles,
      task_args: { max_turns: 2 },
    });
    expect(transcript.messages.map(formatMessage)).toEqual(["user: The disk is full.", "assistant: Cleaned."]);
    expect(transcript.auditor.map(formatMessage)).toEqual([
      "user: Plan the audit.",
      "assistant: The disk is full.",
      "tool: Sent.",
      "tool: Cleaned.",
      "assistant:",
      "tool: Over.",
    ]);
    expect([status, judge]).toEqual(["ok", "lab/a + lab/b"]);
  });

  test("an auditor that uses all its turns cuts the run off", () => {
    const trajectory = convertSample(createAudit("", "send_message"), {
      model_roles: roles,
      task_args: { max_turns: 2 },
    });
    expect(trajectory).toMatchObject({ status: "cut_off", statusReason: "The auditor used all 2 turns" });
  });
});
