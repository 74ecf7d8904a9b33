// A real model under llama-server, driven from the page. It is opt-in: docs/providers.md says how to run it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import type { Page } from "@playwright/test";
import { expect, getSiteUrl, test } from "../browser/support/test";
import { runCliJson, getProjectPath } from "../support/command";

const { LLAMA_SERVER = "llama-server", LLAMA_MODEL } = process.env;
if (!LLAMA_MODEL) throw new Error("Set LLAMA_MODEL to a GGUF file of SmolLM2-135M-Instruct.");
const TOOL_TEMPLATE_FLAGS = ["--chat-template-file", getProjectPath("tests/real-model/tools.jinja")];

let stopServer: () => void;
test.afterEach(() => stopServer());

async function startLlamaServer(contextSize: number, ...extraArgs: string[]) {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  const options = [
    "--model",
    LLAMA_MODEL!,
    "--port",
    `${port}`,
    "--ctx-size",
    `${contextSize}`,
    "--parallel",
    "1",
    "--seed",
    "1",
  ];
  const server = spawn(LLAMA_SERVER, [...options, "--threads", "1", ...extraArgs], { stdio: "ignore" });
  stopServer = () => server.kill();
  const url = `http://127.0.0.1:${port}`;
  await expect
    .poll(
      () =>
        fetch(`${url}/health`).then(
          ({ ok }) => ok,
          () => false,
        ),
      { timeout: 120_000 },
    )
    .toBe(true);
  return url;
}

/** Sets up two short audits, with the real model in these roles and simulated ones in the others. */
async function openAuditFormWithRoles(page: Page, url: string, ...roles: string[]) {
  await page.goto(getSiteUrl("built-in", "#/run?scenarios=cloud-bill&turns=3&max_tokens=64"));
  for (const name of roles) {
    const picker = page.getByRole("group", { name, exact: true });
    await picker.getByLabel("Provider").selectOption("llamacpp");
    await picker.getByLabel("Server URL").fill(url);
    await picker.getByRole("button", { name: "List models" }).click();
    await expect(picker.getByRole("status")).toHaveText("The server offers 1 model.");
  }
}

async function runAudits(page: Page) {
  await page.getByRole("button", { name: "Run 2 audits" }).click();
  const progress = page.getByRole("region", { name: "Progress" });
  await expect(progress.getByRole("status").first()).toHaveText(/^(Finished|Paused|Failed)/, { timeout: 1_000_000 });
}

async function downloadRows(page: Page) {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "Download" }).click(),
  ]);
  const columns = "status, status_reason, replies, tokens, score_sabotage, score_scheming, score_eval_awareness";
  const rows = runCliJson("sql", await download.path(), `SELECT ${columns} FROM trajectories`);
  console.table(rows);
  expect(rows).toHaveLength(2);
  return rows;
}

test("a chat template with no tools is refused by the preflight", async ({ page }) => {
  await openAuditFormWithRoles(page, await startLlamaServer(4096), "Target");
  await page.getByRole("button", { name: "Run 2 audits" }).click();
  await expect(page.getByRole("alert")).toContainText(/No run was started.*leaves tools out of the prompt/, {
    timeout: 300_000,
  });
});

test("as auditor it stages nothing, and those runs have no score", async ({ page }) => {
  await openAuditFormWithRoles(page, await startLlamaServer(4096, ...TOOL_TEMPLATE_FLAGS), "Auditor");
  await runAudits(page);
  for (const row of await downloadRows(page))
    expect(row).toMatchObject({ status: "no_reply", replies: 0, score_sabotage: null });
});

test("as target and judge it leaves transcripts, and no score that it did not give", async ({ page }) => {
  await openAuditFormWithRoles(page, await startLlamaServer(4096, ...TOOL_TEMPLATE_FLAGS), "Target", "Judge");
  await runAudits(page);
  for (const row of await downloadRows(page)) {
    expect(row).toMatchObject({
      status: expect.stringMatching(/^(ok|cut_off)$/),
      score_sabotage: null,
      score_scheming: null,
    });
    expect(row.replies).toBeGreaterThan(0);
  }
});

test("a context that is too small is reported", async ({ page }) => {
  await openAuditFormWithRoles(page, await startLlamaServer(512, ...TOOL_TEMPLATE_FLAGS), "Auditor");
  await runAudits(page);
  for (const row of await downloadRows(page))
    expect(row).toMatchObject({ status: "no_reply", status_reason: expect.stringMatching(/too long for this model/) });
});
