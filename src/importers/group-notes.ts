import { group } from "d3-array";
import type { ImportDiagnostic } from "../study/manifest";
import { formatPlural } from "../util/format";

const MAX_REPEATED_NOTES = 3;

/** Replaces a note that many files have with one, since a study can have a file for each of thousands of runs. */
export function groupRepeatedNotes(notices: ImportDiagnostic[]): ImportDiagnostic[] {
  const isFileNote = ({ level, file }: ImportDiagnostic): boolean => level === "note" && file !== null;
  const notesByText = group(notices.filter(isFileNote), ({ text }) => text);
  return notices.flatMap((notice) => {
    const equalNotes = isFileNote(notice) ? notesByText.get(notice.text)! : [];
    if (equalNotes.length <= MAX_REPEATED_NOTES) return notice;
    const text = `${notice.text} (and likewise in ${formatPlural(equalNotes.length - 1, "other file")})`;
    return notice === equalNotes[0] ? { ...notice, text } : [];
  });
}
