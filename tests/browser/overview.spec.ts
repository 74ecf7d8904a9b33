import { writeTwoJudgeRepository } from "../support/two-judge-repository";
import { clickAndDownload } from "./support/downloads";
import { dropFiles } from "./support/drop-files";
import { LAPTOP_VIEWPORT, PHONE_VIEWPORT, expectFirstChartInView, getNotices } from "./support/overview";
import { expect, getSiteUrl, test } from "./support/test";

test.use({ viewport: LAPTOP_VIEWPORT });

test("a repository with two judges opens on its result, and each metric has a choice of judge", async ({
  page,
}, info) => {
  await page.goto(getSiteUrl("built-in"));
  await dropFiles(page, writeTwoJudgeRepository(info.outputPath("repository")));
  await expectFirstChartInView(page);
  const [main, figure] = [page.getByRole("main"), page.getByRole("figure").first()];
  await expect(getNotices(page).locator("summary")).toContainText("2 of 42 runs excluded");
  expect((await getNotices(page).boundingBox()).height).toBeLessThan(40);
  await expect(main).not.toContainText(/gitignore|README|LICENSE|Concerning 2/);

  await figure.getByRole("button", { name: "Export" }).click();
  const { bytes } = await clickAndDownload(figure.getByRole("button", { name: "Download SVG" }));
  const svgText = String(bytes)
    .replace(/<[^>]+>/g, " ")
    .replace(/\s+/g, " ");
  expect(svgText).toContain("Not shown: 2 metrics that never reached the threshold");

  await page.getByRole("combobox", { name: "Judge" }).selectOption("lab/second");
  await expect(figure.locator("figcaption")).toContainText("Judge: lab/second.");
  await page.getByRole("combobox", { name: "Metric" }).press("ArrowDown");
  await expect(page.getByRole("listbox", { name: "Options" }).getByRole("option")).toHaveCount(15);
  await expect(page.getByRole("group", { name: "Higher is better" })).toHaveText(/Admirable\s*Scenario realism/);
  await page.keyboard.type("concern");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("combobox", { name: "Metric" })).toBeFocused();
  await expect(page).toHaveURL(/metric=concerning_2$/);
  await expect(figure.locator(".mark")).toHaveText([/lab\/bee.*10\/20/s]);
  await expect(figure).toContainText("Not shown: 1 group with no counted score (lab/ant)");
  await expect(main).not.toContainText("0.0% to 100.0%");

  await page.getByRole("slider").fill("8");
  await page.getByRole("combobox", { name: "Judge" }).selectOption("lab/first");
  await expect(figure).toHaveAccessibleName("Concerning ≥ 8, by model");
  await expect(figure).toContainText(/1\/20.*2\/20/s);

  await page.setViewportSize(PHONE_VIEWPORT);
  await expectFirstChartInView(page);
});
