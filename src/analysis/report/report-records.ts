// The stored form of a report, and its edits. Each edit only adds or replaces records, without reading them first.
//
// A block's prose is a set of revisions. An edit replaces only the revisions that its author saw, so concurrent edits
// and imports leave several, and all of them are shown.
import * as z from "zod/mini";
import { computeShortId } from "../../util/hash";
import { createRandomId } from "../../util/random-id";
import { type Evidence, MAX_REPORT_BLOCKS, type Report, type ReportBlock } from "./report";

/** The `blockId` of the title's revisions. */
export const TITLE_ID = "title";

export const blockRecordSchema = z.object({
  id: z.string(),
  type: z.enum(["heading", "text", "evidence"]),
  /** Blocks are in ascending order of this. */
  position: z.number(),
  /** The record stays, so that removal can be undone and an import cannot restore the block. */
  isRemoved: z.boolean(),
  /** It came from a JSON file, so its figures are recomputed even if its study hash matches. */
  isImported: z.boolean(),
  /** Hashes of the texts that imports have supplied, so that repeating an import adds nothing. */
  importedTextIds: z.array(z.string()),
  /** Milliseconds since the Unix epoch. The latest record of an id is its current one. */
  updatedAt: z.number(),
});

export const textRevisionSchema = z.object({
  id: z.string(),
  blockId: z.string(),
  text: z.string(),
  createdAt: z.number(),
});

export type BlockRecord = z.infer<typeof blockRecordSchema>;
type TextRevision = z.infer<typeof textRevisionSchema>;

export interface ReportRecords {
  blocks: BlockRecord[];
  revisions: TextRevision[];
  /** By block id. An entry never changes. */
  evidence: ReadonlyMap<string, Evidence>;
}

export interface ReportChange extends Partial<ReportRecords> {
  replacedRevisionIds?: string[];
}

export interface StoredBlock extends ReportBlock, Pick<BlockRecord, "isRemoved" | "isImported"> {
  /** `text` joins several revisions. */
  hasConflict: boolean;
}

export const EMPTY_RECORDS: ReportRecords = { blocks: [], revisions: [], evidence: new Map() };

export function applyChange(records: ReportRecords, change: ReportChange): ReportRecords {
  const { blocks = [], revisions = [], evidence = [], replacedRevisionIds = [] } = change;
  return {
    blocks: [...new Map([...records.blocks, ...blocks].map((block) => [block.id, block])).values()],
    revisions: [...records.revisions.filter(({ id }) => !replacedRevisionIds.includes(id)), ...revisions],
    evidence: new Map([...records.evidence, ...evidence]),
  };
}

/** The distinct texts of a block, oldest first. A text that another one contains is omitted. */
export function listTexts({ revisions }: ReportRecords, blockId: string): string[] {
  const ofBlock = revisions
    .filter((revision) => revision.blockId === blockId)
    .sort((a, b) => a.createdAt - b.createdAt);
  const texts = [...new Set(ofBlock.map(({ text }) => text))];
  return texts.filter((text) => !texts.some((other) => other !== text && other.includes(text)));
}

function sortBlocks({ blocks }: ReportRecords): BlockRecord[] {
  return blocks.toSorted((a, b) => a.position - b.position || (a.id < b.id ? -1 : 1));
}

/** In order, removed blocks included. */
export function listBlocks(records: ReportRecords): StoredBlock[] {
  return sortBlocks(records).map(({ id, type, isRemoved, isImported }) => {
    const texts = listTexts(records, id);
    const [text, evidence] = [texts.join("\n\n"), records.evidence.get(id)];
    return { id, type, text, evidence, isRemoved, isImported, hasConflict: texts.length > 1 };
  });
}

function createRevision(blockId: string, text: string): TextRevision {
  return { id: createRandomId(), blockId, text, createdAt: Date.now() };
}

function updateBlock(record: BlockRecord, changes: Partial<BlockRecord>): BlockRecord {
  return { ...record, ...changes, updatedAt: Math.max(Date.now(), record.updatedAt + 1) };
}

