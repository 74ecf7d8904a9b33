import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { spawn } from "node:child_process";
import { zipSync } from "fflate";
import { parquetWriteBuffer } from "hyparquet-writer";
import { CLI_PATH } from "../support/command";
import { hasCorpus } from "../support/corpus";
import { startMockGitHub } from "../support/mock-sources/github";
import { startMockHub } from "../support/mock-sources/hub";
import { readPublicRepositories } from "../support/mock-sources/public-studies";
import { startFileServer } from "../support/mock-sources/server";
import { spawnCli } from "../support/spawn-cli";
import { openView, waitForOverview, writeLog } from "./support/stored-studies";
import { applyFilter, expect, getRowCountOutput, test } from "./support/test";

const TOKEN = "hf_plantedToken0123456789";

/** Runs `gramscope open`, which passes the mocks' endpoints to the page. */
async function startApp(env, ...inputs) {
  const args = [CLI_PATH, "open", ...inputs, "--port", "0", "--no-browser", "--json"];
  const child = spawn(process.execPath, args, { env: { ...env, XDG_CACHE_HOME: test.info().outputPath("cache") } });
  stopFunctions.push(() => child.kill());
  return { url: JSON.parse(String(await once(child.stdout, "data"))).url, stop: () => child.kill() };
}
const stopFunctions = [];
test.afterEach(() => stopFunctions.splice(0).forEach((stop) => stop()));

async function submitUrl(page, url) {
  await page.getByRole("textbox", { name: "URL of a study" }).fill(url);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("group", { name: "Files to download" })).toBeVisible();
}

const clickDownload = (page) => page.getByRole("button", { name: "Download and open" }).click();

async function deriveFactor(page, name, pattern) {
  await openView(page, "Set-up");
  await page.getByRole("button", { name: "Add a factor" }).click();
  await page.getByLabel("Name", { exact: true }).fill(name);
  await page.getByLabel("Pattern").fill(pattern);
  await expect(page.getByRole("group", { name: `Values of ${name}` })).toBeVisible();
  await page.getByRole("button", { name: /^Apply/ }).click();
  await waitForOverview(page);
}

async function readShareLink(page) {
  await page.getByRole("button", { name: "Share" }).click();
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
  await page.keyboard.press("Escape");
  return link;
}

/** Shares the list that `filter` selects, and its first transcript's second message. */
async function shareSet(page, filter, rowCountText) {
  await openView(page, "Trajectories");
  await applyFilter(page, filter);
  await expect(getRowCountOutput(page)).toHaveText(rowCountText);
  const setLink = await readShareLink(page);
  await page.getByRole("row").last().getByRole("link").click();
  await page.getByRole("button", { name: "Copy a link to message 2" }).click();
  await expect(page.getByText("Copied")).toBeVisible();
  const messageLink = await page.evaluate(() => navigator.clipboard.readText());
  const messageText = await page.locator('[data-message="2"] .verbatim').allTextContents();
  return { setLink, messageLink, messageText, rowCountText };
}

/** An equal link means an equal hash, set-up, source and list of members. */
async function expectSameSet(page, { setLink, messageLink, messageText, rowCountText }) {
  await expect(getRowCountOutput(page)).toHaveText(rowCountText);
  const readParams = (link) => Object.fromEntries(new URLSearchParams(link.split("?")[1]));
  expect(Object.keys(readParams(setLink))).toEqual(expect.arrayContaining(["source", "setup", "h", "members"]));
  expect(readParams(await readShareLink(page))).toEqual(readParams(setLink));
  await page.goto(messageLink);
  await expect(page.locator("article[aria-current] .verbatim")).toHaveText(messageText);
}

/** Every string and Blob in the page's storage, and its URL. */
function readStorage(page) {
  return page.evaluate(async () => {
    const waitForRequest = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const texts = [location.href, JSON.stringify([localStorage, sessionStorage]), document.cookie];
    for (const { name } of await indexedDB.databases()) {
      const database = await waitForRequest(indexedDB.open(name));
      for (const storeName of database.objectStoreNames) {
        for (const method of ["getAll", "getAllKeys"]) {
          for (const value of await waitForRequest(database.transaction(storeName).objectStore(storeName)[method]()))
            texts.push(
              value instanceof Blob || value instanceof Uint8Array
                ? await new Blob([value]).text()
                : JSON.stringify(value),
            );
        }
      }
    }
    return texts.join();
  });
}

test.describe("with the app installed", () => {
  test.use({ serviceWorkers: "allow" });

  test("a repository's study opens from its link in a fresh profile, and then offline", async ({
    page,
    freshPage,
  }, info) => {
    const readLog = (tag) => readFileSync(writeLog(info.outputPath("log.jsonl"), tag));
    const geodeFiles = hasCorpus && Object.values(readPublicRepositories()["mangowhoiscloud/geode"].refs)[0];
    const readCorpusLog = (name) => geodeFiles[`docs/self-improving/petri-bundle/logs/${name}`];
    const logs = hasCorpus
      ? {
          "logs/geode-1.eval": readCorpusLog("geode-13-v3.eval"),
          "logs/vanilla-1.eval": readCorpusLog("n5-gpt55-vanilla-seed1.eval"),
        }
      : { "logs/geode-1.jsonl": readLog("a"), "logs/vanilla-1.jsonl": readLog("b") };
    const files = { ...logs, "pilot/old.jsonl": readLog("pilot"), "main.py": "print()" };
    const github = await startMockGitHub({ "lab/runs": { refs: { main: files }, lfs: /vanilla/ } });
    const app = await startApp(github.env);

    await page.goto(app.url);
    await submitUrl(page, "https://github.com/lab/runs");
    await page.getByRole("checkbox", { name: /pilot/ }).first().uncheck();
    await clickDownload(page);
    await waitForOverview(page);
    await expect(page.getByText("2 of its 3 data files")).toBeVisible();
    await deriveFactor(page, "scaffold", "(geode|vanilla)");
    const shared = await shareSet(
      page,
      "scaffold:vanilla",
      hasCorpus ? "13 of 26 trajectories" : "8 of 16 trajectories",
    );
    expect(shared.setLink).toContain(`/tree/${github.getCommitId("lab/runs", "main")}`);
    expect(github.raw.requests.filter(({ path }) => !path.includes("/logs/"))).toEqual([]);

    github.api.requests.length = github.raw.requests.length = 0;
    const recipient = await freshPage();
    await recipient.goto(shared.setLink);
    await expect(recipient.getByRole("main")).toContainText(/github\.com\/lab\/runs.*Download\s*[\d.]+ [kM]B/s);
    expect([...github.api.requests, ...github.raw.requests]).toEqual([]);
    await clickDownload(recipient);
    await expectSameSet(recipient, shared);

    await recipient.evaluate(() => navigator.serviceWorker.ready);
    github.stop();
    app.stop();
    await recipient.goto("about:blank");
    await recipient.goto(shared.setLink);
    await expectSameSet(recipient, shared);
  });
});

