<script lang="ts">
  import type { Scenario } from "../../../audit/scenario";
  import { type FactorLevels, countVersions, listFactorNames } from "../../../audit/scenario-versions";
  import { formatCount, formatPlural, formatTitle } from "../../../util/format";

  interface Props {
    /** The selected scenarios. */
    scenarios: Scenario[];
    variedFactors: string[];
    /** The level of a factor that is not varied, where it is not the default. */
    fixedLevels?: FactorLevels;
    onchange: (variedFactors: string[]) => void;
  }
  let { scenarios, variedFactors, fixedLevels = {}, onchange }: Props = $props();

  const factors = $derived(
    listFactorNames(scenarios)
      .map((name) => {
        const declaringScenarios = scenarios.filter((scenario) => listFactorNames([scenario]).includes(name));
        const levels = [...new Set(declaringScenarios.flatMap(({ factors }) => Object.keys(factors![name])))];
        return { name, levels, scenarioCount: declaringScenarios.length, isVaried: variedFactors.includes(name) };
      })
      .filter(({ levels }) => levels.length > 1),
  );
  const versionCount = $derived(countVersions(scenarios, variedFactors));
</script>

{#if factors.length > 0}
  <fieldset class="field">
    <legend>Factors to vary</legend>
    <div class="factors">
      {#each factors as { name, levels, scenarioCount, isVaried } (name)}
        <label class="check">
          <input
            type="checkbox"
            checked={isVaried}
            onchange={() =>
              onchange(isVaried ? variedFactors.filter((other) => other !== name) : [...variedFactors, name])}
          />
          <span>
            {formatTitle(name)}
            <span class="muted">
              {isVaried
                ? levels.join(" or ")
                : `always ${levels.find((level) => level === fixedLevels[name]) ?? levels[0]}`}{scenarioCount <
              scenarios.length
                ? `, in ${formatCount(scenarioCount)} of ${formatCount(scenarios.length)} scenarios`
                : ""}
            </span>
          </span>
        </label>
      {/each}
    </div>
    <p class="muted" aria-live="polite">
      {versionCount > scenarios.length
        ? `${formatPlural(versionCount, "version")} of ${formatPlural(scenarios.length, "scenario")}. Controls stay out of the headline rate.`
        : "One version of each scenario. Vary a factor to measure its effect."}
    </p>
  </fieldset>
{/if}

<style>
  .factors {
    display: flex;
    flex-wrap: wrap;
    column-gap: 24px;
  }
  .check {
    white-space: normal;
  }
</style>
