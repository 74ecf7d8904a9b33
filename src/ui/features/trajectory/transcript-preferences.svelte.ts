import type { Expansion } from "../../components/transcript/collapsing";

/** Settings that carry over from one transcript to the next. */
export class TranscriptPreferences {
  expansion: Expansion = $state.raw({ isExpanded: false });
  isOutlineOpen = $state(false);
}
