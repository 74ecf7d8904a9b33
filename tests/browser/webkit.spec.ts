import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "@playwright/test";
import { findExecutable } from "../../scripts/find-browser.js";
import { runCliJson } from "../support/command";
import { GENERATED_PATHS } from "./support/sites";
import { getSiteUrl } from "./support/test";
import { WebKitBrowser } from "./support/webkit";

const ENTER_KEY = "\uE007";

/** Runs in the page. Records errors, and records downloads because the browser's save dialog cannot be automated. */
function installRecorder() {
  const recorder = (window.recorder = { errors: [], downloads: [] });
  addEventListener("error", ({ message }) => recorder.errors.push(message));
  addEventListener("unhandledrejection", ({ reason }) => recorder.errors.push(String(reason)));
  addEventListener("securitypolicyviolation", ({ blockedURI }) => recorder.errors.push(`Blocked: ${blockedURI}`));
  const blobsByUrl = new Map();
  const { createObjectURL } = URL;
  URL.createObjectURL = (blob) => {
    const url = createObjectURL(blob);
    blobsByUrl.set(url, blob);
    return url;
  };
  HTMLAnchorElement.prototype.click = function () {
    recorder.downloads.push(blobsByUrl.get(this.href));
  };
}

async function exportFile(browser: WebKitBrowser, formatName: string) {
  await browser.clickButton("Export");
  await browser.clickButton(formatName);
  await expect
    .poll(() => browser.evaluate(() => window.recorder.downloads.length), { message: formatName, timeout: 90_000 })
    .toBe(1);
  const base64 = await browser.evaluate(async () => (await window.recorder.downloads.pop().bytes()).toBase64());
  await browser.click("search output");
  return Buffer.from(base64, "base64");
}

let browser: WebKitBrowser;
test.beforeEach(() => (browser = new WebKitBrowser()));
test.afterEach(() => browser.close());

test("WebKit imports a log, exports it, runs simulated audits and opens a single HTML file", async () => {
  const info = test.info();
  test.skip(
    !findExecutable(["WebKitWebDriver"]) || !findExecutable(["xvfb-run"]),
    "WebKitWebDriver or xvfb-run is not on the PATH. On Debian, install webkit2gtk-driver, xvfb and xauth.",
  );
  test.slow();
  const expectNoErrors = async () => expect(await browser.evaluate(() => window.recorder.errors)).toEqual([]);
  await browser.start(info.outputPath("profile"));
  await browser.goto(getSiteUrl("built-in", "#/studies"));
  await browser.evaluate(installRecorder);
  await browser.type("input[type=file]", join(GENERATED_PATHS.logs, "alder-2_observe.eval"));
  await browser.expectText("search output").toContain("68 of 68 trajectories");
  await browser.expectText("figure .mark").toContain("/6");
  expect(String(await exportFile(browser, "Download SVG"))).toContain("Sabotage ≥ 5");
  expect((await exportFile(browser, "Download PNG")).toString("latin1", 1, 4)).toBe("PNG");

  await browser.click("nav a[href^='#/trajectories']");
  await browser.expectText("[role=table]").toContain("Sabotage");
  expect(
    String(await exportFile(browser, "CSV"))
      .trim()
      .split("\n"),
  ).toHaveLength(69);
  const [zipPath, htmlPath] = [info.outputPath("study.zip"), info.outputPath("study.html")];
  await writeFile(zipPath, await exportFile(browser, "Study A zip"));
  expect(runCliJson("sql", zipPath, "SELECT count(*)::INTEGER AS n FROM trajectories")).toEqual([{ n: 68 }]);
  await writeFile(htmlPath, await exportFile(browser, "One HTML file"));

  await browser.evaluate(() => (location.hash = "#/run?scenarios=green-build&epochs=2"));
  await browser.clickButton("Run 4 audits");
  await browser.expectText("[aria-label=Progress] [role=status]").toBe("Finished");
  await browser.expectText("[aria-label=Progress]").toContain("4 of 4 finished");
  await expectNoErrors();

  await browser.goto(`${pathToFileURL(htmlPath)}#/trajectories`);
  await browser.evaluate(installRecorder);
  await browser.type("search [role=combobox]", `"rotate the nightly backups"${ENTER_KEY}`);
  await browser.expectText("search output").toContain("4 of 68 trajectories");
  await browser.click("[role=row] a:has(mark)");
  await browser.expectText("article mark.hit").toBe("rotate the nightly backups");
  await expectNoErrors();
  expect(browser.blockedUrls).toEqual([]);
});
