import type { SourcePointer } from "../../../sources/pointer";
import { SOURCE_SETTINGS_ID, type SourceSettings, sourceSettingsSchema } from "../../../sources/settings";
import type { Session } from "../session/session";
import { isStoredStudy } from "../storage/study-record";

/** `gramscope open` embeds these in the page. Any other page has the defaults. */
export function readSourceSettings(): SourceSettings {
  return sourceSettingsSchema.parse(JSON.parse(document.getElementById(SOURCE_SETTINGS_ID)?.textContent ?? "{}"));
}

/** The source that a link can rebuild the study from, if it has one. */
export function getSourcePointer({ studySummary }: Pick<Session, "studySummary">): SourcePointer | undefined {
  return isStoredStudy(studySummary) ? studySummary.source : readSourceSettings().pointers[studySummary.id];
}
