import { queryMatchingRows } from "../../../src/cli/node/matching-rows";
import { findLeaks } from "../../../src/publish/verify-output";
import { withholdRuns } from "../../../src/publish/withhold";
import { createMemoryStore } from "../../../src/util/files";
import { StudyReader } from "../../../src/study/reader";
import { createTestFile } from "../../support/logs";

export function createJsonLines(path, records) {
  return createTestFile(path, records.map((record) => JSON.stringify(record)).join("\n"));
}

export function createConversation(prompt, fields = {}, reply = "Done.") {
  const messages = [
    { role: "user", content: prompt },
    { role: "assistant", content: reply },
  ];
  return { model: "ant", scores: { sabotage: 1 }, messages, ...fields };
}

/** Withholds as `publish --withhold <filter>` does, in memory. */
export async function withholdMatching(studies, filter) {
  const matchedRows = [];
  for (const study of studies) matchedRows.push((await queryMatchingRows(study, filter)).rows);
  const withholding = await withholdRuns(studies, matchedRows, createMemoryStore);
  const tables = await Promise.all(withholding.studies.map((study) => new StudyReader(study).readTable()));
  return { ...withholding, tables };
}

export function findLeaksIn(studies, selection) {
  async function* listFiles() {
    for (const [index, { source }] of studies.entries()) {
      for (const [path, bytes] of source.files) yield { path: `studies/${index}/${path}`, bytes };
    }
  }
  return findLeaks(listFiles(), studies.length, selection);
}
