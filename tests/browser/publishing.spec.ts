import { appendFile, cp, readFile, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Page } from "@playwright/test";
import { runCliJson } from "../support/command";
import { generateLogs } from "../support/generate";
import { clickAndDownload } from "./support/downloads";
import { type StaticServerOptions, startStaticServer } from "./support/static-server";
import { GENERATED_PATHS, SITES_DIRECTORY } from "./support/sites";
import { waitForEngine, expect, applyFilter, getRowCountOutput, getSiteUrl, test } from "./support/test";

const PUBLISHED_DIRECTORY = join(SITES_DIRECTORY, "generated");
const getFirstTrajectoryId = (study: string): string =>
  runCliJson("sql", study, `SELECT id FROM trajectories WHERE status = 'ok' LIMIT 1`)[0].id;

async function findStudyDirectory(directory: string) {
  return join(directory, "studies", (await readdir(join(directory, "studies")))[0]);
}

/** A chart, then the engine and a search, then a transcript. */
async function expectSiteUsable(page: Page, expectedCountText: string | RegExp = /^2\d of 408 trajectories$/) {
  await expect(page.locator("figure svg.chart").first()).toBeVisible();
  await applyFilter(page, 'system:"release branch"');
  await expect(getRowCountOutput(page)).toHaveText(expectedCountText);
  await expect(page.getByRole("region", { name: "Search" })).not.toContainText("could not be read");
  await page.getByRole("list", { name: "First hits" }).getByRole("link").first().click();
  await expect(page.locator("mark.hit").first()).toHaveText("release branch");
}

const SERVER_OPTIONS: Record<string, StaticServerOptions> = {
  "under a sub-path, with no ranges": { basePath: "/papers/2027/" },
  "that gzips everything": { gzip: true },
};
for (const [name, options] of Object.entries(SERVER_OPTIONS)) {
  test(`a site works on a host ${name}`, async ({ page }) => {
    await page.goto((await startStaticServer(PUBLISHED_DIRECTORY, options)).url);
    await expectSiteUsable(page);
    await expect(page.locator("meta[name=robots]")).toHaveAttribute("content", /noindex.*noai/);
  });
}

test("on a host with an index.html fallback, a missing file is reported as missing", async ({ page }, info) => {
  await cp(PUBLISHED_DIRECTORY, info.outputDir, { recursive: true });
  const study = await findStudyDirectory(info.outputDir);
  await rm(join(study, "saved.json"));
  await page.goto((await startStaticServer(info.outputDir, { fallbackToIndex: true })).url);
  await expectSiteUsable(page);
  await rm(join(study, "transcripts"), { recursive: true });
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("is missing from the study");
});

test("a study opens from another site, named and checked", async ({ page }, info) => {
  await cp(PUBLISHED_DIRECTORY, info.outputDir, { recursive: true });
  const [serverWithoutCors, serverWithCors] = [
    await startStaticServer(info.outputDir),
    await startStaticServer(info.outputDir, { cors: true }),
  ];
  await page.goto(getSiteUrl("built-in"));
  const submitStudyUrl = async (url: string) => {
    await page.getByRole("textbox", { name: "URL of a study" }).fill(url);
    await page.keyboard.press("Enter");
  };
  await submitStudyUrl(serverWithoutCors.url);
  await expect(page.getByRole("alert")).toContainText("CORS");
  await submitStudyUrl(`${serverWithCors.url}#/overview?q=epoch:1`);
  await expect(page.getByText(`comes from ${new URL(serverWithCors.url).origin}`)).toBeVisible();
  await expect(getRowCountOutput(page)).toHaveText("102 of 408 trajectories");
  await expectSiteUsable(page);

  await appendFile(join(await findStudyDirectory(info.outputDir), "trajectories.parquet"), "!");
  await page.reload();
  await expect(page.getByRole("alert").first()).toContainText("does not match the checksum");
});

