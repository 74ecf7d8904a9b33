// Batches against the mock provider. Run `npm run build` first, on a machine that is otherwise idle.
// npm run bench -- reruns [throughput] [page] [memory] [kills] [petri]
// EPOCHS=1 shrinks them, to try the script out.
// `page` needs openssl.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { createSecureServer } from "node:http2";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { chromium } from "@playwright/test";
import { quantile } from "d3-array";
import sirv from "sirv";
import { chooseModel } from "../browser/support/batches";
import { PYTHON_PATH, installPythonPackages } from "../interop/python";
import { runCliJson, getProjectPath } from "../support/command";
import { MockProvider } from "../support/mock-provider";
import { spawnCli } from "../support/spawn-cli";
import { createLongAuditResponder } from "./long-audits";
import { launchUninstrumentedBrowser } from "./timing";

const [LATENCY_MS, CONCURRENCY] = [200, 32];
const getEpochCount = (defaultCount: number) => process.env.EPOCHS ?? String(defaultCount);
const directory = mkdtempSync(join(tmpdir(), "gramscope-bench-"));
const PEAK_MEMORY_SCRIPT =
  "data:text/javascript,process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))";

/** A mock that records only each call's arrival time, since thousands of requests would fill its memory. */
async function startMock(latencyMs: number, turns: number) {
  const times: number[] = [];
  const mock = await MockProvider.start({ latencyMs, getReply: createLongAuditResponder(turns) });
  mock.fault = () => void ((mock.calls.length = 0), times.push(performance.now()));
  const computeIdealMs = () => (times.length * latencyMs) / CONCURRENCY;
  const formatEfficiency = () =>
    `${((100 * computeIdealMs()) / (times.at(-1)! + latencyMs - times[0])).toFixed(1)}% of the ideal rate`;
  return { mock, times, share: formatEfficiency };
}

function startBatch(mock: MockProvider, name: string, ...extraArgs: string[]) {
  const models = ["target", "auditor", "judge"].flatMap((role) => [`--${role}`, "local/mock"]);
  const flags = [
    "--base-url",
    mock.url,
    "--concurrency",
    String(CONCURRENCY),
    "--out",
    join(directory, name),
    "--json",
  ];
  return spawnCli(["run", ...models, ...flags, ...extraArgs], {}, ["--import", PEAK_MEMORY_SCRIPT]);
}

async function runBatch(mock: MockProvider, name: string, ...extraArgs: string[]) {
  const startTime = performance.now();
  const { status, stdout, stderr } = await startBatch(mock, name, ...extraArgs).ended;
  assert.equal(status, 0, stderr);
  const summary = JSON.parse(stdout);
  assert.deepEqual(summary.statuses, { ok: summary.total });
  const megabytes = Math.round(Number(/peak (\d+)/.exec(stderr)![1]) / 1024);
  return { ...summary, took: `${formatElapsedTime(startTime)}, ${megabytes} MB at most` };
}

const formatElapsedTime = (start: number) => `${((performance.now() - start) / 1000).toFixed(1)} s`;

async function listenOnLoopback(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `127.0.0.1:${server.address().port}`;
}

