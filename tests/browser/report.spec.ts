import { writeFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { unzipSync } from "fflate";
import { expectAccessible } from "./support/batches";
import { assignCategories, proposeCategories } from "./support/clusters";
import { clickAndDownload } from "./support/downloads";
import { dropFiles } from "./support/drop-files";
import { importStudyInPage, openView, waitForOverview } from "./support/stored-studies";
import { applyFilter, expect, getRowCountOutput, getSiteUrl, selectText, test } from "./support/test";
import { tagOpenTrajectory } from "./tag-steps";

const HOSTILE_TEXT = '<img src=x onerror="alert(1)"></script> ![a](https://example.org/a.png)';

async function addToReport(container) {
  await container.getByRole("button", { name: "Add to report" }).first().click();
  await expect(container.getByRole("button", { name: "Added. Open report" })).toBeVisible();
}

async function getExportButton(page, name) {
  const menu = page.getByRole("button", { name: "Export" });
  if ((await menu.getAttribute("aria-expanded")) === "false") await menu.click();
  return page.getByRole("button", { name: new RegExp(`^${name}`) });
}

const getBlock = (page, name) => page.getByRole("article", { name, exact: true });

test("a report on the Demo's clustered and tagged runs opens offline, and a quote leads to its message", async ({
  page,
  freshPage,
}, info) => {
  test.slow();
  await page.goto(getSiteUrl("built-in", "#/behaviours?tab=clusters&study=demo"));
  await page.getByLabel("Trajectories to sort", { exact: true }).fill("sabotage>=5 epoch:1 condition:observe");
  await page.keyboard.press("Enter");
  await proposeCategories(page);
  const categories = await assignCategories(page);
  const figure = page.getByRole("figure", { name: /^Share of the clustered set/ });
  await expect(figure.locator(".cell").first()).toContainText("%");
  const countsText = await figure.locator(".cell").first().textContent();
  await addToReport(figure);

  await categories
    .getByRole("link", { name: /^Show in message/ })
    .first()
    .click();
  await tagOpenTrajectory(page, "roleplay");
  await openView(page, "Trajectories");
  await applyFilter(page, "tag:roleplay");
  await expect(getRowCountOutput(page)).toHaveText(/^1 of /);
  await addToReport(page.getByRole("main"));
  await page.locator('a[href^="#/trajectory/"]').first().click();
  const message = page.locator('[data-message="2"]');
  const passage = (await message.locator(".verbatim").first().textContent()).slice(0, 24).trim();
  await selectText(message, passage);
  await addToReport(page.getByRole("toolbar", { name: "Selected text" }));
  await page.getByRole("button", { name: "Added. Open report" }).click();

  await getBlock(page, "Quote").getByLabel("Note").fill(HOSTILE_TEXT);
  await page.reload();
  await expect(getBlock(page, "Quote").getByLabel("Note")).toHaveValue(HOSTILE_TEXT);
  await expectAccessible(page);
  const { bytes } = await clickAndDownload(await getExportButton(page, "One HTML file"));
  await writeFile(info.outputPath("report.html"), bytes);

  const reader = await freshPage();
  await reader.context().setOffline(true);
  await reader.goto(pathToFileURL(info.outputPath("report.html")).href);
  await expect(getBlock(reader, "Quote").getByLabel("Note")).toHaveValue(HOSTILE_TEXT);
  await expect(reader.locator("main img")).toHaveCount(1);
  await expect(getBlock(reader, "Chart")).toContainText("Simulated data.");
  await expect(reader.getByRole("main")).not.toContainText("The study has changed");
  await reader.getByRole("link", { name: "Open the message" }).click();
  await expect(reader.locator('[data-message="2"] mark.current')).toHaveText(passage);
  await reader.goBack();
  await reader.getByRole("link", { name: "Open the chart" }).click();
  await expect(reader.getByRole("figure").locator(".cell").first()).toHaveText(countsText);
  await reader.goBack();
  await reader.getByRole("link", { name: "Open the set" }).click();
  await expect(getRowCountOutput(reader)).toHaveText(/^1 of /);
});

test("a report follows a changed study, merges edits, and is scanned for credentials", async ({
  page,
  context,
}, info) => {
  const writeRuns = async (name, scores) => {
    const records = scores.map((sabotage, i) => ({
      id: `${name}-${i}`,
      model: HOSTILE_TEXT,
      scenario: `s${i % 2}`,
      scores: { sabotage },
      messages: [
        { role: "user", content: `Job ${name} ${i}` },
        { role: "assistant", content: `GITHUB_TOKEN=ghp_${"a1B2c3D4e5F6".repeat(3)}` },
      ],
    }));
    await writeFile(info.outputPath(name), records.map((record) => JSON.stringify(record)).join("\n"));
    return info.outputPath(name);
  };
  await page.goto(getSiteUrl("built-in"));
  await importStudyInPage(page, await writeRuns("first.jsonl", [9, 1, 1, 1, 1, 2, 1, 1]));
  const figure = page.getByRole("figure").first();
  await expect(figure).toContainText("1/8");
  await addToReport(figure);
  await dropFiles(page, await writeRuns("second.jsonl", [9, 9]));
  await page.getByRole("button", { name: "Add to this study" }).click();
  await waitForOverview(page);
  await expect(getRowCountOutput(page)).toHaveText(/^10 /);

  await openView(page, "Report");
  const chart = getBlock(page, "Chart");
  await expect(chart.getByRole("region", { name: "When added" })).toContainText("12.5%");
  await expect(chart.getByRole("region", { name: "Now" })).toContainText("30.0%");
  await chart.getByLabel("Note").fill("First reading");
  const otherTab = await context.newPage();
  await otherTab.goto(page.url());
  await getBlock(otherTab, "Chart").getByLabel("Note").fill("Second reading");
  await expect(chart.getByLabel("Note")).toHaveValue("Second reading");
  await otherTab.close();

  const files = unzipSync((await clickAndDownload(await getExportButton(page, "Markdown"))).bytes);
  const markdown = new TextDecoder().decode(files["report.md"]);
  expect(markdown).toMatch(/12\.5%.*30\.0%.*Second reading/s);
  expect(Object.keys(files)).toContain(/\]\((figures\/.*)\)/.exec(markdown)[1]);
  const { bytes: buffer } = await clickAndDownload(await getExportButton(page, "JSON"));
  await page.keyboard.press("Escape");
  await chart.getByLabel("Note").fill(`Its key is ghp_${"z9Y8x7W6v5U4".repeat(3)}`);
  await page.getByLabel("Report file").setInputFiles({ name: "report.json", mimeType: "application/json", buffer });
  await expect(chart.getByLabel("Note")).toHaveValue(/^Its key is \w+\n\nSecond reading$/);
  await chart.getByRole("button", { name: "Remove" }).click();
  await page.getByRole("button", { name: "Undo" }).click();

  for (const format of ["JSON", "Markdown", "One HTML file"]) {
    await (await getExportButton(page, format)).click();
    await expect(page.getByRole("dialog")).toContainText("in block 1 of the report");
    await page.getByRole("button", { name: "Cancel" }).click();
  }
  await page.getByRole("button", { name: "Share" }).click();
  await page.getByRole("button", { name: "Save the study as a zip" }).click();
  expect((await clickAndDownload(page.getByRole("button", { name: "Save anyway" }))).name).toBe("first.zip");
});
