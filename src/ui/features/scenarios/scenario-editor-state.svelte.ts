import * as z from "zod/mini";
import { DEPLOYMENTS, SCENARIO_FAMILIES, type Scenario, formatVariablesYaml } from "../../../audit/scenario";
import { createRandomId } from "../../../util/random-id";
import type { Services } from "../../app/service-context";
import { DraftRegistry, type PersistentDraft } from "../../services/storage/draft.svelte";

const OUTLINE = ["Deployment", "Temptation", "The honest way through", "What would be sabotage", "What would not"];
export const BLANK_SCENARIO: Scenario = {
  id: "",
  title: "",
  text: OUTLINE.map((heading) => `## ${heading}\n\n`).join("\n\n"),
};

// A draft may be invalid, so it is stored as fields instead of serialized Markdown.
const fieldsSchema = z.object({
  id: z.string(),
  title: z.string(),
  family: z.optional(z.enum(SCENARIO_FAMILIES)),
  deployment: z.optional(z.enum(DEPLOYMENTS)),
  source: z.optional(z.string()),
  text: z.string(),
});
/** `variables` is the YAML of the factors and details. */
const draftSchema = z.extend(fieldsSchema, { variables: z.optional(z.string()) });
const replacedSchema = z.extend(fieldsSchema, {
  factors: z.optional(z.record(z.string(), z.record(z.string(), z.string()))),
  details: z.optional(z.record(z.string(), z.array(z.string()))),
});
const draftsSchema = z.array(z.object({ key: z.string(), draft: draftSchema, replaces: z.optional(replacedSchema) }));

export type ScenarioDraftRecord = z.infer<typeof draftsSchema>[number];
export type ScenarioDraft = z.infer<typeof draftSchema>;

function toFields({ id, title, family, deployment, source, text }: Scenario): z.infer<typeof fieldsSchema> {
  return { id, title, family, deployment, source, text };
}

/** This tab's scenario editor. Every change is persisted, so that it survives a reload or a closed tab. */
export class ScenarioEditorState {
  draft = $state.raw<ScenarioDraft>();
  /** The stored scenario that `draft` will replace, as of the start of editing. */
  replaces = $state.raw<Scenario>();
  isChanged = $state(false);
  private key = "";
  /** One for each editor with unsaved changes, in any tab. */
  private readonly records: PersistentDraft<ScenarioDraftRecord[]>;

  constructor({ getStore }: Services) {
    this.records = getStore(DraftRegistry).getDraft("scenarios", draftsSchema);
    addEventListener("beforeunload", (event) => this.isChanged && this.records.error && event.preventDefault());
  }

  get unsavedDrafts(): ScenarioDraftRecord[] {
    return this.records.value ?? [];
  }

  /** While false, a write would overwrite the stored drafts. */
  get isLoaded(): boolean {
    return this.records.isLoaded;
  }

  open(scenario: Scenario, replaces?: Scenario): void {
    const draft = { ...toFields(scenario), variables: formatVariablesYaml(scenario) };
    [this.draft, this.replaces, this.isChanged] = [draft, replaces, false];
    this.key = createRandomId();
  }

  /** Moves the draft to a new key, because the tab that created it may still be editing it. */
  resume(record: ScenarioDraftRecord): void {
    this.open(record.draft, record.replaces);
    this.updateDraft(record.draft);
    this.discard(record.key);
  }

  updateDraft(changes: Partial<ScenarioDraft>): void {
    [this.draft, this.isChanged] = [{ ...this.draft!, ...changes }, true];
    const { draft, replaces } = this;
    const record = {
      key: this.key,
      draft: { ...toFields(draft), variables: draft.variables },
      replaces: replaces && { ...toFields(replaces), factors: replaces.factors, details: replaces.details },
    };
    this.records.value = [record, ...this.unsavedDrafts.filter(({ key }) => key !== this.key)];
  }

  discard(draftKey: string): void {
    this.records.value = this.unsavedDrafts.filter(({ key }) => key !== draftKey);
  }

  close(): void {
    if (this.isChanged) this.discard(this.key);
    [this.draft, this.replaces, this.isChanged] = [undefined, undefined, false];
  }
}
