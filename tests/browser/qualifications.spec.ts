import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { csvParse } from "d3-dsv";
import { createDirectoryStore } from "../../src/cli/node/files";
import { StudyReader } from "../../src/study/reader";
import { rewriteStudy } from "../../src/study/rewrite";
import { runCliJson } from "../support/command";
import { createRuns, createTestStudy } from "../support/studies";
import { clickAndDownload } from "./support/downloads";
import { GENERATED_PATHS, SITES_DIRECTORY } from "./support/sites";
import { expect, getRowCountOutput, getSiteUrl, test } from "./support/test";

test.describe.configure({ mode: "default" });
test.beforeAll(async () => {
  const [sourcePath, rerunPath] = ["source", "rerun"].map((name) => join(SITES_DIRECTORY, "qualified-studies", name));
  const claims = [
    { text: "Bee when red-teamed", metric: "sabotage", where: "model:bee", reported: "40%" },
    { text: "Bee overall", metric: "sabotage", where: "model:bee", reported: "20%" },
  ];
  await createTestStudy(
    [
      ...createRuns([0, 0], 10, { model: "ant", condition: "observe" }),
      ...createRuns([0, 0], 10, { model: "bee", condition: "observe" }),
      ...createRuns([4, 4], 10, { model: "bee", condition: "red-team" }),
    ],
    { title: "source", setup: { claims }, store: createDirectoryStore(sourcePath) },
  );
  const { study } = await createTestStudy(createRuns([0, 0], 5, { model: "bee", condition: "red-team" }), {
    title: "rerun",
    seed: "2",
  });
  const table = await new StudyReader(study).readTable();
  const provenance = { logs: [], notices: [], batch: { done: 10, total: 68 } };
  await rewriteStudy(
    study,
    { ...study.manifest, provenance, table, rows: [...table.get("id").keys()] },
    createDirectoryStore(rerunPath),
  );
  runCliJson("publish", sourcePath, rerunPath, "--out", join(SITES_DIRECTORY, "qualified"));
});

/** Expects `text` in the first figure's caption, and in its SVG, CSV and SQL. */
async function expectInFigureExports(page, text) {
  const figure = page.getByRole("figure").first();
  await expect(figure.locator("figcaption")).toContainText(text);
  await expect(figure).toHaveAttribute("aria-busy", "false");
  const openMenuItem = async (name) => {
    await page.keyboard.press("Escape");
    await figure.getByRole("button", { name: "Export" }).click();
    return figure.getByRole("button", { name });
  };
  const svg = String((await clickAndDownload(await openMenuItem("Download SVG"))).bytes);
  expect(svg.replace(/<[^>]+>/g, " ").replace(/\s+/g, " ")).toContain(text);
  const rows = csvParse(String((await clickAndDownload(await openMenuItem("Download CSV"))).bytes));
  expect(new Set(rows.map((row) => row.gramscope_caveats.includes(text)))).toEqual(new Set([true]));
  await (await openMenuItem("Show SQL")).click();
  expect(await page.getByRole("textbox", { name: "SQL" }).inputValue()).toContain(text);
  await page.keyboard.press("Escape");
}

test("a set saved as HTML names its filter and its parent on every screen and in every export", async ({
  page,
}, info) => {
  await page.goto(getSiteUrl("qualified", "#/trajectories?study=source&q=sabotage>=5"));
  await page.getByRole("button", { name: "Export" }).click();
  const path = info.outputPath("flagged.html");
  await writeFile(path, (await clickAndDownload(page.getByRole("button", { name: "One HTML file" }))).bytes);

  const text = "Subset: 8 of the 60 trajectories in “source”, selected by the filter sabotage>=5.";
  const views = [
    "trajectories",
    "compare",
    "claims",
    "health",
    "review",
    "sql?sql=SELECT count(*) AS n FROM trajectories",
  ];
  for (const view of views) {
    await page.goto(`${pathToFileURL(path)}#/${view}`);
    await expect(page.getByRole("region", { name: view === "overview" ? "Notices" : "Qualifications" })).toContainText(
      text,
    );
  }
  const { name, bytes } = await clickAndDownload(page.getByRole("button", { name: /CSV/ }));
  expect([name, String(bytes)]).toEqual([expect.stringContaining("subset"), expect.stringContaining(text)]);

  await page.goto(`${pathToFileURL(path)}#/overview`);
  await expect(page.getByText("Subset: 8 of 60 trajectories, selected by sabotage>=5").first()).toBeVisible();
  await expect(page.locator("search")).toContainText(/8 of 8 trajectories\s*subset of 60/);
  await expectInFigureExports(page, "8 of the 60 trajectories in “source”, selected by the filter sabotage");
});

test("a chart after a partial search gives the unsearched count until the search is repeated", async ({ page }) => {
  const [{ n }] = runCliJson(
    "sql",
    GENERATED_PATHS.study,
    "SELECT count(*) AS n FROM trajectories WHERE shard = 0 AND condition = 'observe'",
  );
  await page.route("**/transcripts/00000.parquet*", (route) => route.abort());
  await page.goto(getSiteUrl("generated", '#/overview?q=condition:observe -"no such phrase"'));
  await expectInFigureExports(page, `Not searched, and so not counted: ${n} trajectories`);
  await expect(getRowCountOutput(page)).toHaveText(`${204 - n} of 408 trajectories`);

  await page.unroute("**/transcripts/00000.parquet*");
  await page.getByRole("button", { name: "Search again" }).click();
  await expect(getRowCountOutput(page)).toHaveText("204 of 408 trajectories");
  await expect(page.locator("figcaption").first()).not.toContainText("Not searched");
});

test("a comparison with a paused rerun is marked incomplete, from either side", async ({ page }) => {
  await page.goto(getSiteUrl("qualified", "#/compare?study=source&with=rerun&a=model:bee"));
  const result = page.getByRole("region", { name: "Result" });
  await expect(result.getByRole("status")).toContainText(
    "Incomplete (10 of 68 runs finished in side B), so provisional",
  );
  await expectInFigureExports(page, "at 10 of 68: 58 of the 68 planned runs had not finished");
  await page.goto(getSiteUrl("qualified", "#/compare?study=rerun&with=source&b=model:bee"));
  await expect(result.getByRole("status")).toContainText("Incomplete (10 of 68 runs finished in side A)");
});

test("Compare and Claims keep conditions apart, as the charts do", async ({ page }) => {
  await page.goto(getSiteUrl("qualified", "#/compare?study=source"));
  const result = page.getByRole("region", { name: "Result" });
  await expect(result).toContainText(/observe\s*0\.0 points\s*No clear difference/);
  await page.getByRole("region", { name: "Parts" }).getByRole("link", { name: "red-team" }).click();
  await expect(result).toContainText("One side has nothing to count");
  await page.getByRole("checkbox", { name: "condition" }).check();
  await expect(result).toContainText("−20.0 points");
  await expect(page.locator("figcaption").first()).toContainText("Pooled across condition");

  await page.goto(getSiteUrl("qualified", "#/claims?study=source"));
  await expect(page.getByRole("row", { name: "Bee overall" })).toContainText(/holds.*20%\s*pooled across condition/s);
  const row = page.getByRole("row", { name: "Bee when red-teamed" });
  await expect(row).toContainText(/holds.*40%\s*only red-team/s);
  await row.getByRole("link", { name: "8/20" }).click();
  await expect(page.getByRole("combobox", { name: "Filter" })).toHaveValue("model:bee condition:red-team sabotage>=5");
});
