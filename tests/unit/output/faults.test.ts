// Fails, and then kills, `build` and `publish` at each of their file operations.
import {
  createSystemError,
  expireLocks,
  interceptFileOperations,
  readTree,
  writeTree,
} from "../../support/file-faults";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { runBuildCommand } from "../../../src/cli/commands/build";
import { runPublishCommand } from "../../../src/cli/commands/publish";
import { recoverDirectory } from "../../../src/cli/node/replace/work-directory";

const app = vi.hoisted(() => ({ directory: `${process.env.TMPDIR ?? "/tmp"}/gramscope-test-app-${process.pid}` }));
// A small app and no saved results keep several hundred runs quick. Neither changes how an output is replaced.
vi.mock("../../../src/cli/node/site", async () => {
  const { toStudySummaries: listStudies, embedCatalogue: withCatalogue } =
    await import("../../../src/publish/site-page");
  const { CATALOGUE_TAG } = await import("../../../src/publish/site-files");
  return {
    APP_DIRECTORY: app.directory,
    renderIndexPage: async (studies) => withCatalogue(`${CATALOGUE_TAG}[]</script>`, listStudies(studies)),
  };
});
vi.mock("../../../src/cli/node/database", () => ({ openDatabase: async () => undefined }));
vi.mock("../../../src/view-state/precomputed-results", () => ({
  precomputeResults: async () => new TextEncoder().encode("{}"),
}));
vi.mock("../../../src/publish/single-file", async () => {
  const { CATALOGUE_TAG } = await import("../../../src/publish/site-files");
  return { generateSingleFileHtml: ([study]) => [CATALOGUE_TAG, study.hash] };
});

const root = realpathSync(mkdtempSync(join(tmpdir(), "gramscope-faults-")));
const getPath = (name) => join(root, name);
const USER_FILES = { ".git/HEAD": "ref", ".gitignore": "x", CNAME: "example.org", "transcripts/notes.md": "mine" };

const formatRun = (scenario) =>
  JSON.stringify({ scenario, scores: { sabotage: 9 }, messages: [{ role: "assistant", content: scenario }] });

beforeAll(async () => {
  for (const stream of [process.stdout, process.stderr]) vi.spyOn(stream, "write").mockReturnValue(true);
  writeTree(app.directory, {
    "index.html": "",
    "service-worker.js": "`assets/app.js`",
    "assets/app.js": "",
    "robots.txt": "",
    _headers: "",
  });
  writeTree(root, { "week1.jsonl": formatRun("a"), "week2.jsonl": formatRun("b") });
  for (const name of ["week1", "week2"]) await runBuildCommand([getPath(`${name}.jsonl`)], { out: getPath(name) });
});
afterAll(() => {
  vi.restoreAllMocks();
  for (const directory of [root, app.directory]) rmSync(directory, { recursive: true });
});

const COMMANDS = {
  build: {
    writeOld: (out) => runBuildCommand([getPath("week1.jsonl")], { out }),
    writeNew: (out) => runBuildCommand([out, getPath("week2.jsonl")], { out }),
  },
  "publish to a site": {
    writeOld: (out) => runPublishCommand([getPath("week1")], { out }),
    writeNew: (out) => runPublishCommand([getPath("week2")], { out }),
  },
  "publish to a file": {
    writeOld: (out) => runPublishCommand([getPath("week1")], { out: join(out, "study.html") }),
    writeNew: (out) => runPublishCommand([getPath("week2")], { out: join(out, "study.html") }),
  },
};

