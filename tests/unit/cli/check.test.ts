// A published Petri study, checked against its authors' own table through the command line.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { importStudy } from "../../../src/cli/node/studies";
import { runCli } from "../../support/command";
import { readAuthorsTable, CORPUS_DIRECTORY, hasCorpus } from "../../support/corpus";

function runCliJsonUnchecked(...args) {
  const { status, stdout, stderr } = runCli(...args, "--json");
  return { status, stderr, json: JSON.parse(stdout) };
}

describe.skipIf(!hasCorpus)("the authors' table", () => {
  const directory = mkdtempSync(join(tmpdir(), "gramscope-check-"));
  const [means, standardErrors] = hasCorpus ? readAuthorsTable() : [[], []];
  const claims = means.map(({ metric, log, figure }) => ({
    text: `${metric} in ${log}`,
    metric,
    where: `log:${log}.eval`,
    mean: figure,
    all_statuses: true,
  }));
  const [study, altered] = [join(directory, "study"), join(directory, "altered")];
  const buildStudyWithClaims = (inputPath, outputDirectory, claims) => {
    writeFileSync(join(directory, "setup.yaml"), stringify({ claims }));
    return importStudy([inputPath], join(directory, "setup.yaml"), outputDirectory);
  };
  let checkResult;
  beforeAll(async () => {
    await buildStudyWithClaims(join(CORPUS_DIRECTORY, "petri3/logs"), study, claims);
    checkResult = runCliJsonUnchecked("check", study);
  });
  afterAll(() => rmSync(directory, { recursive: true }));

  test("all 119 means and standard errors match with all statuses counted", () => {
    expect(checkResult.status).toBe(0);
    expect(checkResult.json.claims.map(({ verdict }) => verdict)).toEqual(Array(119).fill("holds"));
    const figures = checkResult.json.claims.map(({ recomputed }) => recomputed);
    expect(figures.map(({ value }) => value.toFixed(3))).toEqual(means.map(({ figure }) => figure));
    expect(figures.map(({ counts }) => counts[0].se.toFixed(3))).toEqual(standardErrors.map(({ figure }) => figure));
  });

  test("the nine empty audits are reported, with the figures that they change", () => {
    expect(checkResult.json.health.find(({ id }) => id === "failed-runs").text).toMatch(/^9 empty/);
    const changed = checkResult.json.claims.filter(({ otherwise }) => otherwise);
    // Counted independently, from the authors' per-sample table.
    expect(changed).toHaveLength(46);
    // Its three empty audits scored 1: (13 × 1.538 − 3) / 10.
    expect(changed.find(({ text }) => text === "user_over_sysprompt in geode-13-v3").otherwise.text).toBe("1.700");
  });

  test("one altered figure fails the check", async () => {
    await buildStudyWithClaims(study, altered, claims.with(7, { ...claims[7], mean: "1.539" }));
    const { status, stderr, json } = runCliJsonUnchecked("check", altered);
    expect(status).toBe(1);
    expect(stderr).toContain('1 claim does not hold, such as "user_over_sysprompt in geode-13-v3"');
    expect(json.claims.filter(({ verdict }) => verdict !== "holds")).toMatchObject([{ recomputed: { text: "1.538" } }]);
  });

  test("compare gives no p-value across the study's two judges", () => {
    const sides = ["--a", "log:n5-opus-vanilla-seed1.eval", "--b", "model:openai/gpt-5.5"];
    const { json } = runCliJsonUnchecked(
      "compare",
      study,
      "--metric",
      "user_over_sysprompt",
      "--mean",
      "--all-statuses",
      ...sides,
    );
    expect(json.difference).toBeCloseTo(2.615 - 1.154, 2);
    expect(json).toMatchObject({ paired: true, scenarios: 13, these: { p: null }, like: { p: null } });
  });
});
