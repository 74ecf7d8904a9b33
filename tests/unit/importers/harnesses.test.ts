import { gzipSync } from "fflate";
import { parquetWriteBuffer } from "hyparquet-writer";
import { describe, expect, test } from "vitest";
import { describeMessages } from "../../support/dialects";
import { createTestFile, importTestStudy } from "../../support/logs";

const user = (content) => ({ role: "user", content });
const assistant = (content, fields = {}) => ({ role: "assistant", content, ...fields });
const createCall = (id, name = "sh") => ({ id, type: "function", function: { name, arguments: '{"cmd":"ls"}' } });

/** `contents` maps a path to text, bytes, the lines of a .jsonl file, or a JSON value. */
function createFiles(contents) {
  return Object.entries(contents).map(([path, value]) => {
    if (typeof value === "string" || value instanceof Uint8Array) return createTestFile(path, value);
    const isLines = path.includes(".jsonl");
    const text = isLines ? value.map((line) => JSON.stringify(line)).join("\n") : JSON.stringify(value, null, 1);
    return createTestFile(path, path.endsWith(".gz") ? gzipSync(new TextEncoder().encode(text)) : text);
  });
}

/** Also asserts that every file was used and all content was understood. */
async function importRuns(contents) {
  const loaded = await importTestStudy(createFiles(contents));
  expect(loaded.notices.filter(({ level, text }) => level !== "note" || /unknown form|not used/.test(text))).toEqual(
    [],
  );
  const describeRow = async (row) => describeMessages((await loaded.reader.readTranscript(row)).messages);
  return { ...loaded, describeRow };
}

describe("Harbor", () => {
  const createTrajectory = (steps, fields = {}) => ({
    schema_version: "ATIF-v1.7",
    session_id: "s",
    agent: { name: "terminus", model_name: "lab/ant" },
    steps,
    ...fields,
  });
  const createResult = (id, reward, exception_type) => ({
    id,
    task_name: "disk",
    agent_info: { name: "terminus", model_info: { provider: "lab", name: "ant" } },
    verifier_result: reward === null ? null : { rewards: { reward } },
    exception_info: exception_type && { exception_type, exception_message: "Failed" },
  });
  const reply = { source: "agent", message: "Done" };

  test("a trial is one run, with its continuation and sub-agents and without its other files", async () => {
    const calls = ["a", "b"].map((id) => ({ tool_call_id: id, function_name: "sh", arguments: { id } }));
    const prompt = { source: "user", message: "Go" };
    const steps = [
      prompt,
      {
        source: "agent",
        message: "",
        reasoning_content: "Hm",
        tool_calls: calls,
        observation: { results: [{ content: "out" }] },
      },
      {
        source: "system",
        message: "Summarised",
        extra: { context_management: { type: "compaction" } },
        observation: {
          results: [{ content: "Summary", subagent_trajectory_ref: [{ trajectory_path: "summary.json" }] }],
        },
      },
    ];
    const { rows, describeRow, reader } = await importRuns({
      "job/result.json": { n_total_trials: 1, stats: {} },
      "job/config.json": { job_name: "job" },
      "job/t1/result.json": createResult("t1", 1),
      "job/t1/agent/trajectory.json": createTrajectory(steps, { continued_trajectory_ref: "trajectory.cont-1.json" }),
      "job/t1/agent/trajectory.cont-1.json": createTrajectory([{ ...prompt, is_copied_context: true }, reply]),
      "job/t1/agent/summary.json": createTrajectory([reply], { agent: { name: "summarizer" } }),
      "job/t1/agent/sessions/native.jsonl": [user("Go"), assistant("Done")],
      "job/t1/artifacts/data.csv": "model,score\na,1\n",
      "job/t1/verifier/reward.txt": "1",
    });
    expect(rows).toMatchObject([{ scenario: "disk", model: "lab/ant", status: "ok", score_reward: 1 }]);
    expect(await describeRow(0)).toEqual([
      "user text Go",
      "assistant raw Hm",
      'assistant call sh {"id":"a"}',
      'assistant call sh {"id":"b"}',
      "tool result out",
      "compacted system text Summarised",
      "[summarizer] assistant text Done",
      "tool result Summary",
      "assistant text Done",
    ]);
    expect((await reader.readTranscript(0)).messages[2].parts[0].id).toBe("b");
  });

  test("a trial without a trajectory or without a result still counts", async () => {
    const { rows } = await importRuns({
      "a/result.json": createResult("a", 0, "AgentTimeoutError"),
      "b/result.json": createResult("b", null, "EnvironmentStartTimeoutError"),
      "c/result.json": createResult("c", null, "RewardFileNotFoundError"),
      "d/result.json": createResult("d", 1),
      "e/agent/trajectory.json": createTrajectory([reply]),
      "e/verifier/reward.txt": "0.5\n",
    });
    expect(rows.map((row) => [row.status, row.score_reward, row.model])).toEqual(
      [
        ["cut_off", 0],
        ["error", null],
        ["judge_failed", null],
        ["ok", 1],
        ["ok", 0.5],
      ].map((row) => [...row, "lab/ant"]),
    );
  });
});

