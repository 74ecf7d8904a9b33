import { expect, test } from "vitest";
import {
  EMPTY_RECORDS,
  applyChange,
  editText,
  insertBlocks,
  listBlocks,
  mergeReport,
  moveBlock,
  setRemoved,
} from "../../../src/analysis/report/report-records";

const createBlock = (id, text = id) => ({ id, type: "text", text });
const createReport = (...blocks) => ({ title: "", study: { title: "Test", hash: "" }, blocks });
const edit = (records, operation, ...args) => applyChange(records, operation(records, ...args));
const listVisibleTexts = (records) => listBlocks(records).flatMap(({ isRemoved, text }) => (isRemoved ? [] : text));
const initial = edit(EMPTY_RECORDS, insertBlocks, [createBlock("a"), createBlock("b"), createBlock("c")]);

test("blocks are inserted, moved, removed and restored in order", () => {
  let records = edit(initial, insertBlocks, [createBlock("d")], "a");
  expect(listVisibleTexts(records)).toEqual(["a", "d", "b", "c"]);
  records = edit(edit(records, setRemoved, "b", true), moveBlock, "c", -1);
  expect(listVisibleTexts(records)).toEqual(["a", "c", "d"]);
  records = edit(edit(records, moveBlock, "a", 1), setRemoved, "b", false);
  expect(listVisibleTexts(records)).toEqual(["c", "a", "d", "b"]);
  expect(moveBlock(records, "c", -1)).toEqual({});
});

test("concurrent edits of one text are both kept until the next edit", () => {
  const [first, second] = ["from one tab", "from another"].map((text) => editText(initial, "a", text));
  const records = applyChange(applyChange(initial, first), second);
  expect(listBlocks(records)[0]).toMatchObject({ text: "from one tab\n\nfrom another", hasConflict: true });
  expect(listBlocks(edit(records, editText, "a", "from"))[0]).toMatchObject({ text: "from", hasConflict: false });
});

test("an import adds blocks and text, and neither overwrites nor restores any", () => {
  const own = edit(edit(initial, editText, "a", "mine"), setRemoved, "c", true);
  const report = createReport(
    createBlock("a", "theirs"),
    createBlock("x"),
    createBlock("b", "b, continued"),
    createBlock("c"),
  );
  const merged = edit(own, mergeReport, report, true);
  expect(listVisibleTexts(merged)).toEqual(["mine\n\ntheirs", "x", "b, continued"]);

  const resolved = edit(edit(merged, editText, "a", "agreed"), editText, "x", "rewritten");
  expect(listVisibleTexts(edit(resolved, mergeReport, report, true))).toEqual(["agreed", "rewritten", "b, continued"]);
});
