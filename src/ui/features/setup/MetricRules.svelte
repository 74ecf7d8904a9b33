<script lang="ts">
  import { getDefaultMetric } from "../../../view-state/view-state";
  import type { Metric } from "../../../study/manifest";
  import { METRIC_DIRECTIONS, METRIC_TYPES, METRIC_ROLES, type StudyConfig } from "../../../study/config-schema";
  import { getScaleThreshold } from "../../../study/metric-scale";
  import ShowMoreButton from "../../components/charts/ShowMoreButton.svelte";
  import MetricSelect from "../../components/controls/MetricSelect.svelte";
  import { useSession } from "../../services/session/session";
  import MetricScaleInput from "./MetricScaleInput.svelte";

  let { config, onchange }: { config: StudyConfig; onchange: (config: StudyConfig) => void } = $props();
  const { manifest } = useSession();
  // A derived metric exists only while the set-up defines it.
  const metrics = $derived(manifest.metrics.filter(({ name, derived }) => !derived || config.metrics?.[name]));
  let limit = $state(50);

  function applyOverrides(storedMetric: Metric): Metric {
    const overrides = config.metrics?.[storedMetric.name];
    const scaleDefaults = overrides?.scale && {
      type: "number" as const,
      threshold: getScaleThreshold(overrides.scale),
    };
    return { ...storedMetric, scale: undefined, ...storedMetric.imported, ...scaleDefaults, ...overrides };
  }

  /** An undefined value in `changes` removes that override. */
  function updateMetric(name: string, changes: Partial<Metric>): void {
    const entries = Object.entries({ ...config.metrics?.[name], ...changes }).filter(
      ([, value]) => value !== undefined,
    );
    onchange({ ...config, metrics: { ...config.metrics, [name]: Object.fromEntries(entries) } });
  }
</script>

{#snippet metricSelect(metric: Metric, key: "type" | "direction" | "role", options: readonly string[])}
  <select
    aria-label="The {key} of {metric.name}"
    value={metric[key] ?? ""}
    onchange={(event) =>
      updateMetric(metric.name, {
        [key]: event.currentTarget.value || null,
        ...(key === "type" && { scale: undefined }),
      })}
  >
    {#each options as option (option)}<option value={option}>{option || "—"}</option>{/each}
  </select>
{/snippet}

<section class="panel stack">
  <h2>Metrics</h2>
  <div class="controls">
    <MetricSelect
      label="The overview opens on"
      manifest={{ ...manifest, metrics }}
      value={config.main ?? ""}
      onchange={(main) => onchange({ ...config, main: main || undefined })}
      extraOptions={[["", `Default: ${getDefaultMetric({ ...manifest, setup: {} })?.label ?? "all metrics"}`]]}
    />
  </div>
  <div class="scroll-x">
    <table>
      <thead>
        <tr><th>Label</th><th>Type</th><th>Scale</th><th>High is</th><th>Threshold</th><th>Measures</th></tr>
      </thead>
      <tbody>
        {#each metrics.slice(0, limit) as storedMetric (storedMetric.name)}
          {const metric = $derived(applyOverrides(storedMetric))}
          <tr>
            <td>
              <input
                class="label"
                aria-label="The label of {metric.name}"
                title={metric.name}
                value={metric.label}
                onchange={(event) => updateMetric(metric.name, { label: event.currentTarget.value || undefined })}
              />
            </td>
            <td>{@render metricSelect(metric, "type", METRIC_TYPES)}</td>
            <td>
              <MetricScaleInput
                {metric}
                onchange={(scale) => updateMetric(metric.name, { scale, type: undefined, threshold: undefined })}
              />
            </td>
            <td>{@render metricSelect(metric, "direction", METRIC_DIRECTIONS)}</td>
            <td>
              <input
                type="number"
                step="any"
                aria-label="The threshold of {metric.name}"
                placeholder="none"
                value={metric.threshold}
                onchange={({ currentTarget: { value } }) =>
                  updateMetric(metric.name, { threshold: value === "" ? null : Number(value) })}
              />
            </td>
            <td>{@render metricSelect(metric, "role", ["", ...METRIC_ROLES])}</td>
          </tr>
        {/each}
      </tbody>
    </table>
  </div>
  <ShowMoreButton bind:limit total={metrics.length} itemLabel="metrics" />
</section>

<style>
  td {
    padding-block: 3px;
    border: 0;
  }
  td:first-child {
    width: 50%;
  }
  select {
    max-width: none;
  }
  .label {
    width: 100%;
    min-width: 150px;
  }
  [type="number"] {
    width: 76px;
  }
</style>
