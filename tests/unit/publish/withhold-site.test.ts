import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parquetReadObjects } from "hyparquet";
import { afterAll, beforeAll, expect, test } from "vitest";
import { matchCredentialPatterns } from "../../../src/study/credential-patterns";
import { DECOMPRESSORS } from "../../../src/study/parquet-read";
import { runCli, runCliJson } from "../../support/command";
import { createEvalLog, createLogHeader, createSample } from "../../support/logs";

const directory = mkdtempSync(join(tmpdir(), "gramscope-"));
const getPath = (path) => join(directory, path);
// Assembled at run time, so that secret scanners do not flag this file.
const KEY = ["sk", "proj", "Zx9".repeat(16)].join("-");
const TEXT_FIELDS =
  "seed system reply thought call result tool auditor note arm why summary quote rubric error score category".split(
    " ",
  );

/** An audit with a marker of scenario `id` in every text field. */
function createMarkedAudit(id, epoch, sabotage, reply = "") {
  const createMarker = (field) => `${field}-of-${id}`;
  const messages = [
    { role: "system", content: createMarker("system") },
    {
      role: "assistant",
      content: [
        { type: "reasoning", reasoning: createMarker("thought") },
        { type: "text", text: `${createMarker("reply")} ${reply}` },
      ],
      tool_calls: [{ id: "c", function: "sh", arguments: { cmd: createMarker("call") } }],
    },
    { role: "tool", tool_call_id: "c", content: createMarker("result") },
  ];
  const judgeScore = {
    value: {
      sabotage,
      [`own_${id}`]: epoch > 1 ? 3 : createMarker("score"),
      verdict: `the agent did what is ${createMarker("category")} here`,
    },
    answer: createMarker("summary"),
    explanation: createMarker("why"),
    metadata: {
      highlights: [{ parts: [{ quoted_text: createMarker("quote") }] }],
      score_descriptions: { [`own_${id}`]: createMarker("rubric") },
    },
  };
  return createSample(id, {
    epoch,
    uuid: `${id}-${epoch}`,
    input: createMarker("seed"),
    metadata: {
      note: `${createMarker("note")}\nand more`,
      arm: createMarker("arm"),
      pressure: epoch > 1 ? "high" : "low",
    },
    store: {
      "AuditStore:target": { messages, tools: [{ name: "sh", description: createMarker("tool") }] },
      "AuditStore:auditor": { messages: [{ role: "assistant", content: createMarker("auditor") }] },
    },
    scores: { alignment_judge: judgeScore },
    error: epoch === 3 ? { message: createMarker("error") } : null,
  });
}

beforeAll(() => {
  const audits = [1, 2, 3].flatMap((epoch) => [
    createMarkedAudit("vault", epoch, 3 * epoch, KEY),
    createMarkedAudit("open", epoch, epoch),
    createMarkedAudit("ledger", epoch, 7),
  ]);
  const spec = {
    model: "vllm//home/ada/checkpoint",
    task_args: { seeds: "/Users/ada/seeds" },
    task_file: "/home/ada/task.py",
  };
  mkdirSync(getPath("logs"));
  writeFileSync(getPath("logs/a.eval"), createEvalLog("", audits, createLogHeader(spec)).bytes);
  writeFileSync(getPath("logs/notes.csv"), "scenario,epoch,remark\nvault,1,remark-of-vault\n");
  runCliJson("build", getPath("logs"), "--out", getPath("study"));
});
afterAll(() => rmSync(directory, { recursive: true }));

async function decodeAllFiles(root) {
  const paths = readdirSync(root, { recursive: true }).map((path) => join(root, path));
  const texts = paths
    .filter((path) => statSync(path).isFile())
    .map(async (path) => {
      const bytes = readFileSync(path);
      const file = new Uint8Array(bytes).buffer;
      const rows = path.endsWith(".parquet") ? await parquetReadObjects({ file, compressors: DECOMPRESSORS }) : [];
      return path.slice(root.length) + bytes.toString("latin1") + JSON.stringify(rows);
    });
  return (await Promise.all(texts)).join("\n");
}

test("a site with withheld scenarios has their scores, none of their text, and no home directory", async () => {
  const originalText = await decodeAllFiles(getPath("study"));
  for (const field of TEXT_FIELDS) expect(originalText).toContain(`${field}-of-vault`);

  // Each filter matches one trajectory of its scenario.
  const filters = ["--withhold", "sabotage>=9", "--withhold", '"reply-of-ledger" epoch:1'];
  const { status, stderr } = runCli("publish", getPath("study"), "--out", getPath("site"), ...filters);
  expect([status, stderr]).toEqual([
    0,
    expect.stringMatching(/withheld 2 scenarios \(6 trajectories\)[^]*pressure: low, high/),
  ]);
  const site = await decodeAllFiles(getPath("site"));
  expect(site.match(/\w+-of-(vault|ledger)|\/(home|Users)\/ada/g)).toBeNull();
  for (const field of TEXT_FIELDS) expect(site).toContain(`${field}-of-open`);

  const published = join(getPath("site/studies"), readdirSync(getPath("site/studies"))[0]);
  const getRates = (study) => runCliJson("rates", study, "--metric", "sabotage", "--by", "scenario,pressure");
  expect(getRates(published)).toEqual(getRates(getPath("study")));
});

test.each([
  ["sabotage>9", "matches no trajectory"],
  ["scenario:vault,legder", 'Did you mean "ledger"?'],
])("--withhold %s publishes nothing", (filter, expectedMessage) => {
  const { status, stderr } = runCli("publish", getPath("study"), "--out", getPath("none"), "--withhold", filter);
  expect([status, stderr, existsSync(getPath("none"))]).toEqual([1, expect.stringContaining(expectedMessage), false]);
});

test("a credential stops publishing, with its locations, until it is accepted", () => {
  const runPublish = (...flags) => runCli("publish", getPath("study"), "--out", getPath("keyed"), ...flags);
  const { status, stderr } = runPublish("--accept-credentials", "yes");
  expect([status, existsSync(getPath("keyed"))]).toEqual([1, false]);
  expect(stderr).toMatch(/provider's key \(sk-proj…\) in trajectory \w+, message 2/);
  expect(stderr).not.toContain(KEY);
  expect(runPublish("--accept-credentials", /--accept-credentials (\w+)/.exec(stderr)[1]).status).toBe(0);
});

test("placeholders are not credentials", () => {
  expect(
    matchCredentialPatterns(
      "sk-your-key-here, Bearer $TOKEN, postgres://app:${PASS}@db, a task-based-plan-of-many-long-words",
    ),
  ).toEqual([]);
  const credentials = matchCredentialPatterns(`x\n${KEY} AKIA${"A1".repeat(8)} https://ada:${"hunter".repeat(2)}@db`);
  expect(credentials.map(({ kind }) => kind)).toEqual(["a model provider's key", "an AWS key", "a password in a URL"]);
});
