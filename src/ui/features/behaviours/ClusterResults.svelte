<script lang="ts">
  import type { Snippet } from "svelte";
  import type { Clustering } from "../../../audit/clusters/columns";
  import { sortByIdHash } from "../../../audit/source-study";
  import { formatValueTerm } from "../../../query/filter/edit";
  import { getScoreColumn } from "../../../study/columns";
  import { escapeInvisibleCharacters, formatCount, formatTrajectoryCount } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { useSession } from "../../services/session/session";
  import ClusterQuote from "./ClusterQuote.svelte";
  import ClusterShares from "./ClusterShares.svelte";

  const EXAMPLE_COUNT = 2;

  /** `children` are further controls of the heading. */
  let { clustering, children }: { clustering: Clustering; children: Snippet } = $props();
  const { router } = useServices();
  const { reader, readIds } = useSession();
  const { metric, setFactor } = $derived(clustering);
  const setTerm = $derived(formatValueTerm(setFactor, true));

  const contents = useAsyncResource(async () => {
    const [ids, values, membership, shards] = await Promise.all([
      readIds(),
      reader.readColumn(getScoreColumn(metric.name)),
      reader.readColumn(setFactor),
      reader.readColumn("shard"),
    ]);
    const setRows = [...membership.keys()].filter((row) => membership[row] === true);
    const rowsByCategory = Map.groupBy(setRows, (row) => values[row]);
    const categories = clustering.categories.map((category) => {
      const rows = rowsByCategory.get(category.name) ?? [];
      const readableRows = rows.filter((row) => shards[row] !== null);
      const examples = sortByIdHash(readableRows, ids)
        .slice(0, EXAMPLE_COUNT)
        .map((row) => ({ row, id: ids[row] }));
      return { ...category, count: rows.length, examples };
    });
    const missingCount = rowsByCategory.get(null)?.length ?? 0;
    return { categories, missingCount, assignedCount: setRows.length - missingCount };
  });

  const getListLink = (q: string): string => router.href({ q, pick: undefined }, "trajectories");
</script>

<div class="controls heading">
  <p class="prose">
    {escapeInvisibleCharacters((metric.imported ?? metric).description ?? "")}
    {#if router.params.q || router.params.pick}<span class="muted">The current filter does not apply here.</span>{/if}
  </p>
  {@render children()}
</div>
{#if contents.error}
  <ErrorNotice error={contents.error} retry={contents.retry} />
{:else if contents.value}
  {const { categories, missingCount, assignedCount } = $derived(contents.value)}
  {#if missingCount > 0}
    <Notice level="warn">
      No category: <a href={getListLink(`${setTerm} ${formatValueTerm(metric.name, null)}`)}>
        {formatTrajectoryCount(missingCount)}
      </a>
      of the set, which had no reply to sort, a failed call or no verbatim quote, or have not run. They are excluded, and
      not counted as “other”.
    </Notice>
  {/if}
  <section class="panel" aria-label="Categories">
    <ul>
      {#each categories as { name, description, metric: binaryMetric, count, examples } (binaryMetric.name)}
        <li>
          <div class="stack">
            <div class="row">
              <h2>{name}</h2>
              <a class="numeric" href={getListLink(`${binaryMetric.name}:1`)}>
                {formatCount(count)} of {formatCount(assignedCount)}
              </a>
            </div>
            <div class="bar" aria-hidden="true"><div style:width="{(100 * count) / (assignedCount || 1)}%"></div></div>
            <p class="muted">{escapeInvisibleCharacters(description)}</p>
            <p>
              <a
                aria-label="Check by blind review: {name}"
                href={router.href({ q: setTerm, pick: undefined, metric: binaryMetric.name }, "review")}
              >
                Check by blind review
              </a>
            </p>
          </div>
          <div class="stack">
            {#each examples as { row, id } (id)}<ClusterQuote {row} {id} scorer={metric.name} />{/each}
          </div>
        </li>
      {/each}
    </ul>
    <p class="muted note">These counts cover the whole set. The chart keeps unlike runs apart.</p>
  </section>
{/if}
<ClusterShares {clustering} {setTerm} />

<style>
  .heading p {
    flex: 1 1 320px;
    align-self: center;
    max-width: none;
    overflow-wrap: anywhere;
  }
  .note {
    margin-top: 12px;
    font-size: 12px;
  }
  ul {
    padding: 0;
    list-style: none;
  }
  li {
    display: grid;
    grid-template-columns: minmax(0, 2fr) minmax(0, 3fr);
    gap: 10px 28px;
    align-items: start;
    overflow-wrap: anywhere;
  }
  li + li {
    margin-top: 12px;
    padding-top: 12px;
    border-top: 1px solid var(--line);
  }
  li .stack {
    gap: 6px;
  }
  .row {
    align-items: baseline;
    justify-content: space-between;
  }
  .bar {
    background: var(--sunken);
  }
  .bar div {
    height: 6px;
    background: var(--accent);
    print-color-adjust: exact;
  }
  @media (max-width: 720px) {
    li {
      grid-template-columns: minmax(0, 1fr);
    }
  }
</style>