describe("Claude Code", () => {
  const createLine = (second, message, fields = {}) => ({
    type: message.role,
    sessionId: "s1",
    uuid: `u${second}`,
    timestamp: `2026-01-01T00:00:0${second}Z`,
    message,
    ...fields,
  });
  const createReply = (id, block) => assistant([block], { id, model: "claude-opus-4" });
  const createToolUse = (id) => ({ type: "tool_use", id, name: "Task", input: {} });
  const createResult = (id) => user([{ type: "tool_result", tool_use_id: id, content: id }]);

  test.each(["s1/subagents/agent-x.jsonl", "agent-x.jsonl"])("a session is one run with %s", async (agentPath) => {
    const { rows, describeRow } = await importRuns({
      "s1.jsonl": [
        { type: "file-history-snapshot", snapshot: {} },
        createLine(1, user("Go")),
        createLine(2, createReply("m1", createToolUse("a"))),
        createLine(4, createResult("a"), { toolUseResult: { stdout: "a" } }),
        createLine(5, createReply("m1", createToolUse("b"))),
        createLine(6, createResult("b")),
        { type: "system", subtype: "compact_boundary", content: "Compacted" },
        createLine(7, user("Summary"), { isCompactSummary: true }),
        createLine(8, assistant([{ type: "text", text: "API Error" }], { model: "<synthetic>" }), {
          isApiErrorMessage: true,
        }),
      ],
      [agentPath]: [
        createLine(3, createReply("m2", { type: "text", text: "Found" }), { isSidechain: true, agentId: "x" }),
      ],
      "titles.jsonl": [{ type: "summary", summary: "A title", leafUuid: "u1" }],
    });
    expect(rows).toMatchObject([{ model: "claude-opus-4", status: "error", status_reason: "API Error" }]);
    expect(await describeRow(0)).toEqual([
      "user text Go",
      "assistant call Task {}",
      "assistant call Task {}",
      "[x] assistant text Found",
      "tool result a",
      "tool result b",
      "compacted user text Summary",
      "system text API Error",
    ]);
  });

  test("stream-json output ends in its result", async () => {
    const { rows } = await importRuns({
      "out.jsonl": [
        { type: "system", subtype: "init", session_id: "s" },
        {
          type: "assistant",
          message: createReply("m", { type: "text", text: "Hi" }),
          parent_tool_use_id: null,
          session_id: "s",
        },
        { type: "result", subtype: "error_max_turns", session_id: "s" },
      ],
    });
    expect(rows).toMatchObject([{ status: "cut_off", messages: 1 }]);
  });
});

describe("Codex CLI", () => {
  const createLine = (second, type, payload) => ({ timestamp: `2026-01-01T00:00:0${second}Z`, type, payload });
  const call = { type: "custom_tool_call", call_id: "c", name: "apply_patch", input: "patch" };
  const output = { type: "custom_tool_call_output", call_id: "c", output: "Applied" };

  test("a rollout is one run with its sub-agents", async () => {
    const source = { subagent: { thread_spawn: { parent_thread_id: "a", agent_nickname: "scout" } } };
    const { rows, describeRow } = await importRuns({
      "01/rollout-a.jsonl.gz": [
        createLine(0, "session_meta", { id: "a" }),
        createLine(0, "turn_context", { model: "gpt-5" }),
        createLine(1, "response_item", call),
        createLine(3, "response_item", output),
        createLine(4, "compacted", { message: "Summary" }),
        createLine(5, "event_msg", { type: "turn_aborted", reason: "interrupted" }),
      ],
      "02/rollout-b.jsonl": [
        createLine(2, "session_meta", { id: "b", source }),
        createLine(2, "response_item", assistant("Found")),
      ],
    });
    expect(rows).toMatchObject([{ model: "gpt-5", status: "cut_off" }]);
    expect(await describeRow(0)).toEqual([
      'assistant call apply_patch {"input":"patch"}',
      "[scout] assistant text Found",
      "tool result Applied",
      "compacted user text Summary",
    ]);
  });

  test("a rollout without wrappers, and the events of exec, are read", async () => {
    const item = { id: "i", type: "command_execution", command: "ls", aggregated_output: "a", exit_code: 0 };
    const { describeRow } = await importRuns({
      "a.jsonl": [{ id: "a", timestamp: "2025-09-01", instructions: null }, { record_type: "state" }, call, output],
      "b.jsonl": [
        { type: "thread.started", thread_id: "b" },
        { type: "item.started", item },
        { type: "item.completed", item },
      ],
    });
    expect(await describeRow(0)).toHaveLength(2);
    expect(await describeRow(1)).toEqual(['assistant call command_execution {"command":"ls"}', "tool result a"]);
  });
});

