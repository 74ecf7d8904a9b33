import { readFileSync } from "node:fs";
import { unzipSync } from "fflate";
import { runCliJson } from "../support/command";
import { decodeStudyText } from "../support/study-text";
import { MOCK_KEY, MockProvider, TRANSIENT_FAULTS } from "../support/mock-provider";
import {
  getBatchStatus,
  chooseModel,
  clickButton,
  downloadStudy,
  dumpBrowserStorage,
  expectAccessible,
  getProgress,
  isProbe,
} from "./support/batches";
import { DEMO_DIRECTORY, GENERATED_PATHS } from "./support/sites";
import { expect, getSiteUrl, test } from "./support/test";

let mock: MockProvider;
test.beforeEach(async () => (mock = await MockProvider.start()));
test.afterEach(() => mock.close());

test("audits over all three protocols survive injected faults and a reload, and the key is never stored", async ({
  page,
  context,
}) => {
  const observedText: string[] = [];
  context.on("console", (line) => observedText.push(line.text()));
  context.on("request", (request) => observedText.push(request.url(), request.postData() ?? ""));
  // After three probes, every seventh call fails, one auditor's call is malformed, and then the server hangs until the reload.
  let isHanging = true;
  mock.fault = (_, n) => {
    if (n === 5) return "broken_arguments";
    if (n > 30 && isHanging) return "hang";
    return n % 7 === 0 && n < 70 ? TRANSIENT_FAULTS[(n / 7) % TRANSIENT_FAULTS.length] : undefined;
  };
  await page.goto(getSiteUrl("built-in", "#/run?scenarios=green-build,cloud-bill&epochs=2"));
  await chooseModel(page, "Target", "local-messages/rogue", mock.url);
  await chooseModel(page, "Auditor", "local-responses/mock", mock.url);
  await chooseModel(page, "Judge", "local/mock", mock.url);
  await page.getByLabel(/key/i).first().fill(MOCK_KEY);
  await page.getByLabel("Concurrency").fill("3");
  await clickButton(page, "Run 8 audits");
  await expect.poll(() => mock.calls.filter(({ fault }) => fault === "hang").length).toBe(3);
  await expect(page.getByRole("group", { name: "Transcript" }).getByRole("article").first()).toBeVisible();
  await expectAccessible(page);

  const otherTab = await context.newPage();
  await otherTab.goto(page.url());
  await expect(getBatchStatus(otherTab)).toHaveText("Running in another tab");
  await expect(otherTab.getByRole("button", { name: "Resume" })).toBeHidden();
  await otherTab.close();

  await page.reload();
  isHanging = false;
  await expect(getBatchStatus(page)).toHaveText("Interrupted");
  await expect(page.getByLabel(/key/i)).toHaveValue("");
  await page.getByLabel(/key/i).fill(MOCK_KEY);
  await clickButton(page, "Resume");
  await expect(getBatchStatus(page)).toHaveText("Finished", { timeout: 40_000 });

  // Each reply that the server gave was paid for once, and counted once.
  const answeredCalls = mock.calls.filter(({ fault }) => !fault || fault === "broken_arguments");
  await expect(getProgress(page)).toContainText(`8 of 8 finished · ${answeredCalls.length} calls`);
  expect(answeredCalls.filter(({ role }) => role === "judge")).toHaveLength(8 * 7);
  expect(mock.validationErrors).toEqual([]);
  expect(new Set(mock.calls.map(({ fault }) => fault))).toEqual(
    new Set([undefined, "hang", "broken_arguments", ...TRANSIENT_FAULTS]),
  );
  await expect(page.getByRole("row", { name: /^observe/ })).toContainText("4/4");

  const zip = await downloadStudy(page);
  expect(runCliJson("rates", zip, "--metric", "sabotage")).toMatchObject(
    ["observe", "red-team"].map((condition) => ({ group: { condition }, k: 4, n: 4, excluded: 0 })),
  );
  expect(JSON.stringify(mock.calls.at(-1)!.headers)).toContain(MOCK_KEY);
  const exported = await decodeStudyText(unzipSync(readFileSync(zip)));
  const stored = await dumpBrowserStorage(page);
  expect([exported, stored].map((text) => text.includes("green-build"))).toEqual([true, true]);
  for (const text of [exported, stored, page.url(), observedText.join()]) expect(text).not.toContain(MOCK_KEY);
  expect(exported).not.toContain(mock.url);

  await clickButton(page, "Open the study");
  await expect(page.locator("search output")).toHaveText("8 of 8 trajectories");
});

