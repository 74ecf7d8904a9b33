<script lang="ts">
  import { listFieldNames } from "../../../query/filter/fields";
  import type { StudyConfig } from "../../../study/config-schema";
  import { type Derivation, listDerivations } from "../../../study/derived-columns";
  import { toColumnName } from "../../../util/format";
  import Icon from "../../components/controls/Icon.svelte";
  import Select from "../../components/controls/Select.svelte";
  import { useSession } from "../../services/session/session";

  let { config, onchange }: { config: StudyConfig; onchange: (config: StudyConfig) => void } = $props();
  const { manifest } = useSession();

  /** Names are object keys, so a duplicate would overwrite another rule. */
  function findUnusedName(name: string): string {
    const importedNames = listFieldNames({ ...manifest, metrics: manifest.metrics.filter(({ derived }) => !derived) });
    const isUsed = Object.hasOwn({ ...config.metrics, ...config.factors }, name) || importedNames.includes(name);
    return isUsed ? findUnusedName(`${name}_2`) : name;
  }

  /** Keeps the rule's other settings and its position. Without `replacement`, removes the rule. */
  function replaceRule({ section, name }: Derivation, replacement?: Derivation): void {
    const entries = Object.entries(config[section] ?? {}).flatMap(([key, rule]) => {
      if (key !== name) return [[key, rule]];
      return replacement ? [[replacement.name, { ...rule, when: replacement.when, sql: replacement.sql }]] : [];
    });
    onchange({ ...config, [section]: entries.length > 0 ? Object.fromEntries(entries) : undefined });
  }

  function addRule(section: Derivation["section"]): void {
    onchange({ ...config, [section]: { ...config[section], [findUnusedName("derived")]: { when: "replies>=1" } } });
  }
</script>

<section class="panel stack">
  <h2>Derived metrics and factors</h2>
  <p class="muted">
    From a filter such as <code>tool:/pkill/</code>, or a SQL expression such as <code>score_a - score_b</code>. They
    are computed when the set-up is applied.
  </p>
  {#each listDerivations(config) as derivation, i (i)}
    {const { section, name, when, sql } = $derived(derivation)}
    {const setDefinition = (key: string, text: string): void =>
      replaceRule(derivation, { section, name, [key]: text.trim() || (when ?? sql) })}
    <div class="controls" role="group" aria-label="The definition of {name}">
      <label class="field">
        <span>{section === "metrics" ? "Metric" : "Factor"}</span>
        <input
          size="12"
          value={name}
          onchange={({ currentTarget }) => {
            const requestedName = toColumnName(currentTarget.value);
            if (requestedName !== name) replaceRule(derivation, { ...derivation, name: findUnusedName(requestedName) });
          }}
        />
      </label>
      <Select
        label="Language"
        value={when ? "when" : "sql"}
        options={[
          ["when", "filter"],
          ["sql", "SQL"],
        ]}
        onchange={(key) => setDefinition(key, "")}
      />
      <label class="field definition">
        <span>Definition</span>
        <input
          class="mono"
          spellcheck="false"
          value={when ?? sql}
          onchange={(event) => setDefinition(when ? "when" : "sql", event.currentTarget.value)}
        />
      </label>
      <button class="quiet" aria-label="Remove {name}" onclick={() => replaceRule(derivation)}>
        <Icon name="close" />
      </button>
    </div>
  {/each}
  <div class="row">
    <button onclick={() => addRule("metrics")}>Derive a metric</button>
    <button onclick={() => addRule("factors")}>Derive a factor</button>
  </div>
</section>

<style>
  .controls {
    gap: 8px;
  }
  .definition {
    flex: 1 1 180px;
  }
</style>
