import { TOOL_NAME_TEXT_INDEX } from "../../../search/hits";
import type { TextHighlight } from "../controls/text-segments";

/** What to highlight in `content`, which is `getPartTexts(part)[text]` of a message. */
export type HighlightProvider = (
  location: { message: number; part: number; text: number },
  content: string,
) => TextHighlight[];

/** The `text` index of the name of a call's argument. A call's error follows its values. */
export function getArgumentNameTextIndex(argumentIndex: number): number {
  return TOOL_NAME_TEXT_INDEX - 1 - argumentIndex;
}