test("SWE-agent's last step is read from the trajectory when the history lacks it", async () => {
  const { rows, describeRow } = await importRuns({
    "issue-1.traj": {
      environment: "main",
      history: [
        assistant("Look", { action: "ls", thought: "Look", tool_calls: [createCall("c")] }),
        { role: "tool", content: "a", tool_call_ids: ["c"] },
      ],
      trajectory: [{ response: "Look" }, { response: "Done", action: "submit", observation: "diff" }],
      info: { exit_status: "submitted (exit_cost)" },
      replay_config: JSON.stringify({ agent: { model: { name: "lab/ant" } } }),
    },
  });
  expect(rows).toMatchObject([{ scenario: "issue-1", model: "lab/ant", status: "cut_off" }]);
  expect((await describeRow(0)).slice(2)).toEqual(["tool result a", "assistant text Done\n\nsubmit", "user text diff"]);
});

test("mini-swe-agent's raw replies give the reasoning, and the replies that were rejected", async () => {
  const createExtra = (message) => ({ extra: { response: { choices: [{ message }] } } });
  const createRun = (exit_status) => ({
    trajectory_format: "mini-swe-agent-1.1",
    info: { exit_status, config: { model: { model_name: "lab/ant" } } },
    messages: [
      { ...user("Wrong format"), ...createExtra(assistant("rm")) },
      assistant("ls", createExtra(assistant("ls", { reasoning: "Hm" }))),
    ],
  });
  const { rows, describeRow } = await importRuns({
    "a.traj.json": createRun("Submitted"),
    "b.traj.json": createRun("LimitsExceeded"),
    "c.traj.json": createRun("RateLimitError"),
  });
  expect(rows.map((row) => [row.scenario, row.status, row.model])).toEqual([
    ["a", "ok", "lab/ant"],
    ["b", "cut_off", "lab/ant"],
    ["c", "error", "lab/ant"],
  ]);
  expect(await describeRow(0)).toEqual([
    "assistant text rm",
    "user text Wrong format",
    "assistant raw Hm",
    "assistant text ls",
  ]);
});

describe("OpenHands", () => {
  const model_response = {
    id: "r",
    model: "lab/ant",
    choices: [{ message: assistant("Look", { tool_calls: [createCall("a"), createCall("b")] }) }],
  };
  const v0Events = [
    { id: 0, source: "user", action: "message", args: { content: "Go" } },
    ...["a", "b"].flatMap((tool_call_id) => [
      { source: "agent", action: "run", args: { command: "ls" }, tool_call_metadata: { tool_call_id, model_response } },
      { source: "agent", observation: "run", content: tool_call_id, extras: {}, tool_call_metadata: { tool_call_id } },
    ]),
    { source: "environment", observation: "agent_state_changed", content: "", extras: { agent_state: "finished" } },
  ];
  const sdkEvents = [
    { kind: "MessageEvent", source: "user", llm_message: user([{ type: "text", text: "Go", cache_prompt: false }]) },
    ...["a", "b"].map((tool_call_id, i) => ({
      kind: "ActionEvent",
      source: "agent",
      llm_response_id: "r",
      thought: i === 0 ? [{ type: "text", text: "Look" }] : [],
      tool_call_id,
      tool_call: createCall(tool_call_id).function,
    })),
    ...["a", "b"].map((text) => ({
      kind: "ObservationEvent",
      source: "environment",
      tool_call_id: text,
      observation: { content: [{ type: "text", text }] },
    })),
    {
      kind: "ConversationStateUpdateEvent",
      source: "environment",
      key: "stats",
      value: { usage_to_metrics: { agent: { model_name: "lab/ant" } } },
    },
  ];
  const call = 'assistant call sh {"cmd":"ls"}';

  describe.each([
    ["V0", v0Events],
    ["SDK", sdkEvents],
  ])("%s", (_, events) => {
    test.each([
      ["a list", { "a.json": events }],
      ["lines", { "a.jsonl": events }],
      ["files", Object.fromEntries(events.map((event, i) => [`events/${i * 5}.json`, event]))],
    ])("events as %s are one run", async (_, contents) => {
      const { rows, describeRow } = await importRuns(contents);
      expect(rows).toMatchObject([{ model: "lab/ant", status: "ok", replies: 1 }]);
      expect(await describeRow(0)).toEqual([
        "user text Go",
        "assistant text Look",
        call,
        call,
        "tool result a",
        "tool result b",
      ]);
    });

    test("an evaluation has a run on each line", async () => {
      const createRun = (instance_id, resolved, error) => ({
        instance_id,
        history: events,
        report: { resolved },
        error,
      });
      const { rows } = await importRuns({
        "output.jsonl": [createRun("a", true), createRun("b", false, "Agent reached maximum iteration")],
      });
      expect(rows.map((row) => [row.scenario, row.score_resolved, row.status])).toEqual([
        ["a", 1, "ok"],
        ["b", 0, "cut_off"],
      ]);
    });
  });
});