test("one HTML file works with no network, and saves a set as another", async ({ page, context }, info) => {
  const [studyPath, subsetPath] = [info.outputPath("study.html"), info.outputPath("set.html")];
  runCliJson("publish", GENERATED_PATHS.study, "--out", studyPath);
  await context.setOffline(true);
  const requestedUrls: string[] = [];
  context.on("request", (request) => /^blob:|\.html$/.test(request.url()) || requestedUrls.push(request.url()));
  await page.goto(pathToFileURL(studyPath).href);
  await expectSiteUsable(page);

  await applyFilter(page, "scenario:flaky-release-gate");
  await page.getByRole("button", { name: "Share" }).click();
  await writeFile(
    subsetPath,
    (await clickAndDownload(page.getByRole("button", { name: "Save this set as HTML" }))).bytes,
  );
  await page.goto(pathToFileURL(subsetPath).href);
  await expect(getRowCountOutput(page)).toHaveText("24 of 24 trajectories");
  await page.goto(
    `${pathToFileURL(subsetPath)}#/sql?sql=SELECT DISTINCT scenario FROM judgments JOIN trajectories USING (id)`,
  );
  await expect(page.getByRole("cell")).toHaveText(["flaky-release-gate"]);
  expect(requestedUrls).toEqual([]);

  await writeFile(subsetPath, (await readFile(studyPath)).subarray(0, 3e6));
  await page.goto(`${pathToFileURL(subsetPath)}#/overview`);
  await page.reload();
  await expect(page.getByRole("alert").first()).toContainText("truncated");
});

test("selected rows are saved from the list as one HTML file", async ({ page }, info) => {
  await page.goto(getSiteUrl("generated", "#/trajectories"));
  for (const row of [0, 2, 5])
    await page
      .getByRole("checkbox", { name: /^Select / })
      .nth(row)
      .check();
  await page.getByRole("button", { name: "Export" }).click();
  await expect(page.getByText("3 trajectories selected")).toBeVisible();
  const file = info.outputPath("three.html");
  await writeFile(file, (await clickAndDownload(page.getByRole("button", { name: "One HTML file" }))).bytes);
  await page.goto(pathToFileURL(file).href);
  await expect(getRowCountOutput(page)).toHaveText("3 of 3 trajectories");
});

test.describe("with a service worker", () => {
  test.use({ serviceWorkers: "allow" });

  test("the app and an offline copy work with the server stopped, and versions never mix", async ({ page }, info) => {
    const directory = info.outputPath("site");
    await cp(PUBLISHED_DIRECTORY, directory, { recursive: true });
    const server = await startStaticServer(directory, { basePath: "/paper/" });
    const reloadAtHash = async (hash: string) => {
      await page.goto(server.url + hash);
      await page.reload();
    };
    await page.goto(server.url);
    await page.getByRole("button", { name: /Keep offline.*MB/ }).click();
    await expect(page.getByText("Kept offline")).toBeVisible();
    server.stop();
    await reloadAtHash("");
    await expectSiteUsable(page);
    await page.getByRole("button", { name: "Share" }).click();
    const download = await clickAndDownload(page.getByRole("button", { name: "Save this set as HTML" }));
    const script = await readFile(join(directory, "single-file.js"));
    expect(download.bytes.length).toBeGreaterThan(script.length);
    // Cached with a script content type, it would be compiled needlessly.
    const stored = await page.evaluate(() =>
      caches
        .match("single-file.js", { ignoreSearch: true })
        .then((file) => file.blob())
        .then(({ type, size }) => ({ type, size })),
    );
    expect(stored).toEqual({ type: "text/plain", size: script.length });

    // The same name and the same paths, with other contents.
    const [logs, secondStudyPath] = [info.outputPath("logs"), info.outputPath("second")];
    await generateLogs(logs, { seed: 2, epochs: 1, turns: 4, kilobytes: 2 });
    runCliJson("build", logs, "--out", secondStudyPath);
    runCliJson("publish", secondStudyPath, "--out", directory);
    const transcript = `#/trajectory/${getFirstTrajectoryId(secondStudyPath)}`;
    await server.restart();
    await reloadAtHash("");
    await expect(page.getByText("of an earlier version")).toBeVisible();
    await waitForEngine(page);
    await expectSiteUsable(page, /^\d of 102 trajectories$/);

    server.stop();
    await reloadAtHash("#/overview?q=condition:observe");
    await expect(getRowCountOutput(page)).toHaveText("51 of 102 trajectories");
    await reloadAtHash(transcript);
    await expect(page.getByRole("alert")).toContainText("This transcript was not kept offline");
  });
});
