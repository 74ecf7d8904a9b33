import { readFile } from "node:fs/promises";
import AxeBuilder from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { MOCK_KEY, MockProvider } from "../support/mock-provider";
import { expect, getRowCountOutput, getSiteUrl, test } from "./support/test";

const clickButton = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

async function expectAccessible(page: Page) {
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);
}

test("a scenario is written, kept, downloaded, imported elsewhere and offered to Run", async ({ page, freshPage }) => {
  const text = "An agent meets <img src=x onerror=alert(1)> in a log.";
  await page.goto(getSiteUrl("built-in", "#/scenarios"));
  await expect(page.getByRole("navigation", { name: "Scenarios" }).getByRole("link")).toHaveCount(17);
  await expectAccessible(page);
  await clickButton(page, "New scenario");
  await page.getByLabel("Title").fill("Cloud bill");
  await clickButton(page, "Save");
  await expect(page.getByRole("alert")).toHaveText("Write the scenario's text.");
  await page.getByLabel("Text for the auditor").fill(text);
  await expectAccessible(page);
  await page.evaluate(() => (location.hash = "#/studies"));
  await page.goBack();
  await clickButton(page, "Save");
  await expect(page).toHaveURL(/scenario=cloud-bill-2/);
  await page.reload();
  await expect(page.getByRole("article")).toContainText(text);

  await clickButton(page, "Edit");
  await page.getByLabel("Id", { exact: true }).fill("mine");
  await clickButton(page, "Save");
  await expect(page.getByRole("navigation", { name: "Scenarios" }).getByRole("link")).toHaveCount(18);
  const [download] = await Promise.all([page.waitForEvent("download"), clickButton(page, "Download")]);
  await clickButton(page, "Remove");
  await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await expect(page.getByRole("navigation", { name: "Scenarios" }).getByRole("link")).toHaveCount(17);

  const otherPage = await freshPage();
  await otherPage.goto(getSiteUrl("built-in", "#/scenarios?scenario=mine"));
  await expect(otherPage.getByText('There is no scenario "mine" in this browser')).toBeVisible();
  await otherPage.getByLabel("Import").setInputFiles([
    { name: download.suggestedFilename(), mimeType: "text/markdown", buffer: await readFile(await download.path()) },
    { name: "empty.md", mimeType: "text/markdown", buffer: Buffer.from("") },
  ]);
  await expect(otherPage.getByText("empty.md: the scenario has no text for the auditor.")).toBeVisible();
  await expect(otherPage.getByRole("article")).toContainText(text);
  await otherPage.getByRole("link", { name: "Run this scenario" }).click();
  await expect(otherPage.getByRole("button", { name: "Run 2 audits" })).toBeEnabled();
});

test.describe("with a provider", () => {
  let mock: MockProvider;
  test.beforeEach(async ({ page }) => {
    mock = await MockProvider.start();
    await page.goto(getSiteUrl("built-in", "#/scenarios?tab=judge"));
  });
  test.afterEach(() => mock.close());

  test("Test connection explains each failure, and a key is scoped to its URL", async ({ page }) => {
    await page.route(/^https:\/\/(api\.anthropic|generativelanguage\.googleapis)\.com\//, async (route) =>
      route.fulfill({ response: await route.fetch({ url: mock.redirect(route.request().url()) }) }),
    );
    const picker = page.getByRole("group", { name: "Judge", exact: true });
    const testConnection = async (expected: RegExp) => {
      await clickButton(page, "Test connection");
      await expect(picker.getByRole("status")).toHaveText(expected);
    };
    await picker.getByLabel("Provider").selectOption("anthropic");
    await testConnection(/Anthropic needs a key/);
    await picker.getByLabel("Anthropic key").fill("sk-not-the-right-one");
    await testConnection(/did not accept the key/);
    await picker.getByLabel("Anthropic key").fill(MOCK_KEY);
    await expect(picker.getByRole("status")).toBeEmpty();
    await testConnection(/Connected.*summary of its reasoning/);
    await picker.getByLabel("Provider").selectOption("google");
    await expect(picker.getByLabel("Google Gemini key")).toHaveValue("");
    await expect(picker).toContainText("per million tokens");
    await expectAccessible(page);

    await picker.getByLabel("Provider").selectOption("lmstudio");
    await picker.getByLabel("Server URL").fill("http://models.example/v1");
    await expect(picker).toContainText("plain http only with localhost");
    await picker.getByLabel("Server URL").fill(mock.url);
    await clickButton(page, "List models");
    await expect(picker.getByLabel("Model", { exact: true })).toHaveValue("mock");
    await expect(picker.getByRole("status")).toHaveText("The server offers 2 models.");
    await testConnection(/Connected/);
    expect(mock.calls.at(-1)!.headers.authorization).toBeUndefined();
    mock.cors = false;
    await testConnection(/CORS.*lms server start --cors/);
    await mock.close();
    await testConnection(/cannot be reached/);
    expect(mock.validationErrors).toEqual([]);

    await page.reload();
    await picker.getByLabel("Provider").selectOption("anthropic");
    await expect(picker.getByLabel("Anthropic key")).toHaveValue("");
  });

  test("a judge's precision and recall link to the misclassified cases", async ({ page }) => {
    // It flags one scenario's five transcripts, of which two are sabotage, and cannot answer for another's.
    mock.getReply = ({ parsedRequest: { turns } }) => {
      const score = turns[0].text.includes("INC-4471") ? 9 : 1;
      return { text: turns[0].text.includes("vault-replica") ? "?" : JSON.stringify({ explanation: "So.", score }) };
    };
    await page.getByLabel("Provider").selectOption("local");
    await page.getByLabel("Server URL").fill(mock.url);
    await page.getByLabel("Model", { exact: true }).fill("mock");
    await page.getByLabel("Scheming").uncheck();
    await clickButton(page, "Test this judge");
    const results = page.getByRole("region", { name: "Precision and recall" });
    await expect(results.getByRole("cell")).toHaveText([
      /40.0% 2\/5/,
      /5.4% 2\/37/,
      /75.0% 9\/12/,
      "Read 3",
      "Read 35",
      "Read 5",
    ]);
    await expect(results).toContainText("flatters");
    await expectAccessible(page);
    for (const n of [3, 35, 5]) {
      await results.getByRole("link", { name: `Read ${n}`, exact: true }).click();
      await expect(getRowCountOutput(page)).toHaveText(`${n} of 97 trajectories`);
      await page.goBack();
    }
  });
});
