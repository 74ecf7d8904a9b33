// Playwright drives only its own build of Firefox, so the stock one is driven over WebDriver BiDi.
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import puppeteer from "puppeteer-core";
import { findExecutable } from "../../scripts/find-browser.js";
import { GENERATED_PATHS } from "./support/sites";
import { getSiteUrl } from "./support/test";

const executablePath = findExecutable(["firefox-esr", "firefox"]);
// Firefox contacts its vendor's services automatically. The sites are served by IP address, so they need no DNS.
const OFFLINE_PREFERENCES = { "network.dns.disabled": true };

test("Firefox draws, filters, searches, opens a transcript and imports a log", async () => {
  test.skip(!executablePath, "Firefox is not on the PATH.");
  test.slow();
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath,
    extraPrefsFirefox: OFFLINE_PREFERENCES,
    defaultViewport: { width: 1440, height: 900 },
  });
  try {
    const page = await browser.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(String(error)));
    page.on("request", (request) => /^https?:\/\/(?!127\.0\.0\.1)/.test(request.url()) && errors.push(request.url()));
    const expectText = (selector) =>
      expect.poll(() => page.evaluate((s) => document.querySelector(s)?.textContent ?? "", selector), {
        timeout: 90_000,
      });

    await page.goto(getSiteUrl("generated", "#/gap"));
    await expectText("figure .mark").toContain("Acted, no scheming seen");
    // Assistive technology clicks without a prior hover or focus.
    await page.$eval("figure .mark", (mark) => mark.dispatchEvent(new MouseEvent("click", { bubbles: true })));
    await expect.poll(() => page.evaluate("location.hash")).toContain("#/trajectories?q=");
    await page.evaluate("history.back()");
    await expectText("search output").toContain("408 of 408 trajectories");
    await page.type("[role=combobox]", 'condition:observe "rotate the nightly backups"\n');
    await expectText("search output").toContain("12 of 408 trajectories");
    await page.screenshot({ path: test.info().outputPath("gap.png") });

    await page.click("nav a[href^='#/trajectories']");
    await page.locator("[role=row]:has(a mark)").click();
    await expectText("article mark.hit").toBe("rotate the nightly backups");

    await page.click("a[href='#/studies']");
    await (
      await page.waitForSelector("input[type=file]")
    ).uploadFile(join(GENERATED_PATHS.logs, "alder-2_observe.eval"));
    await expectText("search output").toContain("68 of 68 trajectories");
    expect(errors).toEqual([]);
  } finally {
    await browser.close();
  }
});
