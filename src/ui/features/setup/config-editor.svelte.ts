import { untrack } from "svelte";
import * as z from "zod/mini";
import { mergeStudyConfig } from "../../../study/merge-config";
import { formatStudyConfig, parseStudyConfig } from "../../../study/config-file";
import type { StudyConfig } from "../../../study/config-schema";
import { useDraft } from "../../services/storage/draft.svelte";

const FILE_NAME = "The set-up";

/** One entry per base config, so that editing one version never overwrites a draft of another. */
const draftSchema = z.array(z.object({ baseYaml: z.string(), yaml: z.string() }));

export type StudyConfigDraft = z.infer<typeof draftSchema>[number];

/** The config shared by the form and the YAML editor, saved as a draft. Construct during component initialisation. */
export class StudyConfigEditor {
  /** The last config that parsed successfully. */
  config: StudyConfig;
  yaml: string;
  parseError = $state.raw<unknown>();
  readonly draft = useDraft("setup", draftSchema);
  private readonly baseYaml: string;

  constructor(private readonly appliedConfig: StudyConfig) {
    this.baseYaml = formatStudyConfig(appliedConfig);
    this.config = $state.raw(appliedConfig);
    this.yaml = $state(this.baseYaml);
    $effect.pre(() => {
      const yaml = this.draft.value?.find(({ baseYaml }) => baseYaml === this.baseYaml)?.yaml ?? this.baseYaml;
      untrack(() => yaml !== this.yaml && this.loadYaml(yaml));
    });
  }

  get isChanged(): boolean {
    return formatStudyConfig(this.config) !== this.baseYaml;
  }

  get hasDraft(): boolean {
    return this.yaml !== this.baseYaml;
  }

  /** Drafts based on another config of this study. */
  get otherDrafts(): StudyConfigDraft[] {
    return (this.draft.value ?? []).filter(({ baseYaml, yaml }) => ![baseYaml, yaml].includes(this.baseYaml));
  }

  setConfig(config: StudyConfig): void {
    [this.config, this.yaml, this.parseError] = [config, formatStudyConfig(config), undefined];
    this.saveDraft();
  }

  setYaml(yaml: string): void {
    this.loadYaml(yaml);
    this.saveDraft();
  }

  mergeDraft(other: StudyConfigDraft): void {
    try {
      this.setConfig(
        mergeStudyConfig(
          parseStudyConfig(other.baseYaml, FILE_NAME),
          parseStudyConfig(other.yaml, FILE_NAME),
          this.config,
        ),
      );
    } catch {
      // Invalid YAML cannot be merged, so it is appended to the current text and its parse error is shown.
      this.setYaml(`${this.yaml}\n${other.yaml}`);
    }
    this.deleteDraft(other.baseYaml);
  }

  deleteDraft(baseYaml = this.baseYaml): void {
    const remaining = (this.draft.value ?? []).filter((draft) => draft.baseYaml !== baseYaml);
    this.draft.value = remaining.length > 0 ? remaining : undefined;
  }

  private loadYaml(yaml: string): void {
    this.yaml = yaml;
    try {
      [this.config, this.parseError] = [
        yaml === this.baseYaml ? this.appliedConfig : parseStudyConfig(yaml, FILE_NAME),
        undefined,
      ];
    } catch (error) {
      this.parseError = error;
    }
  }

  private saveDraft(): void {
    const { baseYaml, yaml } = this;
    if (!this.hasDraft) return this.deleteDraft();
    this.draft.value = [...(this.draft.value ?? []).filter((draft) => draft.baseYaml !== baseYaml), { baseYaml, yaml }];
  }
}
