import * as z from "zod/mini";
import { type FilePlan, planFiles } from "../../../importers/mapping/file-selection";
import { type ImportChoices, buildSetup, proposeChoices } from "../../../importers/survey/proposed-setup";
import type { CountQuestion, GroupMapping, Survey } from "../../../importers/survey/survey";
import { formatStudyConfig, parseStudyConfig } from "../../../study/config-file";
import type { StudyConfig } from "../../../study/config-schema";
import { computeShortId } from "../../../util/hash";
import { useServices } from "../../app/service-context";
import { DraftRegistry } from "../../services/storage/draft.svelte";
import type { ImportRequest } from "./pending-import.svelte";

/** The state of the import screen. Construct during component initialisation. */
export class ImportEditor {
  readonly survey: Survey;
  readonly choices: ImportChoices;
  /** Set once the user has typed or loaded a set-up, which then replaces `choices`. */
  manualYaml = $state<string>();
  /** The index of the group whose fields are shown. */
  selectedGroupIndex = $state<number>();
  /** A page cannot keep the files over a reload, so the set-up is kept for when the same files are chosen again. */
  private readonly draft;

  readonly yaml: string = $derived.by(
    () => this.manualYaml ?? formatStudyConfig(buildSetup(this.survey, $state.snapshot(this.choices) as ImportChoices)),
  );

  /** Always parsed from `yaml`, so that the downloaded file gives exactly the imported set-up. */
  private readonly parsed: { setup?: StudyConfig; plans?: Record<string, FilePlan<unknown>["kind"]>; error?: unknown } =
    $derived.by(() => {
      try {
        const setup = parseStudyConfig(this.yaml, "The set-up");
        const { files } = this.survey;
        const plans = planFiles(files, setup, this.request.parentDirectories);
        return { setup, plans: Object.fromEntries(files.map(({ path }, index) => [path, plans[index].kind])) };
      } catch (error) {
        return { error };
      }
    });

  constructor(private readonly request: ImportRequest) {
    this.survey = request.survey;
    this.choices = $state(proposeChoices(request.survey, request.setup ?? {}));
    const initialYaml = this.yaml;
    const draftName = `import ${computeShortId(request.survey.files)}`;
    this.draft = useServices().getStore(DraftRegistry).getDraft(draftName, z.string());
    let hasEdits = false;
    $effect(() => {
      const { yaml } = this;
      hasEdits ||= yaml !== initialYaml;
      if (hasEdits) this.draft.value = yaml;
    });
  }

  /** Undefined if `error` is set. */
  get setup(): StudyConfig | undefined {
    return this.parsed.setup;
  }

  get error(): unknown {
    return this.parsed.error;
  }

  get isManual(): boolean {
    return this.manualYaml !== undefined;
  }

  /** The set-up that the user last edited for these files, until they edit this one. */
  get earlierYaml(): string | undefined {
    return this.draft.value === this.yaml ? undefined : this.draft.value;
  }

  get activeMappings(): GroupMapping[] {
    return this.choices.mappings.filter(
      ({ isEnabled, groupIndex }) =>
        isEnabled && (this.error !== undefined || this.getGroupState(groupIndex) === "mapped"),
    );
  }

  get selectedMapping(): GroupMapping | undefined {
    const mappings = this.isManual ? [] : this.activeMappings;
    return mappings.find(({ groupIndex }) => groupIndex === this.selectedGroupIndex) ?? mappings[0];
  }

  /** The number of files that may hold data, and that the set-up neither maps nor excludes. */
  get unmappedFileCount(): number {
    return this.countFiles("detected", ({ isLikelyData }) => isLikelyData);
  }

  get recognizedFileCount(): number {
    return this.countFiles("detected", ({ kind }) => kind === "logs" || kind === "tables");
  }

  get mappedFileCount(): number {
    return this.countFiles("mapped", () => true);
  }

  /** The questions about tables that are read. `answer` is undefined until the user gives one. */
  get countQuestions(): (CountQuestion & { answer?: boolean })[] {
    return this.survey.countQuestions
      .filter(({ path }) => this.parsed.plans?.[path.replace(/#[^/]*$/, "")] === "detected")
      .map((question) => {
        const counts = this.setup?.tables?.[question.path]?.counts;
        return { ...question, answer: counts === undefined ? undefined : counts !== false };
      });
  }

  /** Undefined if the set-up leaves the group's files as the survey found them. */
  getGroupState(groupIndex: number): "mapped" | "side_files" | "excluded" | undefined {
    const kinds = new Set(this.survey.groups[groupIndex].paths.map((path) => this.parsed.plans?.[path]));
    if (kinds.has("mapped")) return "mapped";
    if (kinds.has("detected") || kinds.has(undefined)) return undefined;
    return kinds.has("attachment") ? "side_files" : "excluded";
  }

  setMappingEnabled(mapping: GroupMapping, isEnabled: boolean): void {
    mapping.isEnabled = isEnabled;
    if (isEnabled) this.selectedGroupIndex = mapping.groupIndex;
  }

  answerCountQuestion({ path, counts }: CountQuestion, isCountTable: boolean): void {
    const { tables = {} } = this.choices.baseSetup;
    this.choices.baseSetup.tables = { ...tables, [path]: { ...tables[path], counts: isCountTable && counts } };
  }

  answerCopyQuestion(areCopies: boolean): void {
    this.choices.baseSetup.deduplicate = areCopies;
    // Records with different factors are different runs, so a directory factor would keep the copies.
    if (areCopies) for (const factor of this.choices.directoryFactors) factor.isEnabled = false;
  }

  deleteDraft(): void {
    this.draft.value = undefined;
  }

  private countFiles(kind: FilePlan<unknown>["kind"], isCounted: (group: Survey["groups"][number]) => boolean): number {
    const paths = this.survey.groups.filter(isCounted).flatMap((group) => group.paths);
    return paths.filter((path) => this.parsed.plans?.[path] === kind).length;
  }
}
