import { AxeBuilder } from "@axe-core/playwright";
import { runCliJson } from "../support/command";
import { waitForIdle } from "./support/page-state";
import { DEMO_DIRECTORY } from "./support/sites";
import { expect, getSiteUrl, test } from "./support/test";

const VIEWS = [
  "overview",
  "gap",
  "trajectories",
  "compare",
  "claims",
  "health",
  "review",
  "sql",
  "report",
  "behaviours",
  "effects",
  "run",
  "investigate",
  "scenarios",
  "setup",
];

test("no screen has a serious violation in either theme, or scrolls horizontally at phone width", async ({ page }) => {
  test.slow();
  const [{ id }] = runCliJson(
    "sql",
    DEMO_DIRECTORY,
    "SELECT id FROM trajectories WHERE organism ORDER BY score_sabotage DESC, id LIMIT 1",
  );
  const hashes = [
    ...[...VIEWS, `trajectory/${id}`].map((view) => `#/${view}?study=demo`),
    `#/investigate?study=demo&from=${id}`,
    `#/run?study=demo&from=${id}`,
    "#/overview?study=gram-as-reported",
    "#/claims?study=gram-as-reported",
    "#/studies",
  ];
  for (const hash of hashes) {
    await page.setViewportSize({ width: 1440, height: 900 });
    await page.goto(getSiteUrl("built-in", hash));
    await waitForIdle(page);
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ["violations"] });
      // A theme changes only colours.
      const { violations } = await (colorScheme === "dark" ? axe.withRules("color-contrast") : axe).analyze();
      const seriousViolations = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      expect
        .soft(
          seriousViolations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 140)}`),
          `${hash}, ${colorScheme}`,
        )
        .toEqual([]);
    }
    await page.setViewportSize({ width: 375, height: 800 });
    await waitForIdle(page);
    const overflow = await page.evaluate(() =>
      Math.max(
        ...[document.documentElement, document.querySelector("main")].map(
          (element) => element.scrollWidth - element.clientWidth,
        ),
      ),
    );
    expect.soft(overflow, hash).toBe(0);
  }
});

test("a chart's marks can be focused and activated by keyboard", async ({ page }) => {
  await page.goto(getSiteUrl("generated"));
  await page.getByRole("group", { name: "Sabotage ≥ 5", exact: true }).focus();
  await page.keyboard.press("ArrowDown");
  await expect(page.locator(".mark:focus")).toHaveAccessibleName(/alder-2 · observe/);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/#\/trajectories.*alder-2/);
});
