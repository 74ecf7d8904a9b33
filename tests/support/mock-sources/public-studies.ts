import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { CORPUS_DIRECTORY } from "../corpus";

const readDirectory = (directory, prefix) =>
  Object.fromEntries(
    readdirSync(join(CORPUS_DIRECTORY, directory)).map((name) => [
      prefix + name,
      readFileSync(join(CORPUS_DIRECTORY, directory, name)),
    ]),
  );

/** The public studies' repositories for `startMockGitHub`, with the corpus's files at their original paths. */
export function readPublicRepositories() {
  return {
    "charlesjlee/anthropic-agentic-misalignment-2025-replication": {
      refs: { f13ad5b40883e7b5fd6dafdc0acfd7e3d4d17e39: readDirectory("counts", "docs/results/") },
    },
    "mangowhoiscloud/geode": {
      refs: {
        "7c943b20ae8686e64972e0efbacdbe4cdb0cf0e4": {
          ...readDirectory("petri3/logs", "docs/self-improving/petri-bundle/logs/"),
          "docs/self-improving/petri-bundle/logs/later-audit.eval": "not part of the study",
        },
      },
    },
    // The corpus has three of its five logs, and only the start of the commit id.
    "MicheleLoi/source-attribution-bias-swiss-replication": {
      refs: { ["d36f8ee4".padEnd(40, "0")]: readDirectory("petri1", "logs/") },
    },
  };
}