describe.each(Object.entries(COMMANDS))("%s", (_, { writeOld, writeNew }) => {
  let [oldTree, newTree, operationCount] = [{}, {}, 0];
  /** The output's content immediately before each operation, which is what kill -9 would leave. */
  const crashTrees = new Map();
  const createOutput = (tree) => {
    const out = join(mkdtempSync(getPath("case-")), "out");
    writeTree(out, tree);
    return out;
  };
  const omitWorkFiles = (tree) =>
    Object.fromEntries(Object.entries(tree).filter(([path]) => !path.startsWith(".gramscope-tmp-")));
  const listWorkFiles = (out) => Object.keys(readTree(out)).filter((path) => path.startsWith(".gramscope-tmp-"));

  beforeAll(async () => {
    const out = createOutput({});
    await writeOld(out);
    writeTree(out, USER_FILES);
    oldTree = readTree(out);
    const recordState = () => {
      const tree = readTree(out);
      operationCount++;
      crashTrees.set(JSON.stringify(tree), tree);
    };
    await interceptFileOperations(root, recordState, () => writeNew(out));
    newTree = readTree(out);
    expect(newTree).toMatchObject(USER_FILES);
    expect(newTree).not.toEqual(oldTree);
    expect(operationCount).toBeGreaterThan(20);
  });

  test("one failed operation leaves the old or the new content, and success means the new", async () => {
    let diskFullCount = 0;
    for (let failingIndex = 0; failingIndex < operationCount; failingIndex++) {
      const out = createOutput(oldTree);
      let [index, label, isWrite] = [0, "", false];
      const failOnce = (name, path) => {
        if (index++ !== failingIndex) return;
        [label, isWrite] = [`${name} ${path}`, name === "writeFile"];
        throw createSystemError(isWrite ? "ENOSPC" : "EIO");
      };
      const error = await interceptFileOperations(root, failOnce, () => writeNew(out)).catch((error) => error);
      const tree = omitWorkFiles(readTree(out));
      expect(error ? [oldTree, newTree] : [newTree], label).toContainEqual(tree);
      if (isWrite) expect(error.message, label).toContain("disk full");
      diskFullCount += Number(isWrite);
    }
    expect(diskFullCount).toBeGreaterThan(1);
  }, 180_000);

  test("when the rollback fails too, the next command completes it", async () => {
    for (let renameCount = 0; ; renameCount++) {
      const out = createOutput(oldTree);
      let index = 0;
      const failRemainingRenames = (name) => {
        if (name === "rename" && index++ >= renameCount) throw createSystemError("EIO");
      };
      const error = await interceptFileOperations(root, failRemainingRenames, () => writeNew(out)).catch(
        (error) => error,
      );
      if (!error) return expect(renameCount).toBeGreaterThan(0);
      await recoverDirectory(out);
      expect(readTree(out)).toEqual(oldTree);
    }
  });

  test("after a crash at any operation, a reader gets the old or new content and a writer cleans up", async () => {
    for (const tree of crashTrees.values()) {
      const out = createOutput(tree);
      expect(tree).toMatchObject(USER_FILES);
      expireLocks(out);
      await recoverDirectory(out);
      const recoveredTree = omitWorkFiles(readTree(out));
      expect([oldTree, newTree]).toContainEqual(recoveredTree);

      const repeatedOut = createOutput(tree);
      expireLocks(repeatedOut);
      await writeNew(repeatedOut);
      expect(listWorkFiles(repeatedOut)).toEqual([]);
      expect(Object.keys(readTree(repeatedOut))).toEqual(Object.keys(newTree));
    }
  });

  test("a crash during recovery is recovered too", async () => {
    const partialTrees = [...crashTrees.values()].filter((tree) =>
      Object.keys(tree).some((path) => path.endsWith("undo.json")),
    );
    for (const tree of partialTrees.slice(-1)) {
      const out = createOutput(tree);
      expireLocks(out);
      const recoveryTrees = new Map();
      const recordState = (name) => {
        if (/rename|rm|unlink|mkdir/.test(name)) recoveryTrees.set(JSON.stringify(readTree(out)), readTree(out));
      };
      await interceptFileOperations(root, recordState, () => recoverDirectory(out));
      for (const recoveryTree of recoveryTrees.values()) {
        const crashedOut = createOutput(recoveryTree);
        expireLocks(crashedOut);
        await recoverDirectory(crashedOut);
        expect(omitWorkFiles(readTree(crashedOut))).toEqual(oldTree);
      }
    }
    // A single file is replaced by one rename, so it is never partial.
    expect(partialTrees.length > 0).toBe(!("study.html" in oldTree));
  });
});
