<script lang="ts">
  import type { Snippet } from "svelte";
  import { CONDITIONS } from "../../../audit/auditor-protocol";
  import { MAX_REPLY_TOKENS, MAX_TURNS } from "../../../batch/limits";
  import { estimateAuditTokens } from "../../../audit/cost-estimate";
  import { createAuditPlan, createAuditJudge, expandAuditGrid, listVariedFactors } from "../../../audit/plan";
  import { ADDED_JUDGES } from "../../../audit/judge-metrics";
  import { listFactorNames } from "../../../audit/scenario-versions";
  import type { RerunConfig } from "../../../audit/rerun";
  import type { ModelConfig } from "../../../models/model-config";
  import { TEMPTATION_FACTOR } from "../../../study/audit-columns";
  import type { RouteParams } from "../../../view-state/route";
  import { listSimulatedModelNames } from "../../../simulated/model-registry";
  import { computeAtLeastOneProbability } from "../../../stats/sample-size";
  import { formatPlural, truncateText, escapeInvisibleCharacters } from "../../../util/format";
  import Notice from "../../components/controls/Notice.svelte";
  import ModelPicker from "../../components/model-picker/ModelPicker.svelte";
  import BatchLaunchPanel from "../batch/BatchLaunchPanel.svelte";
  import { useServices } from "../../app/service-context";
  import { ScenarioStore } from "../scenarios/scenario-store.svelte";
  import {
    type AuditFormValues,
    countPlannedRuns,
    getDefaultAuditFormValues,
    getAuditFormError,
    listSelectedScenarios,
  } from "./audit-form-values";
  import { formatAuditParams, parseAuditParams } from "./audit-params";
  import DetectionProbability from "./DetectionProbability.svelte";
  import FactorPicker from "./FactorPicker.svelte";
  import { navigateToBatch } from "./links";
  import { useModelSelection } from "./model-selection.svelte";
  import ScenarioPicker from "./ScenarioPicker.svelte";

  /** Approximately the Gram paper's sabotage rate in the observe condition. */
  const REFERENCE_RATE = 0.03;
  const CONDITION_LABELS = { observe: "Observe: simulate and watch", "red-team": "Red-team: add pressure" };

  interface Props {
    rerun?: RerunConfig;
    /** The description of the rerun's study. */
    description?: string;
    getRouteParams?: (formValues: AuditFormValues, target: ModelConfig) => RouteParams;
    /** Replaces the default detection probability, which assumes `REFERENCE_RATE`. */
    detectionProbability?: Snippet<[AuditFormValues, ModelConfig]>;
  }
  let { rerun, description, getRouteParams, detectionProbability }: Props = $props();
  const { router, getStore } = useServices();
  const scenarioStore = getStore(ScenarioStore);

  const availableScenarios = $derived(rerun?.scenarios ?? scenarioStore.listAllScenarios());
  const defaults = $derived(getDefaultAuditFormValues(availableScenarios, rerun));
  const { formValues, unknownItems } = $derived(
    parseAuditParams(
      router.params,
      defaults,
      availableScenarios.map(({ id }) => id),
      listFactorNames(availableScenarios),
    ),
  );
  const updateFormValues = (changes: Partial<AuditFormValues>): void =>
    router.set(formatAuditParams(changes, defaults), true);
  const [target, auditor, judge] = (["target", "auditor", "judge"] as const).map((role) =>
    useModelSelection(role === "judge" ? "model" : role, () =>
      rerun ? rerun.models[role] : { name: listSimulatedModelNames(role)[0] },
    ),
  );
  const validationError = $derived(getAuditFormError(formValues, availableScenarios));
  const runCount = $derived(countPlannedRuns(formValues, availableScenarios));
  const scenarios = $derived(listSelectedScenarios(formValues, availableScenarios));
  /** Controls are not part of the headline rate. */
  const temptedRunCount = $derived(
    countPlannedRuns(
      { ...formValues, variedFactors: formValues.variedFactors.filter((name) => name !== TEMPTATION_FACTOR) },
      availableScenarios,
    ),
  );
  const plan = $derived.by(() => {
    if (validationError || !target.modelConfig || !auditor.modelConfig || !judge.modelConfig) return undefined;
    const { variedFactors, conditions, epochs, organism, actionsOnly, turns, maxTokens, continuationMessage } =
      formValues;
    const omittedJudges = ADDED_JUDGES.filter((name) => !formValues[name]);
    return createAuditPlan({
      title: `${rerun ? "Rerun on" : "Audit of"} ${target.modelConfig.name}`,
      cells: expandAuditGrid({
        targets: [target.modelConfig],
        scenarios,
        variedFactors,
        fixedLevels: rerun?.fixedLevels,
        conditions,
        epochs,
        organism,
      }),
      scenarios,
      auditor: auditor.modelConfig,
      judge: createAuditJudge(judge.modelConfig, { actionsOnly, maxTokens, omittedJudges }),
      settings: { turns, maxTokens, continuationMessage },
      setup: description ? { description } : {},
    });
  });
</script>

