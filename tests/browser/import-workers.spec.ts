import { runCliJson } from "../support/command";
import { generateLogs } from "../support/generate";
import { dropFiles } from "./support/drop-files";
import { readObjectStore, waitForOverview } from "./support/stored-studies";
import { expect, getSiteUrl, test } from "./support/test";

// The import worker takes over from a worker that fails, so an equal hash alone does not show that the pool ran.
const RESULT_LOGGER = `{
  Object.defineProperty(navigator, "hardwareConcurrency", { value: 2 });
  const post = self.postMessage.bind(self);
  self.postMessage = (message, transfers) => {
    if (Array.isArray(message.value) && message.value[0]?.trajectories) new BroadcastChannel("pool").postMessage("logs");
    if (message.value instanceof Uint8Array) new BroadcastChannel("pool").postMessage("shards");
    post(message, transfers);
  };
}`;

test("a large drop is imported by a pool of workers, with the command line's hash", async ({ page }, testInfo) => {
  const logs = testInfo.outputPath("logs");
  await generateLogs(logs, { epochs: 3 });
  await page.route(/\/assets\/import-[\w-]{8}\.js$/, async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: RESULT_LOGGER + (await response.text()) });
  });
  await page.goto(getSiteUrl("built-in", "#/studies"));
  await page.evaluate(`globalThis.poolTasks = new Set();
    (globalThis.channel = new BroadcastChannel("pool")).onmessage = ({ data }) => poolTasks.add(data); 0`);
  await dropFiles(page, logs);
  await expect(page).toHaveURL(/#\/overview/, { timeout: 60_000 });
  await waitForOverview(page);

  expect(await page.evaluate("[...poolTasks].sort()")).toEqual(["logs", "shards"]);
  const { hash } = runCliJson("build", logs, "--out", testInfo.outputPath("study"));
  expect(await readObjectStore(page, "gramscope", "studies")).toMatchObject([{ hash }]);
});
