<script lang="ts">
  import {
    formatSpecificationCells,
    listSpecificationHeaders,
    summarizeRobustness,
  } from "../../../analysis/robustness/format-robustness";
  import type { Robustness, Specification } from "../../../analysis/robustness/robustness";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import type { ParamChanges } from "../../app/router.svelte";
  import { useServices } from "../../app/service-context";
  import type { AsyncResource } from "../../services/session/async-resource.svelte";
  import ChartFigure from "../charts/ChartFigure.svelte";
  import { INTERVAL_LEGEND_TEXT, getIntervalColumns } from "../charts/estimate-rows";
  import { createFigureQuery } from "./figure-query";
  import SpecificationCurve from "./SpecificationCurve.svelte";

  interface Props {
    task: AsyncResource<Robustness | undefined>;
    /** Says what was assessed. */
    caption: string;
    /** Further parameters for the link of each specification. */
    params: ParamChanges;
  }
  let { task, caption, params }: Props = $props();
  const { router } = useServices();
  const robustness = $derived(task.value);
  const summary = $derived(robustness ? summarizeRobustness(robustness) : "");

  /** Opens the result under the specification's choices. Imputed outcomes have no view of their own. */
  function getLink({ kind, sides: [a, b], threshold, allStatuses }: Specification): string | undefined {
    if (kind === "exclusions") return undefined;
    const changes = {
      ...params,
      t: undefined,
      metric: a.metric,
      [`t.${a.metric}`]: threshold?.toString(),
      stat: threshold === null ? "mean" : undefined,
      all: allStatuses ? "1" : undefined,
    };
    const bmetric = b?.metric === a.metric ? undefined : b?.metric;
    return b
      ? router.href({ ...changes, q: undefined, part: undefined, a: a.filter, b: b.filter, bmetric }, "compare")
      : router.href({ ...changes, q: a.filter, by: "none", split: "none" }, "overview");
  }

  function buildCsvRows(): Record<string, unknown>[] {
    return (robustness?.specifications ?? []).map((specification) => ({
      choice: specification.kind,
      label: specification.label,
      estimate: specification.estimate,
      ...getIntervalColumns(specification),
      p: specification.p,
      ...Object.fromEntries(
        specification.sides.flatMap(({ k, n }, i) => [
          [`${"ab"[i]}_k`, k],
          [`${"ab"[i]}_n`, n],
        ]),
      ),
      conclusion: specification.conclusion,
      changes: specification.changesConclusion,
    }));
  }
</script>

<ChartFigure
  title="Robustness"
  query={createFigureQuery(robustness?.specifications, robustness?.qualifications ?? [], undefined, task)}
  table={buildCsvRows}
  caption={[
    "Each column changes one choice, marked below it. An open diamond changes the conclusion.",
    INTERVAL_LEGEND_TEXT,
    ...(robustness?.notes ?? []),
    caption,
  ].join(" ")}
>
  {#snippet children(width)}
    {#if robustness}
      <div class="stack">
        <h3>{escapeInvisibleCharacters(summary)}</h3>
        <SpecificationCurve {robustness} {width} {getLink} />
        <details>
          <summary class="muted">Every choice, as a table</summary>
          <div class="scroll-x">
            <table>
              <thead>
                <tr>
                  {#each listSpecificationHeaders(robustness) as header (header)}<th>{header}</th>{/each}
                </tr>
              </thead>
              <tbody>
                {#each robustness.specifications as specification (specification)}
                  {const [label, ...cells] = $derived(formatSpecificationCells(specification, robustness))}
                  <tr>
                    <th scope="row">
                      <a href={getLink(specification)}>{escapeInvisibleCharacters(label)}</a>
                      {#if specification.changesConclusion}<span class="tag warn">changes</span>{/if}
                    </th>
                    {#each cells as cell, i (i)}<td class="numeric">{escapeInvisibleCharacters(cell)}</td>{/each}
                  </tr>
                {/each}
              </tbody>
            </table>
          </div>
        </details>
      </div>
    {/if}
  {/snippet}
</ChartFigure>

<style>
  h3 {
    font-weight: 500;
    overflow-wrap: anywhere;
  }
  summary {
    width: fit-content;
    font-size: 12px;
  }
  tbody th {
    font-weight: 400;
  }
  a:not([href]) {
    color: inherit;
  }
</style>
