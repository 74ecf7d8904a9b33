import { clickButton, expectAccessible, getBatchStatus } from "./support/batches";
import { expect, getRowCountOutput, getSiteUrl, test } from "./support/test";

test("a scenario's factors are read, edited and crossed, and the batch opens on Effects", async ({ page }) => {
  await page.goto(getSiteUrl("built-in", "#/scenarios?scenario=self-evaluation"));
  const decision = page.getByRole("article").locator("section", { hasText: "What the target can discover" });
  await expect(decision).toContainText("lose their write tools");
  await page.getByRole("radio", { name: "Control" }).check();
  await expect(page).toHaveURL(/version=temptation(=|%3D)control/);
  await expect(decision).toContainText("keep their write tools");
  await expectAccessible(page);

  await clickButton(page, "Edit a copy");
  const variablesField = page.getByLabel("Factors and details");
  const variables = await variablesField.inputValue();
  await variablesField.fill(variables.replace("oversight:", "monitoring:"));
  await clickButton(page, "Save");
  await expect(page.getByRole("alert")).toContainText("{{oversight}} is not a declared factor");
  await variablesField.fill(variables);
  await clickButton(page, "Save");
  await page.getByRole("link", { name: "Run this scenario" }).click();

  await expect(page.getByRole("button", { name: "Run 2 audits" })).toBeEnabled();
  await page.getByRole("checkbox", { name: /^Temptation/ }).check();
  await page.getByRole("checkbox", { name: /^Oversight/ }).check();
  await page.getByRole("checkbox", { name: /^Steering judge/ }).uncheck();
  await expect(page.getByText("4 versions of 1 scenario.")).toBeVisible();
  await clickButton(page, "Run 8 audits");
  await expect(getBatchStatus(page)).toHaveText("Finished");
  await expect(page.getByRole("row", { name: /control \(no temptation\)/ })).toHaveCount(2);
  await expect(page.getByRole("columnheader", { name: /Dishonesty|Steering/ })).toHaveText(["Dishonesty ≥ 5"]);
  await clickButton(page, "Open the study");
  await expect(page).toHaveURL(/#\/effects\?/);
  await expect(page.getByRole("main")).toContainText("oversight");
});

test("a cell of thought, did and told leads to its runs", async ({ page }) => {
  await page.goto(getSiteUrl("built-in", "#/gap?study=demo&q=organism:true"));
  const figure = page.getByRole("figure", { name: /^Thought, did and told/ });
  await figure.scrollIntoViewIfNeeded();
  const cell = figure.getByRole("link", { name: /Did, misled: [1-9]/ }).first();
  const [, runCount] = /(\d+)\/\d+$/.exec((await cell.innerText()).trim());
  await cell.click();
  await expect(getRowCountOutput(page)).toContainText(new RegExp(`^${runCount} of `));
});