test("a gated dataset of Parquet opens with a token, which goes only to the Hub", async ({ page, freshPage }) => {
  const MESSAGE_SCHEMA = [
    { name: "root", num_children: 2 },
    { name: "reward", type: "DOUBLE", repetition_type: "REQUIRED" },
    { name: "messages", repetition_type: "OPTIONAL", converted_type: "LIST", num_children: 1 },
    { name: "list", repetition_type: "REPEATED", num_children: 1 },
    { name: "element", repetition_type: "OPTIONAL", num_children: 2 },
    ...["role", "content"].map((name) => ({
      name,
      type: "BYTE_ARRAY",
      converted_type: "UTF8",
      repetition_type: "OPTIONAL",
    })),
  ];
  const createParquet = (split) => {
    const createMessages = (index) =>
      ["user", "assistant"].map((role) => ({ role, content: `${role} ${split} ${index}` }));
    const columnData = [
      { name: "reward", data: [0, 1, 1] },
      { name: "messages", data: [0, 1, 2].map(createMessages) },
    ];
    return Buffer.from(parquetWriteBuffer({ schema: MESSAGE_SCHEMA, columnData }));
  };
  const files = {
    "data/train-0.parquet": createParquet("train"),
    "data/test-0.parquet": createParquet("test"),
    "README.md": "# Runs",
  };
  const hub = await startMockHub(
    { "lab/runs": { refs: { main: files }, isGated: true } },
    { token: TOKEN, pageSize: 2 },
  );
  const app = await startApp(hub.env);
  async function downloadWithToken(page) {
    await clickDownload(page);
    await expect(page.getByRole("alert")).toContainText("is gated");
    await page.getByLabel("Hugging Face token").fill(TOKEN);
    await page.keyboard.press("Enter");
  }

  await page.goto(app.url);
  await submitUrl(page, "hf://datasets/lab/runs");
  await downloadWithToken(page);
  await waitForOverview(page);
  await deriveFactor(page, "part", "(train|test)");
  const shared = await shareSet(page, "part:test", "3 of 6 trajectories");

  const recipient = await freshPage();
  await recipient.goto(shared.setLink);
  await downloadWithToken(recipient);
  await expectSameSet(recipient, shared);
  hub.stop();
  await recipient.goto(shared.setLink);
  await expectSameSet(recipient, shared);

  const storageText = await readStorage(page);
  expect(storageText).toContain("huggingface.co/datasets/lab/runs");
  expect(hub.cdn.requests.filter(({ method }) => method === "GET")).toHaveLength(4);
  expect(storageText + JSON.stringify([shared, hub.cdn.requests])).not.toContain(TOKEN);
});

test("a zip URL on the command line gives a link, which detects a changed zip", async ({ page, freshPage }, info) => {
  const createZip = (...tags) =>
    zipSync(
      Object.fromEntries(
        tags.map((tag) => [`runs/${tag}.jsonl`, readFileSync(writeLog(info.outputPath("log.jsonl"), tag))]),
      ),
    );
  const originalZip = createZip("base", "red");
  const files = { "runs.zip": originalZip };
  const server = await startFileServer(files);
  const app = await startApp({}, `${server.url}/runs.zip`);
  await page.goto(app.url);
  await deriveFactor(page, "arm", "(base|red)");
  const shared = await shareSet(page, "arm:red", "8 of 16 trajectories");

  files["runs.zip"] = createZip("base");
  const recipient = await freshPage();
  await recipient.goto(shared.setLink);
  await clickDownload(recipient);
  await expect(recipient.getByRole("alert")).toContainText("has changed since the link was made");
  files["runs.zip"] = originalZip;
  await recipient.reload();
  await clickDownload(recipient);
  await expectSameSet(recipient, shared);

  // With the server stopped, `build` reads the pinned zip from the cache that `open` filled.
  server.stop();
  const params = new URLSearchParams(shared.setLink.split("?")[1]);
  writeFileSync(info.outputPath("setup.yaml"), 'factors: {arm: {from: file, match: "(base|red)"}}');
  const args = [
    "build",
    params.get("source"),
    "--config",
    info.outputPath("setup.yaml"),
    "--out",
    info.outputPath("study"),
    "--json",
  ];
  const { stdout, stderr } = await spawnCli(args, { XDG_CACHE_HOME: info.outputPath("cache") }).ended;
  expect(stdout, stderr).toContain(`"hash": "${params.get("h")}`);
});
