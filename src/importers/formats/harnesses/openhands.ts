// OpenHands's events, as a list, in an evaluation's `history`, or as a directory with a file for each.
import type { InputFile } from "../../../util/files";
import { type ImportContext, getDirectory } from "../../context";
import { type JsonRecord, getString, listRecords, toRecord } from "../../messages/parts";
import { fromConversation } from "../conversation";
import {
  type Harness,
  getFileName,
  getParentDirectory,
  peekJsonObject,
  readJsonObject,
  toStatusFields,
} from "./harness";
import { convertSdkEvents, isSdkEvent } from "./openhands-sdk";
import { convertV0Events, isV0Event } from "./openhands-v0";

const EVENT_FILE_PATTERN = /(^|\/)events\/(event-\d+-[^/]*|\d+)\.json/;

export const openHands: Harness = {
  name: "OpenHands",

  async isSideFile(file, context) {
    const directory = getDirectory(file.path);
    if (getFileName(file) === "base_state.json")
      return (await listEventFiles(`${directory}events/`, context)).length > 0;
    if (!EVENT_FILE_PATTERN.test(file.path)) return false;
    const [firstFile = file] = await listEventFiles(directory, context);
    return firstFile !== file;
  },

  async readRecord({ history, ...record }) {
    // The oldest evaluations list pairs of an action and its observation.
    const events = listRecords(Array.isArray(history) && history.flat());
    if (!events.some(isOpenHandsEvent)) return undefined;
    const { metadata, report, test_result, instance, metrics, instruction, error, ...otherFields } = record;
    const settings = toRecord(metadata);
    const run = convertEvents(events);
    const resolved = toRecord(report ?? toRecord(test_result).report).resolved ?? record.resolved;
    return [
      fromConversation({
        ...run,
        scenario: record.instance_id,
        task: record.instance_id,
        model: toRecord(settings.llm_config ?? settings.llm).model ?? run.model,
        scores: resolved === undefined ? undefined : { resolved },
        ...(getString(error) && classifyError(getString(error))),
        ...otherFields,
        resolved: undefined,
      }),
    ];
  },

  isEvent: isOpenHandsEvent,

  async readEvents(events, { file, context }) {
    if (!EVENT_FILE_PATTERN.test(file.path)) return [fromConversation(convertEvents(events))];
    const directory = getDirectory(file.path);
    const allEvents: JsonRecord[] = [];
    for (const eventFile of await listEventFiles(directory, context)) allEvents.push(await readJsonObject(eventFile));
    const state = await peekJsonObject(context.findFile(`${getParentDirectory(directory)}base_state.json`));
    const run = convertEvents(allEvents);
    return [
      fromConversation({ ...run, uuid: state.id, model: toRecord(toRecord(state.agent).llm).model ?? run.model }),
    ];
  },
};

function isOpenHandsEvent(record: JsonRecord): boolean {
  return isSdkEvent(record) || isV0Event(record);
}

function convertEvents(events: JsonRecord[]): JsonRecord {
  const { error, ...run } = events.some(isSdkEvent) ? convertSdkEvents(events) : convertV0Events(events);
  return { ...run, ...(typeof error === "string" && classifyError(error)) };
}

function classifyError(message: string): JsonRecord {
  return toStatusFields(/max(imum)?.?(iteration|budget)|stuck/i.test(message) ? "cut_off" : "error", message);
}

/** In event order. Empty if `directory` holds another harness's files. */
function listEventFiles(directory: string, context: ImportContext): Promise<InputFile[]> {
  return context.getCached(`OpenHands ${directory}`, async () => {
    const files = context.listFiles(directory).filter(({ path }) => EVENT_FILE_PATTERN.test(path));
    const getIndex = (file: InputFile): number => Number(/\d+/.exec(getFileName(file))![0]);
    files.sort((a, b) => getIndex(a) - getIndex(b));
    return isOpenHandsEvent(await peekJsonObject(files[0])) ? files : [];
  });
}
