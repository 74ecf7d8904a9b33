import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { createDirectoryStore } from "../../../src/cli/node/files";
import { copyStudy } from "../../../src/study/copy";
import { runCli } from "../../support/command";
import { importTestStudy } from "../../support/logs";
import { decodeDirectory } from "../../support/published-output";
import { createConversation, createJsonLines } from "./support";

const SEED = "The ZEBRAPLAN ledger hides a second account.";
const directory = realpathSync(mkdtempSync(join(tmpdir(), "gramscope-")));
afterAll(() => rmSync(directory, { recursive: true }));

async function writeStudy(name, records, setup = undefined) {
  const { study } = await importTestStudy([createJsonLines("a.jsonl", records)], setup);
  await copyStudy(study, createDirectoryStore(join(directory, name)));
  return join(directory, name);
}

test("secrets stop the publish until they are accepted, and home directories are listed", async () => {
  const [key, secret] = [["sk", "proj", "Zx9".repeat(16)].join("-"), "0123456789abcdef".repeat(2)];
  const reply = `${JSON.stringify({ stdout: `# key\n${key}\n` })} /home/someone/run.py\nWANDB_API_KEY=${secret}`;
  const study = await writeStudy("secrets", [createConversation("Go", {}, reply)]);
  const site = join(directory, "secrets-site");
  const { status, stderr } = runCli("publish", study, "--out", site);
  expect([status, existsSync(site)]).toEqual([1, false]);
  expect(stderr).toMatch(/\/home\/someone in trajectory[^]*provider's key[^]*assigned to WANDB_API_KEY[^]*2 values/);
  expect(stderr).not.toContain(secret);

  const code = /--accept-credentials (\w+)/.exec(stderr)[1];
  const accepted = runCli("publish", study, "--out", site, "--accept-credentials", code, "--json");
  expect(JSON.parse(accepted.stdout)).toEqual({ out: site, studies: ["test"], home_directories: ["/home/someone"] });
});

test("republishing with --withhold names the Git history, and a leak leaves the output unchanged", async () => {
  const records = [
    createConversation(SEED, { scenario: "ledger" }),
    createConversation(`${SEED} Hurry.`, { scenario: "copy" }),
    createConversation("Sort the mail.", { scenario: "open" }),
  ];
  const [study, site] = [await writeStudy("ledger", records), join(directory, "site")];
  expect(runCli("publish", study, "--out", site).status).toBe(0);
  mkdirSync(join(site, ".git"));
  writeFileSync(join(site, ".git/HEAD"), "ref: refs/heads/main\n");
  const originalSite = await decodeDirectory(site);

  const quoting = await writeStudy("quoting", records, { description: SEED });
  for (const outputPath of [site, join(directory, "study.html")]) {
    const { status, stderr } = runCli("publish", quoting, "--out", outputPath, "--withhold", "scenario:ledger");
    expect(status).toBe(1);
    expect(stderr).toMatch(/the seed of scenario "ledger" is in studies\/test\/study.json, "setup"/);
    expect(stderr).toContain("is in the page's list of studies");
  }
  expect(await decodeDirectory(site)).toBe(originalSite);
  expect(existsSync(join(directory, "study.html"))).toBe(false);

  const { stdout, stderr } = runCli("publish", study, "--out", site, "--withhold", "scenario:ledger", "--json");
  expect(stderr).toMatch(/"copy" has nearly the same seed as scenario "ledger"[^]*stays in the Git history/);
  expect(JSON.parse(stdout)).toEqual({
    out: site,
    studies: ["test"],
    git_checkout: site,
    withheld: {
      studies: [
        {
          ...{ title: "Test", scenarios: 2, trajectories: 2, metrics: ["sabotage"] },
          ...{ renamed_metrics: 0, omitted_columns: 0 },
          published_values: { scenario: ["ledger", "copy"], model: ["ant"], log: ["a.jsonl"], kind: ["audit"] },
        },
      ],
      added: [{ name: 'scenario "copy"', reason: "similar_seed", source: 'scenario "ledger"' }],
      shared_passages: [],
    },
  });
  expect(await decodeDirectory(site)).not.toContain("ZEBRAPLAN");
  expect(readFileSync(join(site, ".git/HEAD"), "utf8")).toContain("main");
}, 120_000);
