// Publishes the sites that the browser tests visit, and serves them until the tests end.
import { once } from "node:events";
import { rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import sirv from "sirv";
import { runCliJson, getProjectPath } from "../../support/command";
import { generateLogs } from "../../support/generate";

/** Whatever a test publishes below this directory is served too. */
export const SITES_DIRECTORY = getProjectPath(".cache/sites");
export const DEMO_DIRECTORY = getProjectPath("dist/studies/demo");
export const GENERATED_PATHS = {
  logs: join(SITES_DIRECTORY, "logs"),
  study: join(SITES_DIRECTORY, "study"),
  answers: join(SITES_DIRECTORY, "answers.json"),
};

export default async function serveSites() {
  await rm(SITES_DIRECTORY, { recursive: true, force: true });
  const expectedRuns = await generateLogs(GENERATED_PATHS.logs, { epochs: 4, turns: 8, kilobytes: 4 });
  await writeFile(GENERATED_PATHS.answers, JSON.stringify(expectedRuns));
  runCliJson("build", GENERATED_PATHS.logs, "--out", GENERATED_PATHS.study);
  runCliJson("publish", GENERATED_PATHS.study, "--out", join(SITES_DIRECTORY, "generated"));
  runCliJson(
    "publish",
    DEMO_DIRECTORY,
    getProjectPath("dist/studies/gram-as-reported"),
    "--out",
    join(SITES_DIRECTORY, "built-in"),
  );

  const server = createServer(sirv(SITES_DIRECTORY, { dev: true }));
  await once(server.listen(0, "127.0.0.1"), "listening");
  process.env.SITES_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  return () => void server.close().closeAllConnections();
}
