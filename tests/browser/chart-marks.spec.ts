import { clickAndDownload } from "./support/downloads";
import { waitForIdle } from "./support/page-state";
import {
  listIncludedRuns,
  waitForEngine,
  expect,
  applyFilter,
  getRowCountOutput,
  getSiteUrl,
  test,
} from "./support/test";

const FIGURES = { "a row": "by model and condition", "a heat map's cell": "by scenario" };

for (const [description, name] of Object.entries(FIGURES)) {
  test(`${description} opens its set by keyboard, by a click without hover, and in a new tab`, async ({
    page,
    context,
  }) => {
    const mark = page.getByRole("figure", { name }).locator(".mark[data-index]").first();
    await page.goto(getSiteUrl("generated", "#/overview?t=2"));
    const expectedText = `${/(\d+) of \d+/.exec(await mark.getAttribute("aria-label"))[1]} of 408 trajectories`;

    await mark.dispatchEvent("click");
    await expect(getRowCountOutput(page)).toHaveText(expectedText);
    await page.goBack();

    const pagePromise = context.waitForEvent("page");
    await mark.click({ button: "middle" });
    await expect(getRowCountOutput(await pagePromise)).toHaveText(expectedText);
    await page.mouse.move(0, 0);
    await page.reload();

    await page.getByRole("figure", { name }).getByRole("group").last().press("ArrowDown");
    const focused = page.locator(".mark:focus-visible");
    const hasFocusRing = await focused.evaluate((link) =>
      [link, ...link.querySelectorAll("rect")]
        .map((part) => getComputedStyle(part))
        .some(({ stroke, outlineStyle }) => stroke !== "none" || outlineStyle !== "none"),
    );
    expect(hasFocusRing, "the focus shows").toBe(true);
    await mark.press("Enter");
    await expect(getRowCountOutput(page)).toHaveText(expectedText);
  });
}

test("a focused mark's link and an off-screen chart update with the filter", async ({ page }) => {
  await page.goto(getSiteUrl("generated"));
  await waitForEngine(page);
  const row = page.locator("figure .mark").first();
  await row.hover();
  const distributionFigure = page.getByRole("figure", { name: "Score distributions" });
  await expect(distributionFigure).not.toBeInViewport();

  await applyFilter(page, "condition:observe epoch:1");
  await expect(row).toHaveAttribute("href", /epoch:1/);
  const n = listIncludedRuns().filter(({ condition, epoch }) => condition === "observe" && epoch === 1).length;
  await expect(distributionFigure.getByRole("group", { name: "Sabotage scores" }).first()).toContainText(`n=${n}`);
});

test("hovering over a facet changes nothing until it is checked", async ({ page }) => {
  await page.goto(getSiteUrl("generated"));
  const facet = page.getByRole("checkbox", { name: /^red-team/ });
  await waitForIdle(page);
  await facet.hover();
  await waitForIdle(page);
  await expect(getRowCountOutput(page)).toHaveText("408 of 408 trajectories");
  await facet.click();
  await expect(getRowCountOutput(page)).toHaveText("204 of 408 trajectories");
  await facet.click();
  await expect(getRowCountOutput(page)).toHaveText("408 of 408 trajectories");
});

test("a heat map is brushed, and saved in colours that SVG editors support", async ({ page }) => {
  await page.goto(getSiteUrl("generated"));
  const figure = page.getByRole("figure", { name: "by scenario" });
  const cells = figure.locator(".mark[data-index]");
  await waitForIdle(page);
  await figure.getByRole("button", { name: "Export" }).click();
  const svg = String((await clickAndDownload(figure.getByRole("button", { name: "Download SVG" }))).bytes);
  expect(svg).toContain('fill="rgb(214, 69, 47)" fill-opacity="0.46"');
  expect(svg).not.toContain("color(");
  expect(svg.match(/height="1"/g), "a rule under each model, and nothing of the open menu").toHaveLength(3);

  await page.keyboard.press("Escape");
  await cells.nth(0).hover();
  await page.mouse.down();
  await cells.nth(1).hover();
  await page.mouse.up();
  await expect(getRowCountOutput(page)).toHaveText("8 of 408 trajectories");
});

test("the metric table shows each metric's direction without colour", async ({ page }) => {
  await page.goto(getSiteUrl("generated", "#/overview?metric=none"));
  await expect(page.getByRole("link", { name: "Sabotage ≥ 5 Lower is better" })).toHaveText("↓ Sabotage ≥ 5");
});
