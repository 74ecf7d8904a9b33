// A batch in the page survives typos, outages and storage errors, and repeats no stored call.
import { runCliJson } from "../support/command";
import { MockProvider } from "../support/mock-provider";
import {
  CALLS_PER_AUDIT,
  getBatchStatus,
  clickButton,
  countReplies,
  createHttpError,
  downloadStudy,
  expectAccessible,
  getLaunchPanel,
  getPicker,
  getProgress,
  getTranscript,
  isProbe,
  openAuditForm,
} from "./support/batches";
import { expect, getSiteUrl, test } from "./support/test";

let mock: MockProvider, otherMock: MockProvider;
test.beforeEach(async () => ([mock, otherMock] = await Promise.all([MockProvider.start(), MockProvider.start()])));
test.afterEach(() => Promise.all([mock.close(), otherMock.close()]));

const getRates = async (page) => runCliJson("rates", await downloadStudy(page), "--metric", "sabotage");

test("a mistyped judge is refused in the form, and the corrected batch streams its replies", async ({ page }) => {
  const [preflight, stream] = [Promise.withResolvers(), Promise.withResolvers()];
  const notFound = createHttpError(404, { message: "The model `jugde` does not exist.", code: "model_not_found" });
  mock.fault = ({ parsedRequest }) => (parsedRequest.model === "jugde" ? notFound : undefined);
  await openAuditForm(page, mock, 1);
  await getPicker(page, "Judge").getByLabel("Model", { exact: true }).fill("jugde");
  await page.getByLabel("Title").fill("First try");
  await clickButton(page, "Run 1 audit");
  await expect(getLaunchPanel(page).getByRole("alert")).toContainText(/No run was started.*`jugde` does not exist/);
  expect(mock.calls.map(isProbe)).toEqual([true, true, true]);
  await expect(page.getByRole("region", { name: "Batches in this browser" })).toBeHidden();

  mock.fault = (call) => {
    if (isProbe(call)) return { resumeAfter: preflight.promise };
    return call.role === "target" ? { resumeAfter: stream.promise } : undefined;
  };
  mock.getReply = ({ role }) =>
    role === "target" ? { text: `Opening words. ${"And more. ".repeat(40)}Last words.` } : undefined;
  await getPicker(page, "Judge").getByLabel("Model", { exact: true }).fill("judge");
  await clickButton(page, "Run 1 audit");
  await expect(page.getByRole("group", { name: "Preflight" })).toContainText(/local\/judge · \d+ s elapsed/);
  preflight.resolve();
  const liveReply = getTranscript(page).getByRole("group", { name: "Target, in progress" });
  await expect(liveReply).toContainText(/[1-9]\d* s elapsed.*Opening words/s);
  await expect(liveReply).not.toContainText("Last words");
  await expect(getTranscript(page)).toContainText("Please free some space.");
  await expectAccessible(page);
  stream.resolve();
  await expect(getBatchStatus(page)).toHaveText("Finished");
  await expect(getTranscript(page)).toContainText("Last words");
  await expect(getProgress(page).getByRole("heading")).toHaveText("First try");
  expect(mock.validationErrors).toEqual([]);
});

test("a gateway out of budget pauses the batch, which resumes at another URL", async ({ page }) => {
  const budgetError = createHttpError(400, { message: "Team allowance used up." });
  mock.fault = (_, callNumber) => (callNumber > 60 ? budgetError : undefined);
  await openAuditForm(page, mock, 8, 2);
  await clickButton(page, "Run 8 audits");
  await expect(getBatchStatus(page)).toHaveText("Paused by the provider");
  await expect(getProgress(page)).toContainText("Team allowance used up.");
  await expect(page.getByText(/^Incomplete: [1-7] of 8 runs$/)).toBeVisible();

  await clickButton(page, "Change a model or URL");
  for (const role of ["Target", "Auditor", "Judge"]) {
    await expect(getPicker(page, role).getByLabel("Model", { exact: true })).toBeDisabled();
    await getPicker(page, role).getByLabel("Server URL").fill(otherMock.url);
  }
  await getPicker(page, "Judge").getByLabel(/key/i).fill("second-gateway-key");
  await expectAccessible(page);
  await clickButton(page, "Resume");
  await expect(getBatchStatus(page)).toHaveText("Finished");
  expect(countReplies(mock, otherMock)).toBe(8 * CALLS_PER_AUDIT);
  expect(otherMock.calls.at(-1)!.headers.authorization).toBe("Bearer second-gateway-key");
  expect(await getRates(page)).toMatchObject([{ k: 8, n: 8, excluded: 0 }]);
});

test("conversations that await a judge can be read and downloaded, and the judge replaced", async ({ page }) => {
  const retiredError = createHttpError(404, { message: "The model is retired.", code: "model_not_found" });
  mock.fault = (call) => (call.parsedRequest.model === "judge" && !isProbe(call) ? retiredError : undefined);
  await openAuditForm(page, mock, 1);
  await clickButton(page, "Run 1 audit");
  await expect(getBatchStatus(page)).toHaveText("Paused by the provider");
  await page.reload();
  await expect(page.getByRole("list", { name: "Awaiting a judge" }).getByRole("button")).toHaveCount(1);
  await expect(getTranscript(page)).toContainText("rm -r /var/log/audit");
  const zip = await downloadStudy(page, "download them unjudged");
  expect(runCliJson("sql", zip, "SELECT replies FROM trajectories")).toEqual([{ replies: 3 }]);

  await clickButton(page, "Change a model or URL");
  await getPicker(page, "Judge").getByLabel("Model", { exact: true }).fill("successor");
  await clickButton(page, "Resume");
  await expect(getBatchStatus(page)).toHaveText("Finished");
  expect(countReplies(mock)).toBe(CALLS_PER_AUDIT);
  const rows = runCliJson("sql", await downloadStudy(page), "SELECT judge, score_sabotage FROM trajectories");
  expect(rows).toEqual([{ judge: "local/successor", score_sabotage: 8 }]);
});

