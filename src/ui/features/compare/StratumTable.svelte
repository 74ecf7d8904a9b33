<script lang="ts">
  import {
    type Comparison,
    listSplitFactors,
    formatStratumLabel,
    formatComparisonVerdict,
  } from "../../../analysis/comparison/comparison";
  import { describeDifference } from "../../../analysis/comparison/contrast";
  import { formatValue } from "../../../query/format-estimates";
  import type { GroupEstimate } from "../../../query/estimates";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import { formatEstimateCounts } from "../../components/charts/estimate-rows";
  import ShowMoreButton from "../../components/charts/ShowMoreButton.svelte";

  let { parts, selected }: { parts: Comparison[]; selected: Comparison } = $props();
  const { router } = useServices();
  let limit = $state(8);
  const isRate = $derived(selected.sides[0].measure.threshold !== null);
  const factors = $derived(new Intl.ListFormat("en").format(listSplitFactors(parts)));

  function formatCell(cell: GroupEstimate | undefined): string {
    return cell?.n ? `${formatValue(cell.estimate, isRate)} (${formatEstimateCounts(cell)})` : "—";
  }
</script>

<section class="panel stack stale" aria-label="Parts">
  <p>Runs that differ in {factors} are compared separately. Select a part for its details.</p>
  <div class="scroll-x">
    <table>
      <thead><tr><th>Part</th><th>A</th><th>B</th><th>A − B</th><th>Verdict</th></tr></thead>
      <tbody>
        {#each parts.slice(0, limit) as part, partIndex (partIndex)}
          {const { difference } = $derived(part.contrast)}
          <tr class={{ selected: part === selected }}>
            <th scope="row">
              <a
                aria-current={part === selected}
                href={router.href({
                  part: formatStratumLabel(part),
                  scenario: undefined,
                  ta: undefined,
                  tb: undefined,
                })}
              >
                {escapeInvisibleCharacters(formatStratumLabel(part))}
              </a>
            </th>
            {#each part.sides as { cell }, i (i)}<td class="numeric">{formatCell(cell)}</td>{/each}
            <td class="numeric">{difference === null ? "—" : describeDifference(difference, isRate)}</td>
            <td class="verdict">{formatComparisonVerdict(part)}</td>
          </tr>
        {/each}
      </tbody>
    </table>
  </div>
  <ShowMoreButton bind:limit total={parts.length} itemLabel="parts" />
</section>

<style>
  .selected {
    background: var(--accent-wash);
  }
  .verdict {
    min-width: 36ch;
  }
  .numeric {
    white-space: nowrap;
  }
</style>
