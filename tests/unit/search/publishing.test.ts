import { once } from "node:events";
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createDirectoryStore } from "../../../src/cli/node/files";
import { fromBase85, toBase85 } from "../../../src/publish/base85";
import { copyStudy } from "../../../src/study/copy";
import { runCli, runCliJson, startServer } from "../../support/command";
import { createEvalLog, importTestStudy, createSample } from "../../support/logs";

const directory = mkdtempSync(join(tmpdir(), "publishing-"));
const study = join(directory, "study");
const TITLE = "</script><script>alert(1)</script> $& <!--";
beforeAll(async () => {
  await copyStudy(
    (await importTestStudy([createEvalLog("a.eval", [createSample("s")])], undefined, TITLE)).study,
    createDirectoryStore(study),
  );
  writeFileSync(join(study, "notes.txt"), "private");
});
afterAll(() => rmSync(directory, { recursive: true }));

test("base 85 round-trips any bytes and never contains '<'", () => {
  const expectRoundTrip = (bytes) => {
    expect(toBase85(bytes)).toMatch(/^[(-;=-~]+$/);
    expect(fromBase85(toBase85(bytes))).toEqual(bytes);
  };
  fc.assert(fc.property(fc.uint8Array({ maxLength: 40 }), expectRoundTrip), { seed: 1, numRuns: 500 });
});

test("publishing replaces its own output, and nothing else", () => {
  const [site, file] = [join(directory, "site"), join(directory, "study.html")];
  for (const out of [site, site, file, file]) runCliJson("publish", study, "--out", out);
  for (const page of [file, join(site, "index.html")]) {
    expect(readFileSync(page, "utf8").includes("<script>alert")).toBe(false);
  }
  expect(readFileSync(join(site, "robots.txt"), "utf8")).toMatch(/User-agent: \*[^]*Disallow: \/\n/);
  expect(readdirSync(site, { recursive: true }).join()).not.toContain("notes.txt");

  writeFileSync(file, "my paper");
  writeFileSync(join(site, "paper.pdf"), "my paper");
  expect(runCli("publish", study, "--out", file).stderr).toContain("left as it is");
  runCliJson("publish", study, "--out", site);
  for (const path of [file, join(site, "paper.pdf")]) expect(readFileSync(path, "utf8")).toBe("my paper");
});

test("open serves only the app and the study, and only to loopback names", async () => {
  const server = await startServer(study);
  try {
    const { port } = new URL(server.url);
    const getStatusCode = async (path, host = `localhost:${port}`) => {
      const [response] = await once(
        get({ host: "127.0.0.1", port, path, headers: { host }, agent: false }),
        "response",
      );
      return response.resume().statusCode;
    };
    const studyPath = "/studies/script-script-alert-1-script";
    for (const path of ["/", "/service-worker.js", `${studyPath}/study.json`])
      expect(await getStatusCode(path), path).toBe(200);
    const forbiddenPaths = [
      `${studyPath}/notes.txt`,
      `${studyPath}/../study/notes.txt`,
      "/../cli/main.js",
      "/assets/%2e%2e/%2e%2e/cli/main.js",
      "/%",
    ];
    for (const path of forbiddenPaths) expect(await getStatusCode(path), path).toBe(404);
    for (const host of ["example.test", "localhost.example.test"]) expect(await getStatusCode("/", host)).toBe(403);
  } finally {
    server.stop();
  }
});