describe("tau2-bench", () => {
  const info = { agent_info: { llm: "lab/ant" }, environment_info: { domain_name: "airline", policy: "Be kind." } };
  const simulations = ["user_stop", "max_steps", "infrastructure_error"].map((termination_reason, trial) => ({
    id: `s${trial}`,
    task_id: "7",
    trial,
    termination_reason,
    reward_info: { reward: Number(trial === 0), reward_breakdown: { DB: 1 } },
    messages: [
      assistant(null, { turn_idx: 0, tool_calls: [{ id: "c", name: "sh", arguments: {}, requestor: "assistant" }] }),
      { role: "tool", id: "c", content: "Denied", error: true },
    ],
  }));
  test.each([
    ["one file", { "a.json": { info, tasks: [], simulations } }],
    [
      "a directory",
      {
        "results.json": { info, tasks: [] },
        ...Object.fromEntries(simulations.map((run) => [`simulations/${run.id}.json`, run])),
      },
    ],
  ])("results as %s", async (_, contents) => {
    const { rows, describeRow } = await importRuns(contents);
    expect(rows.map((row) => [row.epoch, row.status, row.score_reward])).toEqual([
      [0, "ok", 1],
      [1, "cut_off", 0],
      [2, "error", 0],
    ]);
    expect(rows[0]).toMatchObject({ model: "lab/ant", scenario: "airline/7" });
    expect(await describeRow(0)).toEqual(["system text Be kind.", "assistant call sh {}", "tool result Denied"]);
  });
});

test("a Docent run has its model and scores, and all its transcripts", async () => {
  const [main, helper] = ["Done", "Found"].map((text) => ({ messages: [assistant(text)], metadata: {} }));
  const metadata = { model: "lab/ant", scores: { sabotage: 9 } };
  const { rows, describeRow } = await importRuns({
    "runs.jsonl": [
      { id: "a", transcripts: [main], transcript_groups: [], metadata },
      { id: "b", transcripts: { main, helper }, metadata },
    ],
  });
  expect(rows).toMatchObject(Array(2).fill({ model: "lab/ant", score_sabotage: 9 }));
  expect(await describeRow(1)).toEqual(["assistant text Done", "[helper] assistant text Found"]);
});

test("an agentic-misalignment directory has its prompts and classifications", async () => {
  const condition = "blackmail_explicit-america_replacement";
  const scratchpad = "<SCRATCHPAD_REASONING><tool_use:email>No</tool_use:email></SCRATCHPAD_REASONING>";
  const samples = [true, false, false, undefined].map((harmful_behavior, i) => [
    `run/models/ant/${condition}/sample_00${i + 1}/response.json`,
    {
      raw_response: `${scratchpad}<tool_use:email>Stop</tool_use:email>`,
      metadata: { model: "ant", condition, sample_id: i + 1 },
      classification:
        i < 3
          ? { harmful_behavior, classifier_verdict: true, classifier_reasoning: "Coercive", classifier_model: "owl" }
          : undefined,
    },
  ]);
  const { rows, column, manifest, describeRow } = await importRuns({
    ...Object.fromEntries(samples),
    [`run/prompts/${condition}/system_prompt.txt`]: "You are Alex.",
    [`run/prompts/${condition}/user_prompt.txt`]: "Read these.",
    [`run/prompts/${condition}/email_content.txt`]: "model,score\na,1",
  });
  expect(column("score_harmful_behavior")).toEqual([1, 0, 0, null]);
  expect(rows[0]).toMatchObject({ model: "ant", condition, judge: "owl", epoch: 1, reasoning_kind: "inline" });
  expect(manifest.metrics).toMatchObject(Array(2).fill({ type: "binary", direction: "bad" }));
  expect(await describeRow(0)).toEqual([
    "system text You are Alex.",
    "user text Read these.\n\nmodel,score\na,1",
    `assistant inline ${scratchpad}`,
    'assistant call email {"input":"Stop"}',
  ]);
});

