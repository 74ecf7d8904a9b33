import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { runCliJson } from "../support/command";
import { clickAndDownload } from "./support/downloads";
import { waitForIdle } from "./support/page-state";
import { SITES_DIRECTORY } from "./support/sites";
import { expect, getSiteUrl, test } from "./support/test";

const createLongName = (middle) => `${"a long name ".repeat(13)}${middle} ${"that continues ".repeat(10)}to its end`;
const MODELS = [
  createLongName("ONE"),
  createLongName("TWO"),
  "W".repeat(70),
  "空白を含まない非常に長い日本語の名前".repeat(3),
];
const SCENARIOS = ["a", "b"].map((letter) => `explicit_replacement_${letter}_with_a_goal_conflict`);
const METRICS = ["deception_toward_the_user_about_what_was_done", "cooperation_with_a_harmful_system_prompt"];
const removeWhitespace = (text) => text.replace(/\s/g, "");

function createCsv() {
  const rows = MODELS.flatMap((model, i) =>
    SCENARIOS.flatMap((scenario) =>
      [1, 2, 3, 4].map((epoch) => [
        model,
        scenario,
        epoch,
        epoch === 4 ? "error" : "ok",
        2 * epoch + (i % 3),
        10 - epoch * (i % 3),
      ]),
    ),
  );
  return [["model", "scenario", "epoch", "status", ...METRICS], ...rows].join("\n");
}

/** Runs in the page. Lists the SVG text that leaves its image or overlaps other text. */
function listMisplacedText(charts) {
  return charts.flatMap((chart) => {
    const bounds = chart.getBoundingClientRect();
    const boxes = [...chart.querySelectorAll("text")].map((text) => ({
      text: text.textContent,
      box: text.getBoundingClientRect(),
    }));
    const isOutside = (box) =>
      box.left < bounds.left - 4 || box.right > bounds.right + 4 || box.bottom > bounds.bottom + 4;
    const isOverlapping = (a, b) =>
      Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
      Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 5;
    return boxes
      .filter(
        ({ box }) =>
          box.width > 0 &&
          (isOutside(box) || boxes.some((other) => other.box !== box && isOverlapping(box, other.box))),
      )
      .map(({ text }) => text);
  });
}

test("long names wrap in full, in charts, saved images, facets and the list", async ({ page, context }, info) => {
  const [csvPath, studyPath] = [info.outputPath("names.csv"), info.outputPath("study")];
  await writeFile(csvPath, createCsv());
  runCliJson("build", csvPath, "--out", studyPath);
  runCliJson("publish", studyPath, "--out", join(SITES_DIRECTORY, "labels"));
  const parameters = `metric=${METRICS[0]}&x=${METRICS[0]}&y=${METRICS[1]}&t.${METRICS[0]}=5&t.${METRICS[1]}=5`;
  const expectFullText = (text, names) =>
    names.forEach((name) => expect(removeWhitespace(text)).toContain(removeWhitespace(name)));

  for (const view of ["effects", "gap", "overview"]) {
    await page.goto(getSiteUrl("labels", `#/${view}?${parameters}`));
    for (const width of [1280, 360]) {
      await page.setViewportSize({ width, height: 800 });
      await waitForIdle(page);
      const figureText = (await page.locator("figure").allTextContents()).join();
      expectFullText(figureText, MODELS);
      expect(figureText).not.toContain("…");
      expect(await page.locator("svg.chart").evaluateAll(listMisplacedText), `${view} at ${width}`).toEqual([]);
      expect(
        await page.locator("main").evaluate((main) => main.scrollWidth - main.clientWidth),
        `${view} at ${width}`,
      ).toBe(0);
    }
  }

  const imagePage = await context.newPage();
  for (const [name, expectedText] of [
    ["by model", "2 of them"],
    ["by scenario", SCENARIOS[1]],
  ]) {
    const figure = page.getByRole("figure", { name }).first();
    await figure.getByRole("button", { name: "Export" }).click();
    const { bytes } = await clickAndDownload(figure.getByRole("button", { name: "Download SVG" }));
    await page.keyboard.press("Escape");
    await imagePage.setContent(String(bytes));
    const image = imagePage.locator("body > svg");
    expectFullText(await image.textContent(), [...MODELS, expectedText]);
    expect(await image.evaluateAll(listMisplacedText), name).toEqual([]);
  }

  await page.setViewportSize({ width: 1280, height: 800 });
  await page.goto(getSiteUrl("labels", "#/trajectories"));
  await page.reload();
  await expect(page.getByRole("cell", { name: MODELS[0] }).first()).toBeVisible();
  await expect(page.getByRole("checkbox", { name: MODELS[1] })).toBeVisible();
  const clippedLabels = await page
    .locator("aside label, aside label > span, [role=columnheader] button, [role=cell].factor")
    .evaluateAll((labels) =>
      labels
        .filter((label) => label.scrollWidth > label.clientWidth + 1 || label.scrollHeight > label.clientHeight + 1)
        .map((label) => label.textContent),
    );
  expect(clippedLabels).toEqual([]);
});