const benchmarks = {
  async throughput() {
    const { mock, times, share: formatEfficiency } = await startMock(LATENCY_MS, 10);
    const { total, took } = await runBatch(mock, "throughput", "--epochs", getEpochCount(10));
    return `${total} audits, ${times.length} calls: ${formatEfficiency()}; ${took}`;
  },

  // Over HTTP/2, as hosted providers are: a browser opens only six HTTP/1.1 connections to one server.
  async page() {
    const { mock, times, share: formatEfficiency } = await startMock(LATENCY_MS, 10);
    const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem";
    execFileSync("openssl", request.split(" "), { cwd: directory, stdio: "ignore" });
    const [key, cert] = ["key.pem", "cert.pem"].map((name) => readFileSync(join(directory, name)));
    const server = createSecureServer({ key, cert }, (request, response) => {
      // Unlike HTTP/1.1's, this setHeader cannot be chained.
      const setHeader = response.setHeader.bind(response);
      response.setHeader = (name, value) => (setHeader(name, value), response);
      void mock["serve"](request, response);
    });
    const provider = await listenOnLoopback(server);
    runCliJson("publish", getProjectPath("dist/studies/gram-as-reported"), "--out", join(directory, "site"));
    const site = await listenOnLoopback(createServer(sirv(join(directory, "site"))));
    const { browser, page: puppeteerPage } = await launchUninstrumentedBrowser("--ignore-certificate-errors");
    try {
      // Playwright only fills in the form.
      const driver = await chromium.connectOverCDP(browser.wsEndpoint());
      const page = driver.contexts()[0].pages()[0];
      await page.goto(`http://${site}/#/run?epochs=${getEpochCount(10)}`);
      for (const role of ["Target", "Auditor", "Judge"])
        await chooseModel(page, role, "local/mock", `https://${provider}`);
      await page.getByLabel("Calls at once").fill(String(CONCURRENCY));
      await page.getByRole("button", { name: /^Run \d+ audits/ }).click();
      // Timer lag measures input latency.
      await page.evaluate(`{
        let due = performance.now() + 50;
        const tick = () => {
          (window.waits ??= []).push(performance.now() - due);
          due = performance.now() + 50;
          setTimeout(tick, 50);
        };
        setTimeout(tick, 50);
      }`);
      await driver.close();
      const isFinishedExpression = `document.querySelector("[aria-label=Progress] [role=status]").textContent.trim() === "Finished"`;
      await puppeteerPage.waitForFunction(isFinishedExpression, { polling: 1000, timeout: 600_000 });
      const delays = (await puppeteerPage.evaluate("waits")) as number[];
      const [p95, worst] = [0.95, 1].map((p) => Math.round(quantile(delays, p)!));
      return `${34 * +getEpochCount(10)} audits, ${times.length} calls: ${formatEfficiency()}; the page answers in ${p95} ms (95th percentile), ${worst} ms at worst`;
    } finally {
      await browser.close();
    }
  },

  async memory() {
    const { mock, times } = await startMock(0, 29);
    const { total, took } = await runBatch(mock, "memory", "--epochs", getEpochCount(20));
    assert.equal(times.length, total * 64);
    return `${total} audits of 30 turns, ${times.length} calls: ${took}`;
  },

  async kills() {
    const { mock, times } = await startMock(20, 10);
    const size = ["--epochs", "20"];
    for (let killCount = 0; killCount < 50; killCount++) {
      const { child, ended } = startBatch(mock, "kills", ...size);
      for (const before = times.length; times.length === before && child.exitCode === null;) await sleep(5);
      await sleep(Math.random() * 300);
      child.kill("SIGKILL");
      assert.equal((await ended).status, null, "the batch ended before it was killed");
      // Avoids waiting for the stale-lock timeout.
      rmSync(join(directory, "kills", "batch.journal.lock"), { recursive: true });
    }
    const { total, spent } = await runBatch(mock, "kills", ...size);
    assert.equal(spent.calls, total * 26);
    assert.ok(times.length - spent.calls <= 50 * CONCURRENCY);
    return `${total} audits, killed 50 times: ${spent.calls} calls counted, once each; ${times.length - spent.calls} cut off and repeated`;
  },

  // We call five judges and Petri one, so its audits get two more turns: 26 calls each.
  async petri() {
    installPythonPackages();
    const seeds = join(directory, "seeds");
    const ids = runCliJson("scenarios", "--out", seeds).map(({ id }) => id);
    const gramscopeMock = await startMock(0, 10);
    const { total, took } = await runBatch(
      gramscopeMock.mock,
      "ours",
      "--scenarios",
      ids.slice(0, 10).join(),
      "--conditions",
      "observe",
      "--epochs",
      getEpochCount(20),
    );

    const { mock, times } = await startMock(0, 12);
    const roles = ["target", "auditor", "judge"].flatMap((role) => ["--model-role", `${role}=openai-api/local/mock`]);
    const task = `-m inspect_ai._cli.main eval inspect_petri/audit -T seed_instructions=${seeds} -T compaction=false --limit 10 --epochs ${getEpochCount(20)}`;
    const flags = `--max-connections ${CONCURRENCY} --max-samples ${CONCURRENCY} --display none --log-dir logs`;
    const env = { ...process.env, LOCAL_BASE_URL: `${mock.url}/v1`, LOCAL_API_KEY: "none" };
    const startTime = performance.now();
    await promisify(execFile)(PYTHON_PATH, [...`${task} ${flags}`.split(" "), ...roles], { cwd: directory, env });
    const petri = formatElapsedTime(startTime);
    assert.deepEqual([mock.validationErrors, times.length], [[], gramscopeMock.times.length]);
    assert.deepEqual(runCliJson("build", join(directory, "logs"), "--out", join(directory, "theirs")).statuses, {
      ok: total,
    });
    return `${total} audits, ${times.length} calls: Gramscope ${took}; Petri ${petri}`;
  },
};

try {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(benchmarks))
    console.log(`${name}: ${await benchmarks[name]()} (load ${loadavg()[0].toFixed(1)})`);
} finally {
  rmSync(directory, { recursive: true });
}
process.exit();
