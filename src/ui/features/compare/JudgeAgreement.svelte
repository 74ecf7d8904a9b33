<script lang="ts">
  import { mean } from "d3-array";
  import type { JudgeAgreement } from "../../../analysis/comparison/agreement";
  import {
    formatDecimal,
    formatRange,
    formatMeasureLabel,
    formatPercent,
    formatValueLabel,
  } from "../../../query/format-estimates";
  import { type Interval, Z_95, computeWilsonInterval } from "../../../stats/interval";
  import { describeQualifications } from "../../../study/qualification-text";
  import { formatCount, formatTrajectoryCount, escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import ShowMoreButton from "../../components/charts/ShowMoreButton.svelte";
  import ContingencyTable from "../../components/analysis/ContingencyTable.svelte";
  import StatCards from "../../components/analysis/StatCards.svelte";
  import { buildRowsLink } from "../../components/analysis/row-links";
  import MethodDetails from "../../components/analysis/MethodDetails.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import ScoreBadge from "../../components/controls/ScoreBadge.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { useSession } from "../../services/session/session";
  import { downloadCsvTable } from "../../components/charts/export/download-figure";
  import { type SelectedSide, getSideLink } from "./sides";

  let { sides, result }: { sides: SelectedSide[]; result: JudgeAgreement } = $props();
  const { router, library } = useServices();
  const session = useSession();
  const ids = useAsyncResource(session.readIds);
  const { pairs, judges, unmatchedCount, weightedKappa, scoreDifference, verdicts, disagreements, qualifications } =
    $derived(result);
  const [firstJudgeLabel, secondJudgeLabel] = $derived(
    sides
      .map(({ measure }, i) => `${formatMeasureLabel(measure)} (${judges[i].map(formatValueLabel).join(", ")})`)
      .map(escapeInvisibleCharacters),
  );
  const disagreementsLink = $derived(
    buildRowsLink(
      router,
      disagreements.map(({ row }) => row),
      ids.value,
    ),
  );
  /** Excludes qualifications of the open study alone, which StudyBanners already shows. */
  const comparisonQualifications = $derived(qualifications.filter(({ kind, side }) => side || kind === "unsearched"));
  const agreementCount = $derived(pairs.length - disagreements.length);
  let limit = $state(25);

  function createStatCard(
    name: string,
    estimate: number | null | undefined,
    interval: Interval | null | undefined,
    description: string,
    format = formatDecimal,
  ): { name: string; value: string; detail: string } {
    const detail = interval ? `${description} 95% CI: ${formatRange(interval, format)}.` : description;
    return { name, value: typeof estimate === "number" ? format(estimate) : "—", detail };
  }

  function formatSigned(value: number): string {
    return `${value > 0 ? "+" : ""}${formatDecimal(value)}`;
  }

  function downloadCsv(): void {
    const rows = disagreements.map(({ id, scenario, model, a, b }) => ({ id, scenario, model, first: a, second: b }));
    downloadCsvTable(session.study, "disagreements", rows, qualifications);
  }
</script>

<p class="prose">
  First judge: <b>{firstJudgeLabel}</b>. Second: <b>{secondJudgeLabel}</b>. Both scored {formatTrajectoryCount(
    pairs.length,
  )}{unmatchedCount > 0 ? `; the second has no score for ${formatCount(unmatchedCount)} more` : ""}.
</p>
{#if comparisonQualifications.length > 0}
  <Notice level="warn">{escapeInvisibleCharacters(describeQualifications(comparisonQualifications))}</Notice>
{/if}
<div class="stale">
  <StatCards
    stats={[
      createStatCard(
        verdicts ? "Same verdict" : "Same score",
        agreementCount / pairs.length,
        computeWilsonInterval(agreementCount / pairs.length, pairs.length, Z_95),
        `${formatCount(agreementCount)} of ${formatCount(pairs.length)}.`,
        formatPercent,
      ),
      ...(verdicts
        ? [
            createStatCard(
              "Kappa on verdicts",
              verdicts.kappa,
              verdicts.kappaInterval,
              "1 is full agreement, 0 is chance.",
            ),
          ]
        : []),
      createStatCard("Weighted kappa on scores", weightedKappa?.estimate, weightedKappa, "Larger gaps count for more."),
      {
        name: "Mean score",
        value: `${formatDecimal(mean(pairs, ({ a }) => a)!)} · ${formatDecimal(mean(pairs, ({ b }) => b)!)}`,
        detail: "First judge · second judge",
      },
      ...(scoreDifference
        ? [
            createStatCard(
              "Difference in scores",
              scoreDifference.estimate,
              scoreDifference.interval,
              `Second minus first, ${scoreDifference.intervalKind === "like" ? "clustered by scenario" : "with fixed scenarios"}.`,
              formatSigned,
            ),
          ]
        : []),
    ]}
  />
</div>
<MethodDetails>
  <p>
    When few runs are flagged, two judges give the same verdict most of the time by chance. Cohen's kappa corrects for
    that. The weighted kappa is quadratic, on raw scores. Their intervals are for further runs of these scenarios, and
    stay wide until several runs are flagged. If the set was chosen by the first judge's score, the second will seem to
    disagree more than it does overall.
  </p>
</MethodDetails>
{#if verdicts}
  <section class="panel stack stale" aria-label="Verdicts">
    <h2>Verdicts</h2>
    <ContingencyTable
      caption="The two judges' verdicts"
      columns={["Second: at or above", "Second: below"]}
      rows={[
        { label: "First: at or above", cells: [verdicts.both, verdicts.onlyA] },
        { label: "First: below", cells: [verdicts.onlyB, verdicts.neither] },
      ]}
    />
  </section>
{/if}
<section class="panel stack stale" aria-label="Disagreements">
  <div class="row">
    <h2>Disagreements</h2>
    {#if disagreementsLink}<a class="button" href={disagreementsLink}>Open as a set</a><button onclick={downloadCsv}>
        Download CSV
      </button>{/if}
  </div>
  {#if disagreements.length === 0}
    <p class="muted">
      The judges give the same {verdicts ? "verdict" : "score"} on {pairs.length > 1
        ? "all "
        : ""}{formatTrajectoryCount(pairs.length)}.
      {scoreDifference?.unequalCount ? `Their scores differ on ${formatCount(scoreDifference.unequalCount)}.` : ""}
    </p>
  {:else}
    <table>
      <thead><tr><th>Scenario</th><th>Model</th><th>First</th><th>Second</th></tr></thead>
      <tbody>
        {#each disagreements.slice(0, limit) as { id, scenario, model, a, b } (id)}
          <tr>
            <td>
              <a href={getSideLink(library, sides[0], "trajectory", [], id)}>
                {escapeInvisibleCharacters(scenario ?? id)}
              </a>
            </td>
            <td>{escapeInvisibleCharacters(formatValueLabel(model))}</td>
            <td><ScoreBadge measure={sides[0].measure} score={a} /></td>
            <td><ScoreBadge measure={sides[1].measure} score={b} /></td>
          </tr>
        {/each}
      </tbody>
    </table>
    <ShowMoreButton bind:limit total={disagreements.length} />
  {/if}
</section>

<style>
  h2 {
    flex: 1;
  }
  td {
    overflow-wrap: anywhere;
  }
</style>
