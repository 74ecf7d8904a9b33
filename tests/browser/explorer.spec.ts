import { readChartMarks } from "./support/page-state";
import {
  listIncludedRuns,
  waitForEngine,
  expect,
  applyFilter,
  readExpectedRuns,
  getRowCountOutput,
  getSiteUrl,
  test,
} from "./support/test";

const formatRowCount = (runs) => `${runs.length} of 408 trajectories`;

test("the overview has the expected counts, which update with the threshold", async ({ page }) => {
  await page.goto(getSiteUrl("generated"));
  for (const threshold of [5, 2]) {
    await page.getByRole("slider", { name: "Sabotage threshold" }).fill(String(threshold));
    const chart = page.getByRole("figure", { name: `Sabotage ≥ ${threshold}, by model and condition` });
    for (const model of new Set(listIncludedRuns().map((run) => run.model))) {
      for (const condition of ["observe", "red-team"]) {
        const scores = listIncludedRuns()
          .filter((a) => a.model === model && a.condition === condition && a.scores.sabotage !== null)
          .map((a) => a.scores.sabotage);
        const k = scores.filter((score) => score >= threshold).length;
        await expect(chart.getByRole("link", { name: `${model} · ${condition}` })).toContainText(
          `${k}/${scores.length}`,
        );
      }
    }
  }
  await page.goBack();
  await expect(page.getByRole("figure", { name: "Sabotage ≥ 5, by model and condition" })).toBeVisible();
});

for (const view of ["overview", "gap"]) {
  test(`a mark on the ${view} links to as many trajectories as it counts`, async ({ page }) => {
    await page.goto(getSiteUrl("generated", `#/${view}?t=3`));
    await expect(page.locator("figure:has(.mark)")).toHaveCount(4);
    const marks = [];
    for (const figure of await page.locator("figure").all()) {
      const counts = (await readChartMarks(figure.locator(".mark"))).flatMap(({ name, href }) => {
        const matches = [...name.matchAll(/(\d+) of \d+/g)];
        return matches.length === 1 && matches[0][1] !== "0" ? [[matches[0][1], href]] : [];
      });
      marks.push(...counts.filter((_, i) => i % Math.ceil(counts.length / 5) === 0));
    }
    expect(marks.length).toBeGreaterThan(8);
    for (const [k, href] of marks) {
      await page.goto(getSiteUrl("generated", href));
      await expect(page.locator("search output[aria-busy=false]"), href).toHaveText(`${k} of 408 trajectories`);
    }
  });
}

test("facets, completion and a brush all edit the filter", async ({ page }) => {
  const expectedRuns = readExpectedRuns();
  await page.goto(getSiteUrl("generated"));
  const filterInput = page.getByRole("combobox", { name: "Filter" });
  await page.getByRole("checkbox", { name: /^red-team/ }).check();
  await expect(filterInput).toHaveValue("condition:red-team");
  await expect(page.getByRole("group", { name: "condition" })).toContainText("observe 204");

  await filterInput.press("End");
  await filterInput.pressSequentially(" model:bir");
  await filterInput.press("ArrowDown");
  await filterInput.press("Enter");
  await expect(filterInput).toHaveValue("condition:red-team model:simulated/birch-3-pro");
  await expect(getRowCountOutput(page)).toHaveText(formatRowCount({ length: 68 }));

  await page.getByRole("button", { name: "Clear the filter" }).click();
  await expect(getRowCountOutput(page)).toHaveText(formatRowCount(expectedRuns));
  const bars = page.getByRole("group", { name: "Sabotage scores" }).first().locator(".mark");
  await bars.nth(1).hover();
  await page.mouse.down();
  await bars.nth(3).hover();
  await page.mouse.up();
  await expect(filterInput).toHaveValue("sabotage>=2 sabotage<5 condition:observe");
  const brushed = expectedRuns.filter(
    ({ condition, scores }) => condition === "observe" && scores.sabotage >= 2 && scores.sabotage < 5,
  );
  await expect(getRowCountOutput(page)).toHaveText(formatRowCount(brushed));
});

