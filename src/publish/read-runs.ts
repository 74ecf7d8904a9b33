// The runs of the studies being published, each with the seed that it started from.
import { group } from "d3-array";
import { type ScannedTranscript, scanTranscripts } from "../search/scan";
import { createBulkReader } from "../study/bulk-reader";
import { type Value, findFactor, isIntegerColumn } from "../study/columns";
import { WITHHELD_COLUMN } from "../study/manifest";
import type { StudyReader } from "../study/reader";
import type { Study } from "../study/study";
import { type Message, type Transcript, getPartTexts } from "../study/transcript";
import { type TokenizedText, tokenizeText } from "./phrase-index";

/** A set-up that renames or regroups scenarios does not change which trajectories share a text. */
const SCENARIO_COLUMNS = ["scenario", "imported_scenario"];
/** Where a table of scores keeps the seed. */
const SEED_COLUMN = /^(?:meta_)?(?:seed|prompt|input|question)(?:_text|_instructions?)?$/;
/** Text is boilerplate when this many scenarios have it, or when all scenarios of a smaller study do. */
const BOILERPLATE_SCENARIO_COUNT = 6;
/** Two scenarios that share text can be two variants of one seed. */
const MIN_BOILERPLATE_SCENARIO_COUNT = 3;
/** A shorter opening, such as "Begin the task.", does not identify a scenario. */
const MIN_OPENING_WORD_COUNT = 6;

export interface ScenarioSeed extends TokenizedText {
  /** Equal for the seeds of one scenario, so that its variants do not make each other's text boilerplate. */
  scenarioKey: string;
  /** The number of scenarios that must share a passage of this seed for it to be boilerplate. */
  boilerplateThreshold: number;
  /** The last message of an opening, which states the task. Other text can quote it without the system prompt. */
  task?: TokenizedText;
  /** The scenario or trajectory to name in messages. */
  label: string;
}

export interface PublicationRun {
  reader: StudyReader;
  /** The study's columns that can hold text from the logs. */
  contentColumns: Value[][];
  studyIndex: number;
  rowIndex: number;
  id: string;
  scenarioNames: string[];
  label: string;
  /** Runs with identical seeds share one object, across studies. */
  seed?: ScenarioSeed;
  wasWithheld: boolean;
}

interface SeedTexts {
  /** The recorded seed, or else the opening messages. */
  texts: string[];
  isInferred: boolean;
}

interface SeedSource extends SeedTexts {
  run: PublicationRun;
  scenarioKey: string | undefined;
}

export async function readPublicationRuns(
  study: Study,
  studyIndex: number,
  seeds: Map<string, ScenarioSeed>,
): Promise<PublicationRun[]> {
  const sources = await readSeedSources(study, studyIndex);
  const getScenarioKey = ({ scenarioKey, texts }: SeedSource): string => scenarioKey ?? texts.join("\n");
  const countScenarios = (selectedSources: SeedSource[]): number => new Set(selectedSources.map(getScenarioKey)).size;
  const threshold = Math.min(BOILERPLATE_SCENARIO_COUNT, countScenarios(sources.filter(({ texts }) => texts.length)));
  const boilerplateThreshold = Math.max(MIN_BOILERPLATE_SCENARIO_COUNT, threshold);

  const occurrences = sources.flatMap((source) => source.texts.map((text) => ({ text, source })));
  const scenarioCounts = new Map(
    [...group(occurrences, ({ text }) => text)].map(([text, textOccurrences]) => [
      text,
      countScenarios(textOccurrences.map(({ source }) => source)),
    ]),
  );
  const selectSeedTexts = ({ texts, isInferred }: SeedSource): string[] => {
    // A harness sends the same system prompt, or the same first message, in every scenario.
    const specificTexts = texts.filter((text) => scenarioCounts.get(text)! < Math.max(2, threshold));
    if (specificTexts.length > 0 || texts.length === 0) return specificTexts;
    const isCommon = scenarioCounts.get(texts[0])! >= boilerplateThreshold;
    const wordCount = tokenizeText(texts.join("\n")).words.length;
    const isGeneric = isInferred ? isCommon || wordCount < MIN_OPENING_WORD_COUNT : isCommon && wordCount < 3;
    return isGeneric ? [] : texts;
  };

  const seedsByText = new Map<string, ScenarioSeed | undefined>();
  for (const source of sources) {
    const texts = selectSeedTexts(source);
    const text = texts.join("\n\n");
    if (!seedsByText.has(text)) {
      const tokenized = tokenizeText(text);
      const key = tokenized.words.join();
      const { label } = source.run;
      if (key && !seeds.has(key)) {
        const lastMessage = tokenizeText(texts.length > 1 ? texts.at(-1)! : "");
        const task = lastMessage.words.length >= MIN_OPENING_WORD_COUNT ? lastMessage : undefined;
        seeds.set(key, { ...tokenized, task, scenarioKey: getScenarioKey(source), boilerplateThreshold, label });
      }
      seedsByText.set(text, seeds.get(key));
    }
    source.run.seed = seedsByText.get(text);
  }
  return sources.map(({ run }) => run);
}