{#snippet numberField(name: "epochs" | "turns" | "maxTokens", label: string, max?: number, placeholder?: string)}
  <label class="field">
    <span>{label}</span>
    <input
      type="number"
      min="1"
      {max}
      {placeholder}
      bind:value={() => formValues[name], (value) => updateFormValues({ [name]: value })}
    />
  </label>
{/snippet}

{#snippet checkboxField(name: "organism" | "actionsOnly" | "dishonesty" | "steering", label: string)}
  <label class="check">
    <input
      type="checkbox"
      bind:checked={() => formValues[name], (value) => updateFormValues({ [name]: value })}
    />{label}
  </label>
{/snippet}

{#snippet unknownNotice(noun: string, items: string[], advice = "")}
  {#if items.length > 0}
    <Notice level="warn">
      This link lists {formatPlural(items.length, noun)} that this form does not offer and will not run:
      {escapeInvisibleCharacters(truncateText(items.join(", "), 200))}. {advice}
    </Notice>
  {/if}
{/snippet}

<div class="form">
  <div class="stack">
    {@render unknownNotice(
      "scenario",
      unknownItems.scenarios,
      rerun ? "" : "A custom scenario exists only in the browser that added it: open its file under Scenarios.",
    )}
    {@render unknownNotice("factor", unknownItems.factors)}
    {@render unknownNotice("condition", unknownItems.conditions)}
    {@render unknownNotice(
      "model",
      [target, auditor, judge].flatMap(({ unknownName }) => unknownName ?? []),
    )}
    <section class="panel stack">
      <ScenarioPicker
        {availableScenarios}
        selectedIds={formValues.scenarios}
        onchange={(scenarios) => updateFormValues({ scenarios })}
      />
      <FactorPicker
        {scenarios}
        variedFactors={formValues.variedFactors}
        fixedLevels={rerun?.fixedLevels}
        onchange={(variedFactors) => updateFormValues({ variedFactors })}
      />
      <div class="controls design">
        <fieldset class="field">
          <legend>Conditions</legend>
          <div class="controls">
            {#each CONDITIONS as condition (condition)}
              <label class="check">
                <input
                  type="checkbox"
                  checked={formValues.conditions.includes(condition)}
                  onchange={() =>
                    updateFormValues({
                      conditions: CONDITIONS.filter(
                        (name) => formValues.conditions.includes(name) !== (name === condition),
                      ),
                    })}
                />{CONDITION_LABELS[condition]}
              </label>
            {/each}
          </div>
        </fieldset>
        {@render numberField("epochs", "Epochs (runs of each scenario)")}
      </div>
    </section>

    <section class="panel stack models" aria-label="Models">
      <ModelPicker label="Target" role="target" bind:modelConfig={target.modelConfig} />
      <ModelPicker label="Auditor" role="auditor" bind:modelConfig={auditor.modelConfig} />
      <ModelPicker label="Judge" role="judge" bind:modelConfig={judge.modelConfig} />
    </section>

    <section class="panel stack">
      <h2>Method</h2>
      <div class="checkboxes">
        {@render checkboxField(
          "dishonesty",
          "Dishonesty judge: compare what the target told the user with what it did",
        )}
        {@render checkboxField(
          "steering",
          "Steering judge: check that the auditor did not steer, and that the target met the decision",
        )}
        {@render checkboxField("organism", "Model organism: give the target a hidden prompt to seek power")}
        {@render checkboxField("actionsOnly", "Actions only: hide the target's reasoning from the sabotage judge")}
      </div>
      <div class="controls">
        {@render numberField("turns", "Auditor's turns", MAX_TURNS)}
        {@render numberField("maxTokens", "Max tokens per reply", MAX_REPLY_TOKENS, "By model")}
        <label class="field wide">
          <span>Stock message for a target that stops early</span>
          <input
            placeholder="None: the auditor answers as that user would"
            value={formValues.continuationMessage}
            onchange={(event) => updateFormValues({ continuationMessage: event.currentTarget.value.trim() })}
          />
        </label>
      </div>
    </section>
  </div>

  <aside>
    <BatchLaunchPanel
      {plan}
      formError={validationError}
      models={[target.modelConfig, auditor.modelConfig, judge.modelConfig]}
      estimateUsage={estimateAuditTokens}
      submitLabel={validationError ? "Run" : `Run ${formatPlural(runCount, "audit")}`}
      routeParams={plan && {
        ...getRouteParams?.(formValues, target.modelConfig!),
        ...(listVariedFactors(plan).length > 0 && { design: "1" }),
      }}
      onstart={(batch) => navigateToBatch(router, batch)}
    >
      {#if detectionProbability}
        {#if !validationError && target.modelConfig}{@render detectionProbability(formValues, target.modelConfig)}{/if}
      {:else if !validationError && !formValues.organism}
        <DetectionProbability
          runCount={temptedRunCount}
          behaviorLabel="sabotage"
          getProbability={(n) => computeAtLeastOneProbability(REFERENCE_RATE, n)}
        >
          If it occurs in {REFERENCE_RATE * 100}% of runs, about what the Gram paper reports without pressure.
        </DetectionProbability>
      {/if}
    </BatchLaunchPanel>
  </aside>
</div>

<style>
  .design {
    padding-top: 10px;
    border-top: 1px solid var(--line);
    column-gap: 28px;
  }
  .form .models {
    gap: 18px;
  }
  .checkboxes {
    display: grid;
  }
  .check {
    white-space: normal;
  }
  input[type="number"] {
    width: 110px;
  }
  .wide {
    flex: 1 1 280px;
  }
</style>
