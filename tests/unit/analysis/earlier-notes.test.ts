import { expect, test } from "vitest";
import { omitEarlierNotes } from "../../../src/analysis/review/review";

test("a shared file has only each reviewer's last version of a note", () => {
  const createNote = (reviewerId, sequence, text) => ({
    id: `${sequence}`,
    trajectoryId: "t",
    message: 1,
    reviewerId,
    sequence,
    text,
  });
  const notes = [createNote("ann", 1, "A private remark"), createNote("bob", 2, "Agreed"), createNote("ann", 3, "")];
  expect(
    omitEarlierNotes({ notes })
      .notes.map(({ text }) => text)
      .sort(),
  ).toEqual(["", "Agreed"]);
});