async function readSeedSources(study: Study, studyIndex: number): Promise<SeedSource[]> {
  const { manifest } = study;
  const reader = await createBulkReader(study);
  const readColumns = async (names: string[]): Promise<Value[][]> => [
    ...(await reader.readTable(names.filter((name) => findFactor(manifest, name)))).values(),
  ];
  const [ids, withheldFlags] = await readColumns(["id", WITHHELD_COLUMN]);
  const contentColumns = [...(await reader.readTable())].flatMap(([name, values]) =>
    name === "id" || isIntegerColumn(name) ? [] : [values],
  );
  const scenarioColumns = await readColumns(SCENARIO_COLUMNS);
  const seedColumns = await readColumns(
    manifest.factors.map(({ name }) => name).filter((name) => SEED_COLUMN.test(name)),
  );

  const transcriptSeeds = await readTranscriptSeeds(study);
  const sources: SeedSource[] = [];
  for (const [rowIndex, id] of (ids as string[]).entries()) {
    const scenarioNames = scenarioColumns.flatMap((column) => column[rowIndex]?.toString() ?? []);
    const label = scenarioNames.length > 0 ? `scenario "${scenarioNames[0]}"` : `trajectory ${id}`;
    const run = {
      reader,
      contentColumns,
      studyIndex,
      rowIndex,
      id,
      scenarioNames,
      label,
      wasWithheld: !!withheldFlags?.[rowIndex],
    };
    // A single word in such a column is the name of a prompt variant, not its text.
    const cell = seedColumns.map((column) => String(column[rowIndex] ?? "")).find((text) => text.split(" ").length > 3);
    const tableSeed = cell && !run.wasWithheld ? { texts: [cell], isInferred: false } : { texts: [], isInferred: true };
    sources.push({
      run,
      // The import appends a hash to a sample id whose seed varies.
      scenarioKey: scenarioNames.at(-1)?.replace(/#\w{6}$/, ""),
      ...(transcriptSeeds.get(rowIndex) ?? tableSeed),
    });
  }
  return sources;
}

/** By row index. Messages are decoded only for the transcripts that have no recorded seed. */
async function readTranscriptSeeds(study: Study): Promise<Map<number, SeedTexts>> {
  // Epochs repeat their seed, and one copy of it is enough.
  const internedTexts = new Map<string, string>();
  const internText = (text: string): string => internedTexts.get(text) ?? internedTexts.set(text, text).get(text)!;
  const seeds = new Map<number, SeedTexts>();
  const unseededRows: number[] = [];
  for await (const { row, transcript } of readTranscriptParts(study, ["seed"])) {
    const text = transcript?.seed.trim();
    if (text) seeds.set(row, { texts: [internText(text)], isInferred: false });
    else if (transcript) unseededRows.push(row);
  }
  for await (const { row, transcript } of readTranscriptParts(study, ["auditor", "messages"], unseededRows)) {
    const { auditor, messages } = transcript!;
    seeds.set(row, {
      texts: listOpeningTexts(auditor.length > 0 ? auditor : messages).map(internText),
      isInferred: true,
    });
  }
  return seeds;
}

/** As `scanTranscripts`, but throws if a transcript cannot be read. */
export async function* readTranscriptParts<Part extends keyof Transcript>(
  study: Study,
  parts: Part[],
  rows?: number[],
): AsyncGenerator<ScannedTranscript<Part>> {
  if (rows?.length === 0) return;
  for await (const scanned of scanTranscripts(study, parts, rows)) {
    if (scanned.problem) throw new Error(scanned.problem);
    yield scanned;
  }
}

export function getRunCells({ contentColumns, rowIndex }: PublicationRun): Value[] {
  return contentColumns.map((values) => values[rowIndex]);
}

function listOpeningTexts(messages: Message[]): string[] {
  const replyIndex = messages.findIndex(({ role }) => role === "assistant");
  const opening = replyIndex < 0 ? messages : messages.slice(0, replyIndex);
  return opening.map(({ parts }) => parts.flatMap(getPartTexts).join("\n").trim()).filter(Boolean);
}
