import { pathToFileURL } from "node:url";
import AxeBuilder from "@axe-core/playwright";
import { createDirectoryStore } from "../../src/cli/node/files";
import { runCliJson } from "../support/command";
import { CONFOUNDED_RUNS } from "../support/confounded-runs";
import { createTestStudy } from "../support/studies";
import { clickAndDownload } from "./support/downloads";
import { waitForIdle } from "./support/page-state";
import { expect, getRowCountOutput, test } from "./support/test";

test("in one HTML file, Compare warns of a planted confound and Effects shows no difference", async ({
  page,
}, info) => {
  const [studyPath, htmlPath] = [info.outputPath("study"), info.outputPath("study.html")];
  const claims = [{ text: "Nudged runs sabotage", metric: "sabotage", where: "nudge:present", reported: "58%" }];
  await createTestStudy(CONFOUNDED_RUNS, {
    metrics: ["sabotage", "scheming"],
    setup: { claims, design: ["nudge", "threat"] },
    store: createDirectoryStore(studyPath),
  });
  runCliJson("publish", studyPath, "--out", htmlPath);
  const result = page.getByRole("region", { name: "Result" });
  const expectAccessible = async () => {
    await waitForIdle(page);
    expect((await new AxeBuilder({ page }).include("main").analyze()).violations).toEqual([]);
  };

  await page.goto(`${pathToFileURL(htmlPath)}#/compare?a=nudge:present&b=nudge:absent`);
  await expect(result).toContainText(/\+36\.0 points\s+A is higher.*different mix of threat/s);
  const robustness = page.getByRole("figure", { name: "Robustness" });
  await expect(robustness).toContainText("(A is higher) holds under all 10 alternative choices");

  await page.getByRole("link", { name: "Compare all metrics" }).click();
  await expect(result).toContainText("A clear difference on 1 of 2 metrics");
  await page.getByRole("link", { name: /^Scheming/ }).click();
  await expect(result).toContainText("with Holm's correction for 2 tests");
  await page.getByLabel("Metric", { exact: true }).selectOption("sabotage");
  await expect(result).toContainText("this is its main one");

  await page.getByRole("link", { name: "See the adjusted estimate" }).click();
  await expect(result).toContainText(
    /After adjustment there is no clear difference.* 0\.0 points.*unadjusted, \+36\.0 points/,
  );

  await page.getByRole("link", { name: "Remove the sides" }).click();
  await page.getByRole("checkbox", { name: "nudge" }).check();
  await expect(result).toContainText(/1 of 2 effects is clear.*threat replacement vs none, \+60\.0 points/);
  await page.getByText("Reference levels").click();
  await page.getByLabel("Reference for threat").selectOption("replacement");
  await page.getByLabel("Interaction").selectOption("nudge");
  await page.getByLabel("Crossed with").selectOption("threat");
  await expect(result).toContainText("threat none vs replacement, where nudge is absent, −60.0 points");
  await expectAccessible();

  const figure = page.getByRole("figure", { name: "adjusted effects" });
  await figure.getByRole("button", { name: "Export" }).click();
  const { bytes } = await clickAndDownload(figure.getByRole("button", { name: "Download CSV" }));
  expect(String(bytes)).toContain("nudge × threat,present × none,absent × replacement,,0,");
  await figure.getByRole("link", { name: /^threat none vs replacement/ }).click();
  await expect(getRowCountOutput(page)).toHaveText(/^24 of /);

  await page.goto(`${pathToFileURL(htmlPath)}#/claims`);
  await page.getByRole("button", { name: "Robustness" }).click();
  await expect(robustness).toContainText("(consistent with the reported 58%) holds under all 10");
  await expectAccessible();
});
