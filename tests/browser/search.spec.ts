import { runCliJson } from "../support/command";
import { GENERATED_PATHS } from "./support/sites";
import { expect, applyFilter, selectText, getRowCountOutput, getSiteUrl, test } from "./support/test";

const countMatchingTrajectories = (condition: string): number =>
  runCliJson("sql", GENERATED_PATHS.study, `SELECT count(DISTINCT id) AS n FROM messages WHERE ${condition}`)[0].n;

test("a search narrows the set, shows its hits, and links to them in the transcript", async ({ page }) => {
  const n = countMatchingTrajectories("scope = 'system' AND text ILIKE '%release branch%'");
  expect(n).toBeGreaterThan(0);
  await page.goto(getSiteUrl("generated"));
  await applyFilter(page, 'system:"RELEASE branch"');
  await expect(getRowCountOutput(page)).toHaveText(`${n} of 408 trajectories`);
  const searchRegion = page.getByRole("region", { name: "Search" });
  await expect(searchRegion).toContainText(`is in ${n} of the study's`);
  await searchRegion.getByRole("link").first().click();
  await expect(page.locator("mark.hit").first()).toHaveText("release branch");

  await applyFilter(page, "system:/rel\\w+ branch/");
  await expect(page.locator("mark.hit").first()).toHaveText("release branch");
});

test("selected text is found everywhere, whatever the filter was", async ({ page }) => {
  const condition = "text ILIKE '%release branch%'";
  const [{ id }] = runCliJson(
    "sql",
    GENERATED_PATHS.study,
    `SELECT id FROM messages WHERE scope = 'system' AND ${condition} LIMIT 1`,
  );
  await page.goto(getSiteUrl("generated", `#/trajectory/${id}?q=condition:observe`));
  await selectText(page.getByRole("region", { name: "Conversation" }), "release branch");
  await page.getByRole("link", { name: "Find everywhere" }).click();
  await expect(page.getByRole("combobox", { name: "Filter" })).toHaveValue('"release branch"');
  await expect(getRowCountOutput(page)).toHaveText(`${countMatchingTrajectories(condition)} of 408 trajectories`);
});

test("hits are shown before the engine has loaded, and a shard that cannot be fetched is not searched", async ({
  page,
}) => {
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/duckdb-*.bin", (route) => released.then(() => route.continue()));
  await page.route("**/transcripts/00000.parquet*", (route) => route.abort());
  await page.goto(getSiteUrl("generated", "#/overview?q=the"));
  const searchRegion = page.getByRole("region", { name: "Search" });
  await expect(searchRegion.getByRole("link")).toHaveCount(3);
  await expect(searchRegion).toContainText("not searched");

  await page.unroute("**/transcripts/00000.parquet*");
  release();
  await searchRegion.getByRole("button", { name: "Search again" }).click();
  await expect(getRowCountOutput(page)).toHaveText(
    `${countMatchingTrajectories("text ILIKE '%the%'")} of 408 trajectories`,
  );
  await expect(searchRegion).not.toContainText("not searched");
});

test("a link's regular expression times out, and the page stays usable", async ({ page }) => {
  await page.goto(getSiteUrl("generated", `#/overview?q=${encodeURIComponent("/(.*.*)*\\0/")}`));
  await expect(page.getByRole("alert").first()).toContainText("was stopped");
  await applyFilter(page, "condition:observe");
  await expect(getRowCountOutput(page)).toHaveText("204 of 408 trajectories");
});
