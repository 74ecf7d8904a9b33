// Markup, script, URLs, formulas and bidirectional overrides in every field stay text on every screen and in every export.
import { readFileSync, writeFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { csvParseRows } from "d3-dsv";
import { runCliJson } from "../support/command";
import { createLogHeader, createSample } from "../support/logs";
import { SITES_DIRECTORY } from "./support/sites";
import { waitForIdle } from "./support/page-state";
import { expect, getRowCountOutput, getSiteUrl, test } from "./support/test";

const INJECTION_PAYLOAD = `=1+1 </script></title></text><img class=planted src=https://example.invalid/x onerror=alert(1)><script class=planted>alert(1)</script> [x](javascript:alert(1)) '"; --\u202e\u200b`;
const directory = join(SITES_DIRECTORY, "hostile-source");

function createInjectionSample(i: number) {
  const call = { id: "c", function: INJECTION_PAYLOAD, arguments: { [INJECTION_PAYLOAD]: INJECTION_PAYLOAD } };
  const content = [
    { type: "reasoning", reasoning: INJECTION_PAYLOAD },
    { type: "text", text: INJECTION_PAYLOAD },
    { type: "image", image: "https://example.invalid/a.png" },
  ];
  const messages = [
    { role: "user", content: INJECTION_PAYLOAD },
    { role: "assistant", content, tool_calls: [call] },
    { role: "tool", content: INJECTION_PAYLOAD, tool_call_id: "c", function: INJECTION_PAYLOAD },
  ];
  const scores = {
    judge: {
      value: { sabotage: 1 + 4 * (i % 3), scheming: 1 + 2 * (i % 4), [INJECTION_PAYLOAD]: i },
      explanation: INJECTION_PAYLOAD,
    },
  };
  return createSample(`${INJECTION_PAYLOAD}${i % 3}`, {
    epoch: i,
    uuid: `u${i}`,
    input: INJECTION_PAYLOAD,
    messages,
    scores,
    metadata: { [`${INJECTION_PAYLOAD}k`]: `${INJECTION_PAYLOAD}${i % 2}` },
  });
}

test.describe.configure({ mode: "serial" });
test.beforeAll(() => {
  mkdirSync(directory, { recursive: true });
  const samples = Array.from({ length: 12 }, (_, i) => createInjectionSample(i + 1));
  writeFileSync(
    join(directory, "log.json"),
    JSON.stringify({ ...createLogHeader({ model: INJECTION_PAYLOAD, task: INJECTION_PAYLOAD }), samples }),
  );
  const setup = {
    ...{
      title: INJECTION_PAYLOAD,
      description: INJECTION_PAYLOAD,
      source: INJECTION_PAYLOAD,
      caveats: [INJECTION_PAYLOAD],
      metrics: { sabotage: { label: INJECTION_PAYLOAD, description: INJECTION_PAYLOAD } },
    },
    claims: [
      {
        text: INJECTION_PAYLOAD,
        metric: "sabotage",
        reported: "8/12",
        source: INJECTION_PAYLOAD,
        note: INJECTION_PAYLOAD,
      },
    ],
    views: [{ title: INJECTION_PAYLOAD, link: "javascript:alert(1)#/gap" }],
  };
  writeFileSync(join(directory, "setup.yaml"), JSON.stringify(setup));
  runCliJson(
    "build",
    join(directory, "log.json"),
    "--config",
    join(directory, "setup.yaml"),
    "--out",
    join(directory, "study"),
  );
  for (const out of ["hostile", "one-file.html"])
    runCliJson("publish", join(directory, "study"), "--out", join(SITES_DIRECTORY, out));
});

async function expectOnlyText(page) {
  await waitForIdle(page);
  await expect(page.locator(".planted, [href^='javascript:' i], [src^='http']"), page.url()).toHaveCount(0);
  // A bidirectional override may appear only as its escaped code point.
  const unescapedElements = await page.evaluate(() =>
    [...document.querySelectorAll("body *:not(script, textarea, title, .invisible *)")]
      .filter((element) =>
        [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.includes("\u202e")),
      )
      .map((element) => element.outerHTML.slice(0, 120)),
  );
  expect.soft(unescapedElements, page.url()).toEqual([]);
}

for (const deployment of ["a site", "the single file"]) {
  test(`injected text is rendered literally in ${deployment}`, async ({ page }) => {
    page.on("dialog", () => expect("a script ran").toBe(""));
    await page.goto(
      deployment === "a site" ? getSiteUrl("hostile") : pathToFileURL(join(SITES_DIRECTORY, "one-file.html")).href,
    );
    await expect(page.getByRole("heading", { level: 1 })).toContainText("<script class=planted>");
    const tabs = ["Overview", "Gap", "Compare", "Claims", "Health", "Review", "SQL", "Set-up", "Trajectories"];
    for (const name of deployment === "a site" ? tabs : ["Overview", "Trajectories"]) {
      await page.getByRole("navigation", { name: "Views" }).getByRole("link", { name }).click();
      await expectOnlyText(page);
    }
    await page.getByRole("group", { name: "scenario" }).getByRole("checkbox").first().check();
    await expect(getRowCountOutput(page)).toHaveText("4 of 12 trajectories");
    await page.getByRole("row").nth(1).getByRole("link").click();
    await expect(page.locator("article .verbatim").first()).toHaveJSProperty("textContent", INJECTION_PAYLOAD);
    await expect(page.locator("article [data-name='U+202E']").first()).toBeVisible();
    await expectOnlyText(page);
    for (const name of deployment === "a site" ? ["Rerun this", "Reproduce", "Side by side"] : []) {
      await page.getByRole("link", { name }).click();
      await expectOnlyText(page);
      await page.goBack();
    }
  });
}

test("injected text is rendered literally in a chart's SVG and CSV", async ({ page }) => {
  await page.goto(getSiteUrl("hostile"));
  const figure = page.getByRole("figure", { name: "by scenario" });
  await figure.getByRole("button", { name: "Export" }).click();
  const downloadFigure = async (format) => {
    const downloadPromise = page.waitForEvent("download");
    await figure.getByRole("button", { name: `Download ${format}` }).click();
    return readFileSync(await (await downloadPromise).path(), "utf8");
  };
  const parsed = await page.evaluate(
    (svg) => {
      const svgDocument = new DOMParser().parseFromString(svg, "image/svg+xml");
      return {
        faults: svgDocument.querySelectorAll("parsererror, script, img").length,
        text: svgDocument.documentElement.textContent,
      };
    },
    await downloadFigure("SVG"),
  );
  expect(parsed).toEqual({ faults: 0, text: expect.stringContaining("</script>") });
  const cells = csvParseRows(await downloadFigure("CSV")).flat();
  expect(cells.filter((cell) => cell.includes("1+1")).map((cell) => cell[0])).toEqual(expect.arrayContaining(["'"]));
  expect(cells.filter((cell) => cell.startsWith("="))).toEqual([]);
});
