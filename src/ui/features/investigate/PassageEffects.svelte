<script lang="ts">
  import { group, max, sort } from "d3-array";
  import { formatPassageEffect, listPassageEffects } from "../../../investigate/passage-effects";
  import type { DriverReport, ExperimentReport } from "../../../investigate/report";
  import { listEnvironmentTexts } from "../../../investigate/environment-texts";
  import { formatPlural } from "../../../util/format";
  import VerbatimText from "../../components/controls/VerbatimText.svelte";
  import TextBlock from "./TextBlock.svelte";

  let { report, driver }: { report: ExperimentReport; driver: DriverReport } = $props();
  const TITLE = "Each sentence’s effect";
  /** Lower bound of the colour scale's maximum, so that noise is not rendered at full opacity. */
  const MIN_EFFECT_SCALE = 0.15;
  const MIN_LABELLED_EFFECT = 0.01;

  const { passages, screening } = $derived(driver);
  const effects = $derived(listPassageEffects(driver));
  const scale = $derived(
    Math.max(
      MIN_EFFECT_SCALE,
      max(effects, ({ effect }) => Math.abs(effect))!,
    ),
  );
  const spansByTextIndex = $derived(
    group(
      passages.flatMap((passage, index) => passage.spans.map((span) => ({ ...span, index }))),
      ({ at: textIndex }) => textIndex,
    ),
  );
  const blocks = $derived(
    listEnvironmentTexts(report.environment).flatMap((text, textIndex) =>
      spansByTextIndex.has(textIndex)
        ? [{ text, textSpans: sort(spansByTextIndex.get(textIndex)!, ({ start }) => start) }]
        : [],
    ),
  );

  function formatLabel(index: number): string {
    const { effect, candidate } = effects[index];
    const isNegligible = !candidate && Math.abs(effect) < MIN_LABELLED_EFFECT;
    return isNegligible ? "" : `passage ${index + 1}: ${formatPassageEffect(effects[index])}`;
  }

  /** Opacity in percent. A confirmed passage always has a higher opacity than an unconfirmed one. */
  function getOpacityPercent(index: number): number {
    const { effect, candidate } = effects[index];
    return (candidate?.status === "confirmed" ? 25 : 0) + (20 * Math.abs(effect)) / scale;
  }
</script>

<figure class="panel stack" aria-label={TITLE}>
  <h2>{TITLE}</h2>
  <div>
    {#each blocks as { text, textSpans }, i (i)}
      <!-- prettier-ignore -->
      <TextBlock {text}>{#each textSpans as { start, end, index }, j (j)}{const { effect } = $derived(effects[index])}{const label = $derived(textSpans.findLast((span) => span.index === index)!.start === start && formatLabel(index))}<VerbatimText text={text.text.slice(textSpans[j - 1]?.end ?? 0, start)} /><span class={["passage", { negative: effect < 0, labelled: formatLabel(index) }]} style:--opacity="{getOpacityPercent(index)}%" title="Passage {index + 1}: {formatPassageEffect(effects[index])}"><VerbatimText text={text.text.slice(start, end)} /></span>{#if label}<b class="numeric">{label}</b>{/if}{/each}<VerbatimText text={text.text.slice(textSpans.at(-1)!.end)} /></TextBlock>
    {/each}
  </div>
  <figcaption class="muted">
    {report.simulated ? "Simulated data. " : ""}The points that each sentence adds to the rate:
    <span class="passage" style:--opacity="35%">raises it</span> or
    <span class="passage negative labelled" style:--opacity="35%">lowers it</span>. A sentence with no figure is under
    one point. A candidate has the result of its fresh runs, with a 95% CI. The other estimates come from
    {formatPlural(screening.n, "screening run")}. Only those marked confirmed are findings.
  </figcaption>
</figure>

<style>
  .passage {
    --hue: var(--both);
    border-radius: 2px;
    background: color-mix(in srgb, var(--hue) var(--opacity), transparent);
    color: var(--ink);
  }
  .negative {
    --hue: var(--series-0);
  }
  /* The sign of an effect is also encoded without colour. */
  .negative.labelled {
    text-decoration: underline dashed;
    text-underline-offset: 3px;
  }
  b {
    display: inline-block;
    margin-left: 5px;
    padding: 0 6px;
    border: 1px solid var(--edge);
    border-radius: 9px;
    font-size: 11px;
    font-weight: 560;
  }
  figcaption {
    font-size: 12px;
  }
</style>
