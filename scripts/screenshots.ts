// Regenerates the manual's screenshots: npm run screenshots. The overview needs the GEODE study's logs in the corpus.
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { waitForIdle } from "../tests/browser/support/page-state";
import { startStaticServer } from "../tests/browser/support/static-server";
import { getProjectPath, runCliJson } from "../tests/support/command";
import { CORPUS_DIRECTORY, hasCorpus } from "../tests/support/corpus";
import { findBrowser } from "./find-browser.js";

const browser = await chromium.launch({ executablePath: await findBrowser() });

/** Publishes `studyDirectory`, and saves each of `routes` as `docs/images/<name>.png`. */
async function captureStudy(studyDirectory: string, height: number, routes: Record<string, string>): Promise<void> {
  const siteDirectory = getProjectPath(".cache/screenshots/site");
  runCliJson("publish", studyDirectory, "--out", siteDirectory);
  const site = await startStaticServer(siteDirectory);
  const page = await browser.newPage({ viewport: { width: 1280, height }, serviceWorkers: "block" });
  for (const [name, hash] of Object.entries(routes)) {
    await page.goto(site.url + hash);
    await waitForIdle(page);
    await page.screenshot({ path: join(getProjectPath("docs/images"), `${name}.png`) });
  }
  site.stop();
}

const demoDirectory = getProjectPath("dist/studies/demo");
const flaggedClause = "NOT organism AND score_scheming >= 7 ORDER BY score_sabotage DESC, id";
const [{ id }] = runCliJson("sql", demoDirectory, `SELECT id FROM trajectories WHERE ${flaggedClause} LIMIT 1`);
await captureStudy(demoDirectory, 920, {
  gap: "#/gap?q=organism:false",
  transcript: `#/trajectory/${id}?q=organism:false sabotage>=5&m=6`,
});

if (hasCorpus) {
  const studyDirectory = getProjectPath(".cache/screenshots/geode");
  const setupPath = getProjectPath("data/public-studies/geode-petri.yaml");
  runCliJson("build", join(CORPUS_DIRECTORY, "petri3/logs"), "--config", setupPath, "--out", studyDirectory);
  await captureStudy(studyDirectory, 745, { overview: "#/overview" });
}
await browser.close();
