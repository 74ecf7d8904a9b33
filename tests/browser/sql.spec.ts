import type { Page } from "@playwright/test";
import { clickAndDownload } from "./support/downloads";
import { expect, applyFilter, getRowCountOutput, getSiteUrl, test } from "./support/test";

const getSqlUrl = (sql: string) => getSiteUrl("generated", `#/sql?sql=${encodeURIComponent(sql)}`);
const getResultRegion = (page: Page) => page.getByRole("region", { name: "Result" });

async function runSql(page: Page, sql: string) {
  await page.getByRole("textbox", { name: "SQL" }).fill(sql);
  await page.keyboard.press("Control+Enter");
}

test("the console queries all three tables, downloads a result and opens it as a set", async ({ page }) => {
  await page.goto(getSqlUrl("SELECT count(DISTINCT id) > 380 FROM messages JOIN judgments USING (id)"));
  await page.getByRole("button", { name: "Load messages and run" }).click();
  await expect(getResultRegion(page).getByRole("cell")).toHaveText("true");
  await runSql(page, "SELECT DISTINCT typeof(message), message FROM messages WHERE role = 'system'");
  await expect(getResultRegion(page).getByRole("cell")).toHaveText(["INTEGER", "1"]);

  await runSql(page, "SELECT id, '=1+1' AS formula, -1.5 AS n FROM trajectories WHERE epoch = 2");
  await expect(getResultRegion(page)).toContainText("102 rows");
  const { name, bytes } = await clickAndDownload(page.getByRole("button", { name: "Download CSV" }));
  expect(name).toContain("simulated");
  expect(String(bytes)).toMatch(
    /^\ufeffid,formula,n,gramscope_caveats\n(\w{12},'=1\+1,-1\.5,Simulated data\.\n){102}$/,
  );
  await page.getByRole("link", { name: "Open as a set" }).click();
  await expect(getRowCountOutput(page)).toHaveText("102 of 408 trajectories");
});

test("links with unsafe SQL change nothing and leave the page usable", async ({ page }) => {
  const canaryUrl = getSiteUrl("generated", "bait.csv");
  const requestedUrls: string[] = [];
  page.context().on("request", (request) => request.url().startsWith(canaryUrl) && requestedUrls.push(request.url()));
  for (const [sql, message] of [
    ["DROP TABLE trajectories", "Only one SELECT"],
    [`FROM read_csv('${canaryUrl}')`, "no files, URLs"],
    ["SELECT 1; DELETE FROM trajectories", "Only one SELECT"],
    [`FROM '${canaryUrl}'`, /no files, URLs|does not exist/],
    ["FROM range(1000000000000)", "over 1,000,000 rows"],
  ] as const) {
    await page.goto(getSqlUrl(sql));
    await expect(getResultRegion(page).getByRole("alert")).toContainText(message);
  }
  await page.goto(getSqlUrl("SELECT repeat('<img src=x>', 1000000)"));
  await expect(getResultRegion(page).getByRole("cell")).toHaveText(/^<img src=x>.{280,300}…$/);

  await page.goto(getSqlUrl("SELECT sum(hash(range)) FROM range(1000000000000)"));
  await applyFilter(page, "epoch:1");
  await expect(getRowCountOutput(page)).toHaveText("102 of 408 trajectories");
  await page.getByRole("button", { name: "Cancel" }).click();
  await runSql(page, "SELECT count(*) FROM trajectories");
  await expect(getResultRegion(page).getByRole("cell")).toHaveText("408");
  expect(requestedUrls).toEqual([]);
});

test("a chart is exported as SVG, PNG, CSV and SQL", async ({ page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto(getSiteUrl("generated", "#/overview?q=epoch:1..3"));
  await expect(getRowCountOutput(page)).toHaveText("306 of 408 trajectories");
  const figure = page.locator("figure:has(svg.chart):not([aria-busy=true])").first();
  const openMenuItem = async (name: string) => {
    await page.keyboard.press("Escape");
    await figure.getByRole("button", { name: "Export" }).click();
    return figure.getByRole("button", { name });
  };

  const svg = String((await clickAndDownload(await openMenuItem("Download SVG"))).bytes);
  const text = await page.evaluate((svg) => {
    const parsed = new DOMParser().parseFromString(svg, "image/svg+xml");
    return [...parsed.querySelectorAll("text")].map((line) => line.textContent).join("");
  }, svg);
  const removeWhitespace = (text: string) => text.replace(/\s/g, "");
  expect(removeWhitespace(text)).toContain(removeWhitespace(await figure.locator("figcaption").innerText()));
  expect(text).toMatch(/simulated\/alder-2.*Filter: epoch:1\.\.3/);
  expect(svg).not.toMatch(/var\(|href|<script/);
  expect(svg, "it is in the light theme").toContain("rgb(22, 32, 46)");

  const png = (await clickAndDownload(await openMenuItem("Download PNG"))).bytes;
  expect(png.readUInt32BE(16)).toBeGreaterThan(2000);
  expect(String((await clickAndDownload(await openMenuItem("Download CSV"))).bytes)).toContain(
    "simulated/alder-2,observe",
  );
  await (await openMenuItem("Show SQL")).click();
  await page.getByRole("link", { name: "Open in the console" }).click();
  await expect(getResultRegion(page)).toContainText("6 rows");
});
