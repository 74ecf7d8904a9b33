// Scenarios and environments are never lost silently: not to another tab, a deletion or leaving the page.
import { expect, getSiteUrl, test } from "./support/test";

const getButton = (page, name) => page.getByRole("button", { name, exact: true });
const getYamlField = (page) => page.getByRole("textbox", { name: "YAML" });
const getTextField = (page) => page.getByLabel("Text for the auditor");

/** With `missesMessages`, the tab receives no broadcast from other tabs, as when the browser has frozen it. */
async function openSecondTab(page, { missesMessages = false } = {}) {
  const tab = await page.context().newPage();
  if (missesMessages) await tab.addInitScript(() => delete BroadcastChannel.prototype.onmessage);
  await tab.goto(page.url());
  return tab;
}

test("a scenario saved from two tabs keeps both versions, and a draft survives a reload", async ({ page }) => {
  await page.goto(getSiteUrl("built-in", "#/scenarios"));
  await getButton(page, "New scenario").click();
  await page.getByLabel("Title").fill("Shared");
  await getTextField(page).fill("Original.");
  await page.reload();
  await getButton(page, "Continue editing").click();
  await expect(getTextField(page)).toHaveValue("Original.");
  await getButton(page, "Save").dblclick();
  await expect(page).toHaveURL(/scenario=shared$/);

  const otherTab = await openSecondTab(page, { missesMessages: true });
  for (const [index, tab] of [page, otherTab].entries()) {
    await getButton(tab, "Edit").click();
    await getTextField(tab).fill(`Version ${index}.`);
  }
  await getButton(page, "Save").click();
  await expect(page.getByRole("article")).toContainText("Version 0.");
  await getButton(otherTab, "Save").click();
  await expect(otherTab.getByRole("alert")).toContainText("Another tab has saved this scenario");
  await getButton(otherTab, "Save as a new scenario").click();
  await expect(otherTab.getByRole("article")).toContainText(/shared-2.*Version 1\./s);
  await expect(getButton(page, "Continue editing")).toHaveCount(0);
  await page.reload();
  await expect(page.getByRole("article")).toContainText("Version 0.");
});

test("YAML typed just before Back, a reload or closing the tab is stored", async ({ page }) => {
  await page.goto(getSiteUrl("built-in", "#/investigate"));
  await getButton(page, "Write a new one").click();
  const [url, starter] = [page.url(), await getYamlField(page).inputValue()];
  const otherTab = await openSecondTab(page);
  const exits = [
    [otherTab, () => otherTab.close()],
    [page, () => page.reload()],
    [page, () => page.goBack().then(() => page.goto(url))],
  ];
  for (const [index, [tab, leave]] of exits.entries()) {
    await getYamlField(tab).fill(`${starter}# ${index}`);
    await leave();
    await expect(getYamlField(page)).toHaveValue(`${starter}# ${index}`);
  }
});

test("an environment edited in two tabs keeps both versions", async ({ page }) => {
  await page.goto(getSiteUrl("built-in", "#/investigate?env=ticket-clock&tab=yaml"));
  const example = await getYamlField(page).inputValue();
  const staleTab = await openSecondTab(page, { missesMessages: true });
  await expect(getYamlField(staleTab)).toHaveValue(example);
  await getYamlField(page).fill(`${example}# first`);
  await getYamlField(staleTab).fill(`${example}# second`);

  await staleTab.getByRole("link", { name: "Open that version" }).click();
  await expect(getYamlField(staleTab)).toHaveValue(`${example}# first`);
  await expect(getYamlField(page)).toHaveValue(`${example}# second`);
  await getButton(page, "Restore my version as a copy").click();
  await expect(getYamlField(page)).toHaveValue(`${example}# first`);
});

test("deleting a variant with its crosses can be undone, and an opened file replaces nothing", async ({ page }) => {
  const yaml = `format: gramscope-environment\nversion: 1\nname: crossed\nsystem: One. Two. Three.\nturns: [Begin.]
variants: [{name: a, edits: [{remove: One.}]}, {name: b, edits: [{remove: Two.}]}, {name: ab, cross: [a, b]}]\n`;
  const openFile = (text: string) =>
    page
      .locator("main input[type=file]")
      .setInputFiles({ name: "crossed.yaml", mimeType: "text/yaml", buffer: Buffer.from(text) });
  const variants = page.getByRole("region", { name: "Variants" });
  await page.goto(getSiteUrl("built-in", "#/investigate"));
  await openFile(yaml);
  await getButton(page, "Delete a").dblclick();
  await expect(variants).toContainText("Deleted “a” and 1 cross of it.");
  await getButton(page, "Delete b").click();
  await expect(variants.getByRole("checkbox")).toHaveCount(0);
  for (const expectedCount of [1, 3]) {
    await getButton(page, "Undo").click();
    await expect(variants.getByRole("checkbox")).toHaveCount(expectedCount);
  }

  await page.getByRole("link", { name: "All environments" }).click();
  await openFile(yaml.replace("Three.", "Four."));
  await page.getByRole("link", { name: "All environments" }).click();
  await page.getByRole("link", { name: "crossed" }).last().click();
  await page.getByText("YAML", { exact: true }).click();
  await expect(getYamlField(page)).toHaveValue(yaml);
});
