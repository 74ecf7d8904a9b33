import { formatCount } from "../../../util/format";
import { decodeTextFile } from "../../../util/text";

const MAX_FILE_BYTES = 50e6;

/** The text of an exported file of labels or tags. */
export async function readReviewFileText(file: File): Promise<string> {
  if (file.size > MAX_FILE_BYTES)
    throw new Error(
      `${file.name} is ${formatCount(file.size)} bytes; the maximum for a review file is ${MAX_FILE_BYTES / 1e6} MB`,
    );
  return decodeTextFile(new Uint8Array(await file.arrayBuffer()), file.name);
}
