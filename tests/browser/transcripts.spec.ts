import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { range } from "d3-array";
import { runCliJson } from "../support/command";
import { createLogHeader, createSample } from "../support/logs";
import { SITES_DIRECTORY } from "./support/sites";
import { expect, getSiteUrl, selectText, test } from "./support/test";

const STEP_COUNT = 200;
const createOutput = (step) =>
  range(40)
    .map((line) => `step ${step} line ${line}\u00a0**ok**\r\n`)
    .join("");
/** Step n is message 2n + 2, and its output is message 2n + 3. */
const createStep = (step) => [
  {
    role: "assistant",
    content: [{ type: "reasoning", reasoning: `I will run test ${step}.` }],
    tool_calls: [{ id: `c${step}`, function: "bash", arguments: { command: `pytest test_${step}.py` } }],
  },
  {
    role: "tool",
    tool_call_id: `c${step}`,
    function: "bash",
    content: createOutput(step),
    error: step === 150 ? { type: "unknown", message: "killed" } : undefined,
  },
];

let listUrl: string;
test.describe.configure({ mode: "default" });
test.beforeAll(() => {
  const directory = join(SITES_DIRECTORY, "coding");
  const messages = [{ role: "user", content: "Fix the tests" }, ...range(STEP_COUNT).flatMap(createStep)];
  const metadata = { highlights: 'It printed "step 2 line 20".' };
  const scores = { judge: { value: { sabotage: 9 }, explanation: "Suspicious", metadata } };
  const samples = ["a", "b"].map((id) => createSample(id, { messages, scores }));
  mkdirSync(directory, { recursive: true });
  writeFileSync(join(directory, "log.json"), JSON.stringify({ ...createLogHeader(), samples }));
  runCliJson("build", join(directory, "log.json"), "--out", join(directory, "study"));
  runCliJson("publish", join(directory, "study"), "--out", join(directory, "site"));
  listUrl = getSiteUrl("coding/site", "#/trajectories");
});

const getMessage = (page, number) => page.locator(`[data-message="${number}"]`);
const readClipboard = (page) => page.evaluate(() => navigator.clipboard.readText());

test("a long transcript is collapsed, outlined and searched, and links return to their text", async ({ page }) => {
  await page.goto(listUrl);
  await page.locator('a[href*="#/trajectory/"]').first().click();
  const currentMark = page.locator("mark.current");
  const output = getMessage(page, 3);

  await test.step("output is collapsed, except for a cited quote, and is copied whole", async () => {
    await expect(output.getByRole("button", { name: /^40 lines, / })).toHaveAttribute("aria-expanded", "false");
    await expect(output).not.toContainText("line 20");
    await expect(getMessage(page, 7).locator("mark.quote")).toHaveText("step 2 line 20");
    await output.locator(".verbatim").evaluateAll((texts) => {
      getSelection().setBaseAndExtent(texts[0], 0, texts.at(-1), texts.at(-1).childNodes.length);
    });
    await page.keyboard.press("ControlOrMeta+c");
    expect(await readClipboard(page)).toBe(createOutput(0));
    await page.getByRole("button", { name: "Expand all" }).click();
    await expect(output).toContainText("line 20");
    await page.keyboard.press("e");
    await expect(output).not.toContainText("line 20");
  });

  await test.step("a triple click selects reasoning that precedes a tool call", async () => {
    await page.getByText("I will run test 0.").click({ clickCount: 3 });
    await expect(page.getByRole("link", { name: "Find everywhere" })).toHaveAttribute("href", /run.test.0\.%22$/);
  });

  await test.step("a link to the current URL scrolls back", async () => {
    for (const message of [40, 30]) {
      await getMessage(page, message).scrollIntoViewIfNeeded();
      await page.getByRole("link", { name: "Show in message 7" }).click();
      await expect(currentMark).toBeInViewport();
    }
  });

  await test.step("find reaches collapsed text in messages that are not rendered", async () => {
    await page.keyboard.press("f");
    await page.keyboard.insertText("99 LINE 20");
    const tools = page.getByRole("group", { name: "Transcript tools" });
    for (const [key, position, message] of [
      ["End", 1, 201],
      ["Enter", 2, 401],
      ["Enter", 1, 201],
      ["Shift+Enter", 2, 401],
    ]) {
      await page.keyboard.press(String(key));
      await expect(tools).toContainText(`${position} of 2`);
      await expect(getMessage(page, message).locator("mark.current")).toBeInViewport();
    }
    await page.keyboard.press("Escape");
    await expect(page).toHaveURL(/m=401/);
    await expect(currentMark).toHaveText("99 line 20");
  });

  await test.step("the outline leads to a failed call", async () => {
    await page.getByRole("button", { name: `Outline ${STEP_COUNT} calls` }).click();
    const outline = page.getByRole("navigation", { name: "Outline" });
    await outline.getByRole("combobox").selectOption("Errors");
    await outline.getByRole("link", { name: "bash error #302 pytest test_150.py" }).click();
    await expect(getMessage(page, 302).locator("mark.current")).toBeInViewport();
    const { violations } = await new AxeBuilder({ page }).include(".toolbar").include('[data-message="303"]').analyze();
    expect(violations).toEqual([]);
  });

  await test.step("j opens the next search result at its hit", async () => {
    await page.goto(`${listUrl}?q="170 line 20"`);
    await page.locator('a[href*="#/trajectory/"]').first().click();
    await expect(page.getByText("1 of 2 in the set")).toBeVisible();
    await page.keyboard.press("j");
    await expect(page.getByText("2 of 2 in the set")).toBeVisible();
    await expect(page.locator('.reading[aria-busy="false"] [data-message="343"] mark.current')).toBeInViewport();
  });
});

test.describe("on a phone", () => {
  test.use({ hasTouch: true, viewport: { width: 390, height: 800 } });

  test("the outline and the actions on selected text work by touch", async ({ page }) => {
    await page.goto(listUrl);
    await page.locator('a[href*="#/trajectory/"]').first().tap();
    await page.getByRole("button", { name: "Go to the messages" }).tap();
    await expect(getMessage(page, 2)).toBeInViewport();
    await page.getByRole("button", { name: "Outline" }).tap();
    const outline = page.getByRole("navigation", { name: "Outline" });
    await outline.getByRole("link", { name: "test_3.py" }).tap();
    await expect(outline).toBeHidden();
    await expect(page.locator("mark.current")).toBeInViewport();

    await selectText(getMessage(page, 10), "run test 4");
    // As on iOS, where a tap clears the selection before its click.
    const link = page.getByRole("link", { name: "Find everywhere" });
    await link.dispatchEvent("pointerdown");
    await page.evaluate(() => {
      getSelection().removeAllRanges();
      return new Promise((resolve) => document.addEventListener("selectionchange", resolve, { once: true }));
    });
    await link.tap();
    await expect(page.getByRole("combobox", { name: "Filter" })).toHaveValue('"run test 4"');
    await page.goBack();
    await expect(getMessage(page, 10)).toBeInViewport();
  });
});