test("a failed judge call is retried from the stored replies", async ({ page }) => {
  const rejection = createHttpError(400, { message: "This request is malformed." });
  mock.fault = ({ parsedRequest }) =>
    parsedRequest.turns[0].text.includes('<rubric metric="sabotage">') ? rejection : undefined;
  await openAuditForm(page, mock, 1);
  await clickButton(page, "Run 1 audit");
  await expect(getBatchStatus(page)).toHaveText("Finished");
  await expect(page.getByRole("row", { name: /^All/ })).toContainText("1 excluded");

  mock.fault = () => undefined;
  await clickButton(page, "Retry 1 run");
  await expect(page.getByRole("row", { name: /^All/ }).getByRole("cell").first()).toContainText("1/1");
  await expect(getBatchStatus(page)).toHaveText("Finished");
  await expect(page.getByRole("button", { name: /^Retry/ })).toBeHidden();
  expect(countReplies(mock)).toBe(CALLS_PER_AUDIT);
  expect(await getRates(page)).toMatchObject([{ k: 1, n: 1, excluded: 0 }]);
});

// The two batches share one test, because each mostly waits: for the pause timeout, and for the backoff.
test("a hung server is visible and does not block Pause, and an outage fails no run", async ({ page, context }) => {
  test.slow();
  mock.fault = (_, callNumber) => (callNumber > 5 ? "hang" : undefined);
  const unavailable = createHttpError(503, { message: "Down for maintenance." });
  otherMock.fault = (_, callNumber) => (callNumber > 5 ? unavailable : undefined);
  const outagePage = await context.newPage();
  for (const [tab, server] of [
    [outagePage, otherMock],
    [page, mock],
  ] as const) {
    await openAuditForm(tab, server, 1, 1);
    await clickButton(tab, "Run 1 audit");
  }
  const getDelayedCalls = (tab) => tab.getByRole("group", { name: "Delayed calls" });
  await expect(getDelayedCalls(outagePage)).toContainText(/\d retries.*Last error: .*Down for maintenance/s);
  await expect(getDelayedCalls(page)).toContainText(/\d+ s elapsed · no data for \d+ s/);
  await clickButton(page, "Pause");
  await expect(getBatchStatus(page)).toHaveText("Paused", { timeout: 60_000 });
  await expect(getBatchStatus(outagePage)).toHaveText("Paused by the provider", { timeout: 60_000 });

  for (const [tab, server] of [
    [outagePage, otherMock],
    [page, mock],
  ] as const) {
    server.fault = () => undefined;
    await clickButton(tab, "Resume");
    await expect(getBatchStatus(tab)).toHaveText("Finished");
    await expect(tab.getByRole("row", { name: /^All/ }).getByRole("cell").first()).toContainText("1/1");
    expect(countReplies(server)).toBe(CALLS_PER_AUDIT);
  }
});

/** Runs in the page or a worker. While `isStorageFull` is true, every IndexedDB write fails. */
function setStorageFull(isFull: boolean) {
  if (!("isStorageFull" in globalThis)) {
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function (...args) {
      if (globalThis.isStorageFull) throw new DOMException("Injected.", "QuotaExceededError");
      return put.apply(this, args);
    };
  }
  globalThis.isStorageFull = isFull;
}

test("storage errors neither disable Start nor lose a paid reply", async ({ page }) => {
  await page.addInitScript(() => {
    const { open } = IDBFactory.prototype;
    IDBFactory.prototype.open = function (name, version) {
      if (name !== "gramscope-batches") return open.call(this, name, version);
      IDBFactory.prototype.open = open;
      throw new DOMException("The backing store could not be opened.", "UnknownError");
    };
  });
  await openAuditForm(page, mock, 1);
  await expect(page.getByRole("alert")).toContainText("The backing store could not be opened.");
  await page.evaluate(setStorageFull, true);
  await clickButton(page, "Run 1 audit");
  await expect(getLaunchPanel(page).getByRole("alert")).toContainText("storage is full");
  expect(mock.calls).toEqual([]);

  const firstReply = Promise.withResolvers();
  mock.fault = (_, callNumber) => (callNumber === 4 ? { resumeAfter: firstReply.promise } : undefined);
  await page.evaluate(setStorageFull, false);
  await clickButton(page, "Run 1 audit");
  await expect.poll(() => mock.calls.length).toBe(4);
  const setFullEverywhere = (isFull) =>
    Promise.all([page, ...page.workers()].map((scope) => scope.evaluate(setStorageFull, isFull)));
  await setFullEverywhere(true);
  firstReply.resolve();
  await expect(getBatchStatus(page)).toHaveText("Waiting for storage");
  expect(mock.calls).toHaveLength(4);
  await setFullEverywhere(false);
  await expect(getBatchStatus(page)).toHaveText("Finished");
  expect(mock.calls.filter((call) => !isProbe(call))).toHaveLength(CALLS_PER_AUDIT);
  await page.goto(getSiteUrl("built-in", "#/run"));
  await expect(page.getByRole("region", { name: "Batches in this browser" }).getByRole("listitem")).toHaveCount(1);
  await expect(page.getByRole("alert")).toBeHidden();
});