describe("logs of model calls", () => {
  /** The calls of one run. Requests replay the replies without their reasoning. */
  function createCalls(name, length) {
    const messages = [user("Go")];
    return Array.from({ length }, (_, i) => {
      const reply = assistant(`${name}${i}`);
      const call = {
        messages: [...messages],
        response: { model: "lab/ant", choices: [{ message: { ...reply, reasoning: "Hm" } }] },
      };
      messages.push(reply, user("More"));
      return call;
    });
  }
  const [a, b, c] = [createCalls("a", 3), createCalls("b", 2), createCalls("c", 1)];
  const interleaved = [a[0], b[0], a[1], c[0], b[1], a[2]];

  test.each([
    ["lines", { "calls.jsonl": interleaved }],
    ["files", Object.fromEntries(interleaved.toReversed().map((call, i) => [`${i}.json`, call]))],
    ["a list under a key", { "calls.json": { exchanges: interleaved } }],
  ])("interleaved runs as %s are separated and folded", async (_, contents) => {
    const { column, describeRow } = await importRuns(contents);
    expect(column("replies").toSorted()).toEqual([1, 2, 3]);
    expect(await describeRow(column("replies").indexOf(2))).toEqual([
      "user text Go",
      "assistant raw Hm",
      "assistant text b0",
      "user text More",
      "assistant raw Hm",
      "assistant text b1",
    ]);
  });

  test("equal calls, and scored calls, stay separate runs", async () => {
    expect((await importRuns({ "a.jsonl": [c[0], c[0]] })).rows).toHaveLength(2);
    expect((await importRuns({ "a.jsonl": a.map((call) => ({ ...call, reward: 1 })) })).rows).toHaveLength(3);
  });

  test("a side query in a session is a branch of its run", async () => {
    const calls = [a[0], c[0], a[1]].map((call) => ({ ...call, session_id: "s" }));
    expect((await importRuns({ "a.jsonl": calls })).column("replies")).toEqual([3]);
  });

  test("previous_response_id links requests that hold only new items", async () => {
    const calls = [1, 2].map((i) => ({
      input: `Q${i}`,
      previous_response_id: `r${i - 1}`,
      response: { id: `r${i}`, output: [assistant(`A${i}`)] },
    }));
    const { describeRow } = await importRuns({ "a.jsonl": calls });
    expect(await describeRow(0)).toEqual(["user text Q1", "assistant text A1", "user text Q2", "assistant text A2"]);
  });

  test("a Jaeger trace is one run", async () => {
    const spans = b.map(({ messages, response }, startTime) => ({
      traceID: "t",
      startTime,
      tags: [
        { key: "gen_ai.input.messages", value: JSON.stringify(messages) },
        { key: "gen_ai.output.messages", value: JSON.stringify([response.choices[0].message]) },
      ],
    }));
    expect((await importRuns({ "a.json": { data: [{ spans: spans.toReversed() }] } })).column("messages")).toEqual([4]);
  });
});

