// The steps of docs/tutorial.md in the page, on the authors' logs.
import { pathToFileURL } from "node:url";
import { getProjectPath, startServer } from "../support/command";
import { hasCorpus } from "../support/corpus";
import { startMockGitHub } from "../support/mock-sources/github";
import { readPublicRepositories } from "../support/mock-sources/public-studies";
import { openView, waitForOverview } from "./support/stored-studies";
import { expect, test } from "./support/test";

test("the tutorial's steps lead from a public study to a report that opens offline", async ({
  page,
  freshPage,
}, info) => {
  test.skip(!hasCorpus, "It needs the authors' logs");
  test.slow();
  const github = await startMockGitHub(readPublicRepositories());
  const server = await startServer(getProjectPath("dist/studies/demo"), github.env);
  const main = page.getByRole("main");
  const clickButton = (name) => page.getByRole("button", { name }).first().click();
  try {
    await page.goto(`${server.url}#/studies`);
    const card = page.getByRole("region", { name: "Petri audits of the GEODE agent" });
    await card.getByRole("button", { name: "Download and open" }).click();
    await waitForOverview(page);

    await openView(page, "Claims");
    await expect(main).toContainText(/Hold: 14\s*Depend on failed runs: 10/);
    await openView(page, "Health");
    await page.getByRole("link", { name: "9 trajectories: no reply" }).click();
    await main.locator("a[href*='#/trajectory/']").first().click();
    await expect(main).toContainText("for empty transcripts, all scores should be 1");
    await page.keyboard.press("j");
    await expect(main).toContainText("2 of 9");

    await clickButton("Clear the filter");
    await openView(page, "Compare");
    await main.getByText("Mean", { exact: true }).click();
    for (const [label, filter] of [
      ["Side A", "scaffold:geode"],
      ["Side B", "scaffold:vanilla"],
    ]) {
      await page.getByLabel(label, { exact: true }).fill(filter);
      await page.keyboard.press("Enter");
    }
    await expect(main).toContainText(/−1\.15\s*No clear difference/);
    await page.getByLabel("Include failed runs").check();
    await expect(main).toContainText(/−1\.28\s*B is higher/);
    await page.getByLabel("Include failed runs").uncheck();
    await expect(main).toContainText(/−1\.15\s*No clear difference/);

    await clickButton("Add to report");
    await openView(page, "Report");
    await expect(main).toContainText("−1.15");
    await clickButton("Start from the checks");
    await expect(main).toContainText("9 empty or failed audits carry scores");
    await clickButton("Export");
    const [download] = await Promise.all([page.waitForEvent("download"), clickButton("One HTML file")]);
    await download.saveAs(info.outputPath("report.html"));
  } finally {
    server.stop();
    github.stop();
  }

  const reader = await freshPage();
  await reader.goto(pathToFileURL(info.outputPath("report.html")).href);
  await expect(reader.getByRole("main")).toContainText(/−1\.15.*9 empty or failed audits carry scores/s);
});