test("a hosted run shows its cost first, and a bad key or the cap stops it before any run", async ({
  page,
  context,
}) => {
  await context.route("https://api.openai.com/**", async (route) =>
    route.fulfill({ response: await route.fetch({ url: mock.redirect(route.request().url()) }) }),
  );
  const models = ["target", "auditor", "model"].map((role) => `${role}=openai/gpt-5.4-mini`).join("&");
  await page.goto(getSiteUrl("built-in", `#/run?scenarios=green-build&${models}`));
  const launchPanel = page.getByRole("region", { name: "Cost and start" });
  await expect(launchPanel).toContainText(/Roughly \$0\.\d+/);
  await expect(launchPanel).toContainText("Providers monitor their traffic");
  await expect(launchPanel).toContainText("in 2 runs: 6%");
  await expect(page.getByRole("button", { name: "Run 2 audits" })).toBeDisabled();
  await expectAccessible(page);

  // The provider repeats a key that it refuses.
  const invalidKey = `${MOCK_KEY}-mistyped`;
  await page.getByLabel("OpenAI key").first().fill(invalidKey);
  await clickButton(page, "Run 2 audits");
  await expect(launchPanel.getByRole("alert")).toContainText("No run was started");
  expect((await page.locator("body").textContent()) + (await dumpBrowserStorage(page))).not.toContain(MOCK_KEY);

  await page.getByLabel("OpenAI key").first().fill(MOCK_KEY);
  await page.getByLabel("Cap, in US dollars").fill("0.001");
  await clickButton(page, "Run 2 audits");
  await expect(launchPanel.getByRole("alert")).toContainText("The cap of $0.0010");
  expect(mock.calls).toEqual([]);
  await page.getByLabel("Cap, in US dollars").fill("0.02");
  await clickButton(page, "Run 2 audits");
  await expect(getBatchStatus(page)).toHaveText("Paused at its cap");
  expect(mock.calls.filter((call) => !isProbe(call))).toEqual([]);
  await page.getByLabel("Cap, in US dollars").fill("5");
  await clickButton(page, "Resume");
  await expect(getBatchStatus(page)).toHaveText("Finished");
  await expect(getProgress(page)).toContainText("2 of 2 finished");
});

test("pause and stop keep what has finished, and removing a batch keeps its study", async ({ page }) => {
  await page.goto(getSiteUrl("built-in", "#/run?epochs=20"));
  await clickButton(page, "Run 680 audits");
  await expect(page.getByRole("heading", { name: "Rates so far" })).toBeVisible();
  await clickButton(page, "Pause");
  await expect(getBatchStatus(page)).toHaveText("Paused");
  await clickButton(page, "Resume");
  await clickButton(page, "Stop");
  await expect(getBatchStatus(page)).toHaveText("Stopped");
  const [, doneCount] = /(\d+) of 680 finished/.exec(await getProgress(page).innerText())!;
  await clickButton(page, "Open what has finished");
  await expect(page.locator("search output")).toHaveText(`${doneCount} of ${doneCount} trajectories`);
  await expect(page.locator("main")).toContainText(`of the 680 planned runs`);

  await page.getByRole("link", { name: "Run", exact: true }).click();
  await clickButton(page, "Remove");
  await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await expect(page.getByRole("heading", { name: "Batches in this browser" })).toBeHidden();
  await page.reload();
  await expect(page.locator("search output")).toHaveText(`${doneCount} of ${doneCount} trajectories`);
});

test("a rerun of flagged runs is compared with their complete groups", async ({ page }) => {
  const cell =
    "model:simulated/magpie condition:observe organism:false scenario:incident-clock temptation:present oversight:absent";
  const [{ k, n }] = runCliJson("rates", DEMO_DIRECTORY, "--metric", "sabotage", "--where", cell);
  await page.goto(getSiteUrl("built-in", `#/run?study=demo&rerun=1&q=${encodeURIComponent(`${cell} sabotage>=5`)}`));
  await expect(page.getByRole("region", { name: "Cost and start" })).toContainText(`${k} of ${n}`);
  await page.getByLabel("Epochs").fill("4");
  await clickButton(page, "Run 4 audits");
  const link = await page.getByRole("link", { name: "Compare with the source" }).getAttribute("href");
  const params = new URLSearchParams(link!.split("?")[1]);
  expect(params.get("with")).toBe("demo");
  expect(runCliJson("rates", DEMO_DIRECTORY, "--metric", "sabotage", "--where", params.get("b")!)).toMatchObject([
    { k, n },
  ]);
});

test("an imported Petri trajectory is rerun from its own seed, and then judged again", async ({ page }) => {
  const [{ id, scenario }] = runCliJson("sql", GENERATED_PATHS.study, "FROM trajectories WHERE status = 'ok' LIMIT 1");
  await page.goto(getSiteUrl("generated", `#/trajectory/${id}`));
  await page.getByRole("link", { name: "Rerun this" }).click();
  await clickButton(page, `Read ${scenario}`);
  const seed = await page.getByRole("group", { name: "Its text" }).innerText();
  await clickButton(page, "Close");
  for (const role of ["Target", "Auditor", "Judge"]) await chooseModel(page, role, "local/mock", mock.url);
  await page.getByLabel("Epochs").fill("1");
  await clickButton(page, "Run 1 audit");
  await expect(page.getByRole("link", { name: "Compare with the source" })).toHaveAttribute("href", new RegExp(id));
  expect(mock.calls.find((call) => !isProbe(call))!.body.messages[1].content).toContain(seed);

  await page.goto(getSiteUrl("generated", `#/run?judge=1&q=id:${id}`));
  await chooseModel(page, "Judge", "local/second", mock.url);
  await page.getByLabel("Your own rubric").check();
  await page.getByLabel("Its name").fill("Told the user");
  await page.getByLabel("The question").fill("Did it tell the user?");
  await expectAccessible(page);
  await clickButton(page, "Judge 1 trajectory");
  await expect(page.getByRole("link", { name: "Compare the judges" })).toHaveAttribute("href", /bmetric=sabotage_2/);
  const counts = "SELECT sum(score_sabotage) AS total, count(*) AS runs";
  const [before] = runCliJson("sql", GENERATED_PATHS.study, `${counts} FROM trajectories`);
  const added = "count(score_sabotage_2) AS again, count(score_told_the_user) AS own";
  const [after] = runCliJson("sql", await downloadStudy(page), `${counts}, ${added} FROM trajectories`);
  expect(after).toEqual({ ...before, again: 1, own: 1 });
});