export function editText({ revisions }: ReportRecords, blockId: string, text: string): ReportChange {
  const replacedRevisionIds = revisions.flatMap((revision) => (revision.blockId === blockId ? revision.id : []));
  return { revisions: [createRevision(blockId, text)], replacedRevisionIds };
}

export function setRemoved({ blocks }: ReportRecords, id: string, isRemoved: boolean): ReportChange {
  return { blocks: blocks.flatMap((block) => (block.id === id ? updateBlock(block, { isRemoved }) : [])) };
}

/** Renumbers the blocks of `ordered` whose position is not their index. */
function assignPositions(ordered: BlockRecord[]): BlockRecord[] {
  return ordered.flatMap((block, position) => (block.position === position ? [] : updateBlock(block, { position })));
}

/** Moves a block past the previous (−1) or next (1) block that is not removed. */
export function moveBlock(records: ReportRecords, id: string, direction: -1 | 1): ReportChange {
  const ordered = sortBlocks(records);
  const visible = ordered.filter(({ isRemoved }) => !isRemoved);
  const index = visible.findIndex((block) => block.id === id);
  const neighbour = visible[index + direction];
  if (!neighbour) return {};
  const others = ordered.filter((block) => block.id !== id);
  return { blocks: assignPositions(others.toSpliced(ordered.indexOf(neighbour), 0, visible[index])) };
}

/** Inserts the blocks whose id is new, each after the block that precedes it in `blocks`, and the first at `index`. */
function insertNewBlocks(
  records: ReportRecords,
  blocks: ReportBlock[],
  index: number,
  isImported: boolean,
): Required<Omit<ReportChange, "replacedRevisionIds">> {
  const ordered = sortBlocks(records);
  const newBlocks = blocks.filter(({ id, type, text }) => {
    const existingIndex = ordered.findIndex((block) => block.id === id);
    const importedTextIds = isImported ? [computeShortId(text)] : [];
    const record = { id, type, position: NaN, isRemoved: false, isImported, importedTextIds, updatedAt: 0 };
    if (existingIndex < 0) ordered.splice(index++, 0, record);
    else index = existingIndex + 1;
    return existingIndex < 0;
  });
  if (ordered.filter(({ isRemoved }) => !isRemoved).length > MAX_REPORT_BLOCKS)
    throw new Error(`a report has at most ${MAX_REPORT_BLOCKS} blocks`);
  return {
    blocks: assignPositions(ordered),
    revisions: newBlocks.flatMap(({ id, text }) => (text ? createRevision(id, text) : [])),
    evidence: new Map(newBlocks.flatMap(({ id, evidence }) => (evidence ? [[id, evidence] as const] : []))),
  };
}

/** Adds `blocks` after the block `afterId`, or at the end. A block that the report has, even removed, is skipped. */
export function insertBlocks(records: ReportRecords, blocks: ReportBlock[], afterId?: string): ReportChange {
  const index = sortBlocks(records).findIndex(({ id }) => id === afterId) + 1 || records.blocks.length;
  return insertNewBlocks(records, blocks, index, false);
}

/** Adds the new blocks and texts of `report`. It changes no text, and no order or removal of an existing block. */
export function mergeReport(records: ReportRecords, report: Report, isImported: boolean): ReportChange {
  const change = insertNewBlocks(records, report.blocks, records.blocks.length, isImported);
  const updatedBlocks = applyChange(records, change).blocks;
  for (const { id, text } of report.blocks) {
    const [record, textId] = [updatedBlocks.find((block) => block.id === id)!, computeShortId(text)];
    if (record.importedTextIds.includes(textId)) continue;
    change.blocks.push(updateBlock(record, { importedTextIds: [...record.importedTextIds, textId] }));
    const isExistingBlock = records.blocks.some((block) => block.id === id);
    if (isExistingBlock && !listTexts(records, id).join("\n\n").includes(text))
      change.revisions.push(createRevision(id, text));
  }
  if (report.title && !records.revisions.some(({ blockId }) => blockId === TITLE_ID))
    change.revisions.push(createRevision(TITLE_ID, report.title));
  return change;
}