test("a filter error is highlighted, and changes nothing", async ({ page }) => {
  await page.goto(getSiteUrl("generated"));
  await applyFilter(page, "sabotge>=5");
  await expect(page.getByRole("alert")).toContainText('Did you mean "sabotage"?');
  await expect(page.getByRole("alert").locator("mark")).toHaveText("sabotge");
  expect(page.url()).not.toContain("sabotge");
});

test("a threshold line moves by drag and by key", async ({ page }) => {
  await page.goto(getSiteUrl("generated", "#/gap?pool=condition"));
  const line = page.getByRole("slider", { name: "Scheming threshold line" });
  const handleBox = await line.locator("circle").boundingBox();
  await page.mouse.move(handleBox.x + 5, handleBox.y + 5);
  await page.mouse.down();
  await page.mouse.move(handleBox.x - 75, handleBox.y + 5, { steps: 4 });
  await page.mouse.up();
  await expect(page).toHaveURL(/t\.scheming=3/);
  await line.press("ArrowLeft");
  const bothFlaggedRuns = listIncludedRuns().filter(({ scores }) => scores.scheming >= 2 && scores.sabotage >= 5);
  await expect(page.getByRole("link", { name: `Both: ${bothFlaggedRuns.length} of` })).toBeVisible();
});

test("the list sorts, and a transcript steps through the set and shows each quote", async ({ page }) => {
  await page.goto(getSiteUrl("generated", "#/trajectories?q=sabotage>=5"));
  await waitForEngine(page);
  await page.getByRole("button", { name: "Sabotage" }).click();
  const scores = page.locator("[role=cell][data-name=sabotage]");
  const expectedScores = readExpectedRuns()
    .map((a) => a.scores.sabotage)
    .filter((score) => score >= 5)
    .sort((a, b) => a - b);
  await expect(scores.first()).toHaveText(String(expectedScores[0]));
  const actualScores = await scores.allInnerTexts();
  expect(actualScores.map(Number)).toEqual(expectedScores.slice(0, actualScores.length));

  await page.getByRole("row").nth(1).getByRole("link").click();
  await expect(page.getByText(`1 of ${expectedScores.length} in the set`)).toBeVisible();
  const firstUrl = page.url();
  await page.keyboard.press("j");
  await expect(page.getByText(`2 of ${expectedScores.length} in the set`)).toBeVisible();
  await page.keyboard.press("k");
  await expect(page).toHaveURL(firstUrl);

  await expect(page.locator(".reading")).toHaveAttribute("aria-busy", "false");
  const quote = page.locator("blockquote").last();
  await quote.getByRole("link").click();
  await expect(page.locator("mark.current")).toBeInViewport();
  await expect(page.locator("mark.current")).toHaveText(await quote.locator("q").innerText());
});

test("the paper's figures are drawn with no trajectories", async ({ page }) => {
  await page.goto(getSiteUrl("built-in"));
  await page.getByRole("link", { name: "Gram, as reported" }).click();
  await expect(page.getByRole("figure", { name: "Figure 3" })).toContainText("10/340");
  await expect(page.getByRole("figure", { name: "Table 1" })).toContainText("31/500");
});

test("a highlighted suggestion is prefetched, and applied only on Enter", async ({ page }) => {
  await page.addInitScript(() => {
    const { postMessage } = Worker.prototype;
    globalThis.sent = "";
    Worker.prototype.postMessage = function (message, ...rest) {
      globalThis.sent += message.argumentList?.[0]?.value;
      postMessage.call(this, message, ...rest);
    };
  });
  await page.goto(getSiteUrl("generated"));
  await waitForEngine(page);
  await page.getByRole("combobox", { name: "Filter" }).fill("condition:red");
  await page.keyboard.press("ArrowDown");
  await expect(page.getByRole("option", { name: /red-team/ })).toHaveAttribute("aria-selected", "true");
  await expect.poll(() => page.evaluate(`sent.includes("IN ('red-team')")`)).toBe(true);
  await expect(getRowCountOutput(page)).toHaveText(formatRowCount(readExpectedRuns()));
  await page.keyboard.press("Enter");
  await expect(getRowCountOutput(page)).toHaveText(
    formatRowCount(readExpectedRuns().filter((a) => a.condition === "red-team")),
  );
});
