import { expect, test } from "vitest";
import { deflateSegmentNatively } from "../../../src/cli/node/deflate";
import { deflateSegment } from "../../../src/exporters/deflate";
import { exportRows } from "../../../src/exporters/export";
import { listZipEntries } from "../../../src/util/zip";
import { createTestFile, importTestStudy } from "../../support/logs";

const longText = Array.from({ length: 9000 }, (_, index) => `ü${index * index}`).join(" ");
const [user, assistant] = ["user", "assistant"].map((role) => ({ role, content: `${role} ${longText}` }));
const conversations = [[user, assistant], [user, assistant, user], [assistant], [{ role: "user", content: "Hello" }]];

test.each([
  ["the page's", deflateSegment],
  ["the command line's", deflateSegmentNatively],
])("with %s compressor, each sample's model event repeats its messages", async (_, deflate) => {
  const lines = conversations.map((messages, index) => JSON.stringify({ scenario: `s${index}`, messages }));
  const { study, rows } = await importTestStudy([createTestFile("a.jsonl", lines.join("\n"))]);
  const chunks = [];
  const output = new WritableStream({ write: (bytes) => void chunks.push(bytes) });
  const selection = { rows: [...rows.keys()], filter: "", manual: false, unsearched: [] };
  await exportRows(study, selection, "eval", output, undefined, deflate);

  // Reading an entry checks its size and CRC-32.
  const entries = await listZipEntries(createTestFile("a.eval", new Uint8Array(Buffer.concat(chunks))));
  for (const [index, expected] of conversations.entries()) {
    const { messages, events } = JSON.parse(new TextDecoder().decode(await entries[index].read(0, Infinity)));
    expect(messages.map(({ role, content }) => ({ role, content: content[0].text }))).toEqual(expected);
    expect([...events[0].input, ...events[0].output.choices.map(({ message }) => message)]).toEqual(messages);
  }
});
