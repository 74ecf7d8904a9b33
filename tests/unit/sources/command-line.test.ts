import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, expect, test, vi } from "vitest";
import { listInputs } from "../../../src/cli/node/inputs";
import { startMockGitHub } from "../../support/mock-sources/github";
import { TOKEN } from "./support";

const root = mkdtempSync(join(tmpdir(), "gramscope-sources-"));
const FILES = { "logs/a.csv": "sabotage\n1", "logs/pilot/b.csv": "sabotage\n2" };
const github = await startMockGitHub({ "lab/runs": { refs: { main: FILES }, isPrivate: true } }, { token: TOKEN });
const URL = "https://github.com/lab/runs/tree/main/logs";

function stubEnvironment(token) {
  for (const [name, value] of Object.entries({ ...github.env, XDG_CACHE_HOME: root, GITHUB_TOKEN: token }))
    vi.stubEnv(name, value);
}
afterEach(() => vi.unstubAllEnvs());
afterAll(() => {
  github.stop();
  rmSync(root, { recursive: true });
});

test("a private source names the variable that it needs", async () => {
  stubEnvironment("");
  await expect(listInputs([URL], {})).rejects.toThrow(/or is private.*GITHUB_TOKEN/);
});

test("a URL is an input, alone or beside local paths, and is cached on disk", async () => {
  stubEnvironment(TOKEN);
  const { files, title } = await listInputs([URL], {});
  expect([title, ...files.map(({ path }) => path)]).toEqual(["runs/logs", "a.csv", "pilot/b.csv"]);
  expect(new TextDecoder().decode(await files[1].read(0, files[1].size))).toBe(FILES["logs/pilot/b.csv"]);

  writeFileSync(join(root, "local.csv"), "sabotage\n3");
  const mixed = await listInputs([URL, join(root, "local.csv")], { setup: { sources: [{ exclude: ["pilot"] }] } });
  expect(mixed.files.map(({ path }) => path)).toEqual(["local.csv", "runs-logs/a.csv"]);
  expect(github.api.requests.filter(({ path }) => path.includes("/blobs/"))).toHaveLength(2);
});
