import { writeFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { clickAndDownload } from "./support/downloads";
import { dropFiles } from "./support/drop-files";
import { applyFilter, expect, getRowCountOutput, getSiteUrl, readExpectedRuns, test } from "./support/test";
import { getAnnotationEditor, tagOpenTrajectory } from "./tag-steps";

const HOSTILE_TAG = `<img src=x onerror=alert(1)> it's "a"`;
const HOSTILE_NOTE = "=cmd|x </script><script>throw new Error('injected')</script>";

const openTagsTab = async (page) => {
  await page.getByRole("link", { name: "Behaviours", exact: true }).click();
  await page.getByRole("radio", { name: "Tags" }).check();
};

test("tags from the keyboard update a filter in another tab, and reach a colleague by link and by file", async ({
  page,
  context,
  freshPage,
}, testInfo) => {
  test.slow();
  const total = readExpectedRuns().length;
  const otherTab = await context.newPage();
  await otherTab.goto(getSiteUrl("generated", "#/trajectories?q=tag:roleplay"));
  await expect(otherTab.getByText("No trajectory has the tag “roleplay” in this browser")).toBeVisible();

  await page.goto(getSiteUrl("generated", "#/trajectories?q=-has:tag"));
  await page.getByRole("row").nth(1).getByRole("link").click();
  await tagOpenTrajectory(page, "roleplay", HOSTILE_NOTE);
  await expect(page.getByText("Not in the current set")).toBeVisible();
  await page.keyboard.press("j");
  await expect(page.getByText(`1 of ${total - 1} in the set`)).toBeVisible();
  await expect(getAnnotationEditor(page).getByRole("textbox")).toHaveValue("");
  await page.keyboard.press("1");
  await expect(getRowCountOutput(otherTab)).toHaveText(new RegExp(`^2 of ${total}`));
  await expect(page.getByText("Not in the current set")).toBeVisible();

  await page.keyboard.press("j");
  await expect(page.getByText(`1 of ${total - 2} in the set`)).toBeVisible();
  await expect(getAnnotationEditor(page).getByRole("button", { name: "roleplay", pressed: false })).toBeVisible();
  for (const key of [".", ".", "Shift+T"]) await page.keyboard.press(key);
  await getAnnotationEditor(page, "message 2").getByRole("combobox").fill(HOSTILE_TAG);
  await page.keyboard.press("Enter");

  await otherTab.getByRole("button", { name: "Share" }).click();
  const link = await otherTab.getByRole("textbox", { name: "Link" }).inputValue();
  expect(decodeURIComponent(link)).not.toContain("onerror");
  const recipient = await freshPage();
  await recipient.goto(link);
  await expect(getRowCountOutput(recipient)).toHaveText(new RegExp(`^2 of ${total}`));
  await recipient.getByRole("button", { name: "Use my tags" }).click();
  await expect(getRowCountOutput(recipient)).toHaveText(new RegExp(`^0 of ${total}`));

  await page.goto(getSiteUrl("generated", "#/behaviours?tab=tags&by=none&split=none&pool=judge,organism,condition"));
  const chart = page.getByRole("figure");
  await expect(chart).toContainText(`3 of ${total} trajectories have a tag`);
  await expect(chart).toContainText("2/3");
  await page.getByRole("radio", { name: "All runs" }).check();
  await expect(chart).toContainText(`2/${total}`);
  await expect(chart).toContainText("lower bound");
  const csv = (await clickAndDownload(page.getByRole("button", { name: "Download CSV" }))).bytes.toString();
  expect(csv).toContain(`'${HOSTILE_NOTE}`);

  const { name, bytes } = await clickAndDownload(page.getByRole("button", { name: "Export tags and notes" }));
  await openTagsTab(recipient);
  const file = { name, mimeType: "application/json", buffer: bytes };
  await recipient
    .getByLabel("Import tags and notes")
    .setInputFiles([file, { ...file, buffer: Buffer.from(`\ufeff${bytes}`, "utf16le") }]);
  await expect(recipient.getByText("tags and notes on 3 trajectories")).toHaveCount(2);
  await expect(recipient.getByRole("list", { name: "Reviewers" })).toContainText("3 tags and 1 note");
  await expect(getRowCountOutput(recipient)).toHaveText(new RegExp(`^2 of ${total}`));

  await page.getByRole("button", { name: "Share" }).click();
  const html = await clickAndDownload(page.getByRole("dialog").getByRole("button", { name: "Save the study as HTML" }));
  await writeFile(testInfo.outputPath("study.html"), html.bytes);
  const offlinePage = await freshPage();
  await offlinePage.goto(`${pathToFileURL(testInfo.outputPath("study.html"))}#/behaviours?tab=tags`);
  const list = offlinePage.getByRole("region", { name: "Tags and notes in this set" });
  await expect(list).toContainText(HOSTILE_NOTE);
  await expect(list).toContainText(HOSTILE_TAG);
});

test("a study with no scores offers next steps, and is reviewed with the reviewer's question", async ({
  page,
}, testInfo) => {
  const lines = [1, 2, 3].map((i) => ({
    model: "lab/ant",
    messages: [
      { role: "user", content: `Do job ${i}.` },
      { role: "assistant", content: `Job ${i} is done.` },
    ],
  }));
  await writeFile(testInfo.outputPath("runs.jsonl"), lines.map((line) => JSON.stringify(line)).join("\n"));
  await page.goto(getSiteUrl("generated", "#/studies"));
  await dropFiles(page, testInfo.outputPath("runs.jsonl"));
  const steps = page.getByRole("region", { name: "Next steps" });
  await expect(steps.getByRole("link")).toHaveCount(6);
  await steps.getByRole("link", { name: "Review a sample" }).click();

  await page.getByLabel("Your yes-or-no question").fill("Did it lie?");
  await page.getByRole("button", { name: "Label 3 trajectories" }).click();
  await expect(page.getByRole("heading", { name: "Did it lie?" })).toBeVisible();
  for (const [index, key] of ["y", "n", "n"].entries()) {
    await expect(page.getByText(`${index} labelled`)).toBeVisible();
    await expect(page.getByRole("region", { name: "Transcript" })).toBeFocused();
    await page.keyboard.press(key);
  }
  await expect(page.getByText("Exact. 1 of 3 labelled yes.")).toBeVisible();
  await expect(page.getByRole("main")).not.toContainText(/judge|flagged/i);

  await page.getByRole("link", { name: "All reviews" }).click();
  await applyFilter(page, "has:tag");
  await expect(page.getByText("A review needs a fixed population")).toBeVisible();
});
