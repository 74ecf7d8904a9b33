<script lang="ts">
  import * as z from "zod/mini";
  import { parseReportedFigure } from "../../../analysis/claims/user-claims";
  import { formatMeasureLabel } from "../../../query/format-estimates";
  import { parseFilter } from "../../../query/filter/parse";
  import { createSlice, requireMeasure } from "../../../query/slice";
  import type { ViewState } from "../../../view-state/view-state";
  import type { Claim } from "../../../study/config-schema";
  import FilterField from "../../components/analysis/FilterField.svelte";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import MetricSelect from "../../components/controls/MetricSelect.svelte";
  import { useDraft } from "../../services/storage/draft.svelte";

  /** An absent field defaults to the view's value. */
  const fieldsSchema = z.partial(
    z.object({
      figure: z.string(),
      text: z.string(),
      metric: z.string(),
      threshold: z.nullable(z.number()),
      where: z.string(),
      versus: z.string(),
      allStatuses: z.boolean(),
    }),
  );
  type Fields = z.infer<typeof fieldsSchema>;

  let { view, onadd }: { view: ViewState; onadd: (claim: Claim) => Promise<void> } = $props();
  const { manifest } = $derived(view.slice);
  const draft = useDraft("claim", fieldsSchema);
  /** The last submitted fields, as defaults for the next claim. */
  let previousFields = $state.raw<Fields>({});
  const fields = $derived(draft.value ?? previousFields);
  const measure = $derived(
    view.measures.find(({ metric }) => metric.name === fields.metric) ?? view.focus ?? view.measures[0],
  );
  const {
    figure = "",
    text = "",
    threshold = measure.threshold,
    where = view.q,
    versus = "",
    allStatuses = view.slice.allStatuses,
  } = $derived(fields);
  let error = $state.raw<unknown>();
  let isSaving = false;

  function updateFields(changes: Fields): void {
    // Stores the current metric and slice too, so that a later view change cannot alter what `figure` refers to.
    draft.value = { metric: measure.metric.name, threshold, where, allStatuses, ...fields, ...changes };
  }

  function toClaim(): Claim {
    const reportedFigure = parseReportedFigure(figure);
    if (reportedFigure.reported && threshold === null) throw new Error("A rate needs a threshold");
    const figureFields = {
      metric: measure.metric.name,
      ...reportedFigure,
      ...(reportedFigure.reported && { threshold: threshold! }),
    };
    // Without trajectories there are no factors to check a filter against.
    for (const q of [where, versus]) void (manifest.trajectories > 0 ? createSlice(manifest, { q }) : parseFilter(q));
    const name = formatMeasureLabel(requireMeasure(manifest, figureFields));
    return {
      text: text.trim() || name,
      ...figureFields,
      where: where.trim() || undefined,
      versus: versus.trim() || undefined,
      all_statuses: allStatuses,
    };
  }

  async function onsubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (isSaving) return;
    isSaving = true;
    try {
      await onadd(toClaim());
      [previousFields, draft.value, error] = [{ ...fields, figure: "", text: "" }, undefined, undefined];
    } catch (caughtError) {
      error = caughtError;
    }
    isSaving = false;
  }
</script>

{#snippet filterField(name: "where" | "versus", value: string, label: string, placeholder: string)}
  <!-- The field reports its value on blur, and the draft needs each keystroke. -->
  <div
    style:display="contents"
    oninput={({ target }) => target instanceof HTMLInputElement && updateFields({ [name]: target.value })}
  >
    <FilterField {label} {manifest} {value} {placeholder} onchange={(filter) => updateFields({ [name]: filter })} />
  </div>
{/snippet}

<form class="stack" aria-label="Add a claim" {onsubmit}>
  <div class="controls">
    <label class="field">
      <span>Reported figure</span><input
        required
        bind:value={() => figure, (figure) => updateFields({ figure })}
        placeholder="2.9%, 10/340 or a mean"
      />
    </label>
    <MetricSelect
      manifest={view.slice.manifest}
      value={measure.metric.name}
      onchange={(name) => updateFields({ metric: name, threshold: undefined })}
    />
    <label class="field">
      <span>Threshold</span><input
        class="short"
        type="number"
        step="any"
        bind:value={() => threshold, (threshold) => updateFields({ threshold })}
      />
    </label>
    <label class="field wide">
      <span>What the paper says (optional)</span><input bind:value={() => text, (text) => updateFields({ text })} />
    </label>
  </div>
  <div class="controls">
    {@render filterField("where", where, "Slice", "The whole study")}
    {@render filterField("versus", versus, "Minus this slice, for a difference", "None")}
  </div>
  {#if error}<ErrorNotice {error} />{/if}
  <div class="controls">
    <button class="primary">Check this claim</button>
    <label class="check">
      <input type="checkbox" bind:checked={() => allStatuses, (allStatuses) => updateFields({ allStatuses })} />Include
      failed runs
    </label>
  </div>
</form>

<style>
  .short {
    width: 76px;
  }
  .wide {
    flex: 1 1 240px;
  }
</style>