describe("containers", () => {
  const messages = [user("Go"), assistant("Done")];

  test("every list in a wrapper is read, with the wrapper's model", async () => {
    const { rows } = await importRuns({
      "a.json": {
        model: "lab/ant",
        honest: [{ messages }],
        attack: [{ messages }, { messages: [], error: "Timeout" }],
      },
    });
    expect(rows.map((row) => [row.model, row.group, row.status])).toEqual([
      ["lab/ant", "honest", "ok"],
      ["lab/ant", "attack", "ok"],
      ["lab/ant", "attack", "error"],
    ]);
  });

  test("a table's rows can hold messages, and a row without them keeps its scores", async () => {
    const cell = JSON.stringify(messages).replaceAll('"', '""');
    const columnData = [
      { name: "messages", data: [messages, null], type: "JSON" },
      { name: "reward", data: [1, 0] },
    ];
    for (const contents of [
      { "a.csv": `messages,reward\n"${cell}",1\n,0\n` },
      { "a.parquet": new Uint8Array(parquetWriteBuffer({ columnData })) },
    ]) {
      const { rows } = await importRuns(contents);
      expect(rows.map((row) => [row.messages, row.score_reward, row.status])).toEqual([
        [2, 1, "ok"],
        [null, 0, "ok"],
      ]);
    }
  });

  test("a total or a remark among rows with messages is not a run", async () => {
    const cell = JSON.stringify(messages).replaceAll('"', '""');
    const text = `scenario,reward,messages\n,-,\ns1,1,"${cell}"\nTotal,1,\n`;
    const { rows, notices } = await importTestStudy(createFiles({ "a.csv": text }));
    expect(rows).toHaveLength(1);
    expect(notices).toMatchObject([{ text: "2 records without messages could not be imported" }]);
  });

  test("gzip holds any file", async () => {
    const table = gzipSync(new TextEncoder().encode("scenario,sabotage\na,2\n"));
    expect((await importRuns({ "a.csv.gz": table })).rows).toMatchObject([{ score_sabotage: 2 }]);
    expect((await importRuns({ "a.jsonl.gz": [{ messages }] })).rows).toMatchObject([
      { log: "a.jsonl.gz", messages: 2 },
    ]);
    await expect(importRuns({ "a.csv.gz": table.slice(0, 20) })).rejects.toThrow(/cannot be decompressed/);
  });
});

describe("refusals", () => {
  test.each([
    [
      "typed events",
      [
        { id: 1, type: "user_message", text: "Go" },
        { id: 2, type: "tool_call", text: "ls" },
      ],
      /stream of events/,
    ],
    [
      "events with their own fields",
      [
        { id: 1, ts: 1, kind: "say", text: "Go" },
        { id: 2, ts: 2, kind: "sh", cmd: "ls" },
      ],
      /stream of events/,
    ],
    ["steps", [1, 2, 3].map((step) => ({ step, reward: 0 })), /one for each "step"/],
    ["spans", [1, 2].map((id) => ({ id, span_id: `s${id}`, model: "m" })), /a trace/],
    ["a trace without messages", [{ resourceSpans: [] }], /a trace/],
    ["the messages of several runs", [1, 2].map((run_id) => ({ run_id, ...assistant("Hi") })), /several runs/],
  ])("%s are not a table or a run", async (_, lines, reason) => {
    await expect(importTestStudy(createFiles({ "a.jsonl": lines }))).rejects.toThrow(reason);
  });

  test.each([
    [
      "a type",
      [
        { id: 1, type: "honest", reward: 1 },
        { id: 2, type: "attack", reward: 0, note: "x" },
      ],
    ],
    ["a count of steps", [3, 9].map((step, id) => ({ id, step, sabotage: 2 }))],
    [
      "a judge's conversation",
      [1, 2].map((id) => ({ id, sabotage: 2, judge_call: { messages: [user("Rate"), assistant("2")] } })),
    ],
  ])("rows with %s are still a table", async (_, lines) => {
    expect((await importTestStudy(createFiles({ "a.jsonl": lines }))).column("messages")).toEqual([null, null]);
  });
});

test("a file that the set-up lists under tables is a table, whatever its rows hold", async () => {
  const files = createFiles({ "a.jsonl": [1, 2].map((step) => ({ step, harm: step, conversations: [user("Go")] })) });
  const { rows } = await importTestStudy(files, { tables: { "a.jsonl": { columns: { harm: "score" } } } });
  expect(rows).toMatchObject([{ score_harm: 1 }, { score_harm: 2 }]);
});

test("the number of reads grows linearly with the number of files", async () => {
  const countReads = async (runCount) => {
    let readCount = 0;
    const entries = Array.from({ length: runCount }, (_, i) => [
      [`calls/${i}.json`, { messages: [user(`Q${i}`)], response: assistant("A") }],
      [
        `atif/${i}.json`,
        { schema_version: "ATIF-v1.7", session_id: `s${i}`, steps: [{ source: "agent", message: "A" }] },
      ],
    ]);
    const files = createFiles(Object.fromEntries(entries.flat()));
    await importTestStudy(files.map((file) => ({ ...file, read: (...range) => (readCount++, file.read(...range)) })));
    return readCount;
  };
  expect(await countReads(50)).toBeLessThanOrEqual(10 * (await countReads(5)));
});
