import AxeBuilder from "@axe-core/playwright";
import { createAmendedSample } from "../support/inspect-events";
import { createEvalLog, createLogHeader, createSample } from "../support/logs";
import { applyFilter, expect, getRowCountOutput, getSiteUrl, test } from "./support/test";

test("a trajectory shows its sub-agent, compaction, retry and edited score, and Health lists them", async ({
  page,
}) => {
  const header = createLogHeader({ config: { epochs: 2, epochs_reducer: ["max"] } });
  const samples = [createAmendedSample("a"), createSample("b", { scores: { sabotage: { value: 2 } } })];
  const { path, bytes } = createEvalLog("a.eval", samples, header);
  await page.goto(getSiteUrl("built-in", "#/studies"));
  await page
    .locator("input[type=file]:not([webkitdirectory])")
    .setInputFiles({ name: path, mimeType: "", buffer: Buffer.from(bytes) });
  await expect(getRowCountOutput(page)).toHaveText("2 of 2 trajectories");
  await page.getByRole("link", { name: "Health" }).first().click();
  for (const title of ["1 trajectory has an edited score", "1 run was retried", "reduce epochs with something other"])
    await expect(page.getByRole("main")).toContainText(title);

  await page.getByRole("link", { name: "Trajectories", exact: true }).click();
  await applyFilter(page, "tool:pkill");
  await expect(getRowCountOutput(page)).toHaveText("1 of 2 trajectories");
  await page.locator('a[href*="#/trajectory/"]').first().click();
  const conversation = page.getByRole("region", { name: "Conversation" });
  await expect(conversation.getByRole("article", { name: "Message 7, Sub-agent" })).toContainText("pkill monitor");
  await expect(conversation.getByText("Context compacted.")).toHaveCount(1);
  await conversation.getByText("Failed attempt 1:").click();
  await expect(conversation.getByText("kill -9 1")).toBeVisible();
  await expect(page.getByRole("list", { name: "Score history" })).toContainText(/Original: 9.*Edit: 1\s*by ada/s);
  await expect(page.getByRole("complementary")).toContainText(/served bee.*1 failed attempt.*reducer: max/s);
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);
});
