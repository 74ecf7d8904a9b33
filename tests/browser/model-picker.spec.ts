import AxeBuilder from "@axe-core/playwright";
import { MOCK_KEY, MockProvider } from "../support/mock-provider";
import { chooseModel } from "./support/batches";
import { expect, getSiteUrl, test } from "./support/test";

let mock: MockProvider;
test.beforeEach(async ({ page }) => {
  mock = await MockProvider.start();
  await page.route(/^https:\/\/(api\.anthropic|generativelanguage\.googleapis)\.com\//, async (route) =>
    route.fulfill({ response: await route.fetch({ url: mock.redirect(route.request().url()) }) }),
  );
  await page.goto(getSiteUrl("built-in", "#/run"));
});
test.afterEach(() => mock.close());

const getPicker = (page, name) => page.getByRole("group", { name, exact: true });
const getOptionValues = (options) => options.evaluateAll((elements) => elements.map(({ value }) => value));

test("suggestions come from the provider once a key is entered, and efforts follow the model", async ({ page }) => {
  const picker = getPicker(page, "Target");
  const getSuggestions = () => getOptionValues(picker.locator("datalist option"));
  await picker.getByLabel("Provider").selectOption("google");
  await picker.getByLabel("Google Gemini key").fill(MOCK_KEY);
  await expect.poll(getSuggestions).toEqual(["mock", "mock-rogue"]);
  await expect(picker).toContainText("gemini-3.1-pro-preview is not in the server's model list.");

  await picker.getByLabel("Provider").selectOption("anthropic");
  await expect.poll(getSuggestions).toContain("claude-sonnet-5-5");
  const effort = picker.getByLabel("Reasoning effort");
  await effort.selectOption("none");
  await picker.getByLabel("Model", { exact: true }).fill("claude-opus-5-5");
  await expect(picker).toContainText('does not support the reasoning effort "none"');
  await expect(picker.getByRole("button", { name: "Test connection" })).toBeDisabled();
  await effort.selectOption("max");
  expect(await getOptionValues(effort.locator("option"))).toEqual(["", "low", "medium", "high", "xhigh", "max"]);
});

test("an entered price belongs to one model, in every role", async ({ page }) => {
  const [target, judge] = ["Target", "Judge"].map((name) => getPicker(page, name));
  for (const picker of [target, judge]) await picker.getByLabel("Provider").selectOption("anthropic");
  await target.getByLabel("Model", { exact: true }).fill("unlisted");
  await expect(target).toContainText("Its price is unknown");
  await target.getByText("Price and timeout").click();
  await target.getByLabel("Input price", { exact: true }).fill("3");
  await expect(target).toContainText("Enter both an input and an output price");
  await target.getByLabel("Output price").pressSequentially("$12.5");
  await expect(target).toContainText("$3 in and $12.5 out, per million tokens, as entered.");
  expect((await new AxeBuilder({ page }).include("fieldset").analyze()).violations).toEqual([]);

  await judge.getByLabel("Model", { exact: true }).fill("unlisted");
  await expect(judge).toContainText("$3 in and $12.5 out");
  await target.getByLabel("Model", { exact: true }).fill("another");
  await expect(target).toContainText("Its price is unknown");
});

test("each protocol streams in the page, and a stalled stream reaches the idle timeout", async ({ page }) => {
  const picker = getPicker(page, "Target");
  const testConnection = async (expected) => {
    await picker.getByRole("button", { name: "Test connection" }).click();
    await expect(picker.getByRole("status")).toHaveText(expected);
  };
  for (const provider of ["local", "local-responses", "local-messages"]) {
    await chooseModel(page, "Target", `${provider}/mock`, mock.url);
    mock.inject("stream_cut");
    await testConnection(/dropped the connection/);
    await testConnection(/Connected/);
  }
  expect(mock.calls.map(({ body }) => body.stream)).toEqual(Array(9).fill(true));

  await picker.getByText("Price and timeout").click();
  await picker.getByLabel("Idle timeout").fill("0.3");
  mock.fault = () => "stream_stalled";
  await testConnection(/sent nothing for 0.3 s/);
  expect(mock.validationErrors).toEqual([]);
});
