<script lang="ts">
  import { formatValueLabel } from "../../../query/format-estimates";
  import type { StudyConfigPreview } from "../../../view-state/preview-config";
  import type { FactorRule, StudyConfig } from "../../../study/config-schema";
  import { formatCount, truncateText, toColumnName, escapeInvisibleCharacters } from "../../../util/format";
  import DerivedColumnRules from "./DerivedColumnRules.svelte";
  import Icon from "../../components/controls/Icon.svelte";
  import Select from "../../components/controls/Select.svelte";
  import { useSession } from "../../services/session/session";

  type RuleEntry = [name: string, rule: FactorRule];

  let {
    config,
    preview,
    onchange,
  }: { config: StudyConfig; preview?: StudyConfigPreview; onchange: (config: StudyConfig) => void } = $props();
  const { manifest } = useSession();
  const importedFactorNames = manifest.factors
    .filter(({ derived, name }) => !derived && name !== "shard")
    .map(({ name }) => name.replace(/^imported_/, ""));
  const rules = $derived(Object.entries(config.factors ?? {}));
  const toOptions = (names: string[]): [string, string][] => [...new Set(names)].map((name) => [name, name]);

  function setRules(entries: RuleEntry[]): void {
    onchange({ ...config, factors: entries.length > 0 ? Object.fromEntries(entries) : undefined });
  }

  /** Rule names are object keys, so a duplicate would overwrite another rule. */
  function findUnusedName(requestedName: string, ignoredIndex = -1): string {
    return rules.some(([name], i) => name === requestedName && i !== ignoredIndex)
      ? findUnusedName(`${requestedName}_2`, ignoredIndex)
      : requestedName;
  }
</script>

{#snippet valueCounts(name: string)}
  {const factorPreview = $derived(preview?.get(name))}
  <p class="row values" aria-label="Values of {name}" role="group">
    {#each factorPreview?.counts ?? [] as [value, n] (value)}<span class="tag">
        {escapeInvisibleCharacters(truncateText(formatValueLabel(value), 60))} <b>{formatCount(n)}</b>
      </span>{/each}
    {#if factorPreview && factorPreview.distinct > factorPreview.counts.length}<span class="muted">
        and {formatCount(factorPreview.distinct - factorPreview.counts.length)} more
      </span>{/if}
  </p>
{/snippet}

<section class="panel stack">
  <h2>Factors</h2>
  <p class="muted">
    Make a factor from a folder, a file name or another column. A pattern keeps its first group: <code>-(seed\d+)</code> takes
    “seed2” from “run-seed2”.
  </p>
  {#each rules as [name, rule], i (i)}
    {#if rule.from !== undefined}
      {const updateRule = (changes: Partial<FactorRule>): void =>
        setRules(rules.with(i, [name, { ...rule, ...changes }]))}
      <div class="controls">
        <label class="field">
          <span>Name</span>
          <input
            size="12"
            value={name}
            onchange={(event) =>
              setRules(rules.with(i, [findUnusedName(toColumnName(event.currentTarget.value), i), rule]))}
          />
        </label>
        <Select
          label="From"
          value={rule.from}
          options={toOptions([
            "folder",
            "file",
            ...importedFactorNames,
            ...rules.slice(0, i).map(([other]) => other),
            rule.from,
          ])}
          onchange={(from) => updateRule({ from })}
        />
        <label class="field pattern">
          <span>Pattern</span>
          <input
            class="mono"
            spellcheck="false"
            placeholder="the whole value"
            value={rule.match ?? ""}
            oninput={(event) => updateRule({ match: event.currentTarget.value || undefined })}
          />
        </label>
        <label class="field">
          <span>Otherwise</span>
          <input
            size="9"
            placeholder="(none)"
            value={rule.default ?? ""}
            oninput={(event) => updateRule({ default: event.currentTarget.value || undefined })}
          />
        </label>
        <button class="quiet" aria-label="Remove the factor {name}" onclick={() => setRules(rules.toSpliced(i, 1))}>
          <Icon name="close" />
        </button>
      </div>
      {@render valueCounts(name)}
    {/if}
  {/each}
  <div>
    <button
      onclick={() =>
        setRules([...rules, [findUnusedName(config.factors?.condition ? "factor" : "condition"), { from: "file" }]])}
    >
      Add a factor
    </button>
  </div>
  <h3>The scenario</h3>
  <p class="muted">Runs of one scenario resemble each other, so every interval treats a scenario as one cluster.</p>
  <Select
    label="Scenario from"
    value={config.scenario ?? ""}
    onchange={(scenario) => onchange({ ...config, scenario: scenario || undefined })}
    options={[
      ["", "as imported"],
      ["none", "there is none"],
      ...toOptions([...rules.map(([name]) => name), ...importedFactorNames].filter((name) => name !== "scenario")),
    ]}
  />
  {@render valueCounts("scenario")}
</section>
<DerivedColumnRules {config} {onchange} />

<style>
  .controls {
    gap: 8px;
  }
  .pattern {
    flex: 1 1 140px;
  }
  .values {
    gap: 4px;
    min-height: 20px;
  }
  h3 {
    margin-top: 6px;
  }
</style>
