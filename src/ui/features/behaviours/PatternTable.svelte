<script lang="ts">
  import type { Pattern } from "../../../analysis/patterns/find-patterns";
  import {
    describePatternMethod,
    formatPatternCounts,
    summarizePatterns,
  } from "../../../analysis/patterns/format-patterns";
  import type { PatternResult } from "../../../analysis/patterns/patterns";
  import { addTerms } from "../../../query/filter/edit";
  import { formatP } from "../../../query/format-estimates";
  import { describeQualifications } from "../../../study/qualification-text";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import SaveMetricButton from "../filter/SaveMetricButton.svelte";
  import HitSnippet from "../search/HitSnippet.svelte";

  const SCOPE_TITLES: Record<Pattern["scope"], string> = {
    tool: "Tool calls and results",
    reasoning: "Reasoning",
    speech: "Replies",
    user: "User messages",
    system: "System prompts",
  };

  let { result }: { result: PatternResult } = $props();
  const { router } = useServices();
  const getFilter = ({ term }: Pattern, sideIndex: number): string => addTerms(result.sides[sideIndex].q, [term]);
</script>

<section class="panel stack" aria-label="Result">
  <p class="verdict" role="status">{escapeInvisibleCharacters(summarizePatterns(result))}</p>
  <p class="muted prose">
    {escapeInvisibleCharacters(`${describeQualifications(result.qualifications)} ${describePatternMethod(result)}`)}
  </p>
</section>
{#each Map.groupBy(result.patterns, ({ scope }) => scope) as [scope, patterns] (scope)}
  <section class="panel stack" aria-label={SCOPE_TITLES[scope]}>
    <h2>{SCOPE_TITLES[scope]}</h2>
    <ul>
      {#each patterns as pattern (pattern.term)}
        <li>
          <div class="text">
            <code>{escapeInvisibleCharacters(pattern.term)}</code>
            {#each pattern.examples as { id, isSideA, snippet } (id)}
              <a
                href={router.href(
                  { q: getFilter(pattern, isSideA ? 0 : 1), m: String(snippet.message) },
                  "trajectory",
                  id,
                )}
              >
                <HitSnippet {snippet} />
              </a>
            {/each}
          </div>
          <div class="counts numeric">
            {#each [pattern.a, pattern.b] as counts, sideIndex (sideIndex)}
              <a href={router.href({ q: getFilter(pattern, sideIndex) }, "trajectories")}>
                <span>{"AB"[sideIndex]}: {formatPatternCounts(counts)}</span>
                <span class="bar"><span style:width="{(100 * counts.k) / counts.n}%"></span></span>
              </a>
            {/each}
            <div class="row">
              <span class="muted">More in {pattern.side}, {formatP(pattern.p)}</span>
              <SaveMetricButton filter={pattern.term} />
            </div>
          </div>
        </li>
      {/each}
    </ul>
  </section>
{/each}

<style>
  .verdict {
    font-size: 15px;
    overflow-wrap: anywhere;
  }
  ul {
    margin: 0;
    padding: 0;
    list-style: none;
  }
  li {
    display: flex;
    flex-wrap: wrap;
    gap: 8px 24px;
    padding: 10px 0;
    border-top: 1px solid var(--line);
  }
  .text,
  .counts {
    display: grid;
    gap: 6px;
    align-content: start;
  }
  .text {
    flex: 1 1 300px;
    min-width: 0;
    overflow-wrap: anywhere;
  }
  code {
    font-weight: 600;
  }
  .text a {
    color: inherit;
    text-decoration: none;
  }
  .counts {
    flex: 0 1 310px;
  }
  .counts a {
    display: grid;
    grid-template-columns: 165px 1fr;
    align-items: center;
    min-height: 24px;
  }
  .row {
    justify-content: space-between;
  }
  .bar,
  .bar span {
    display: block;
    height: 6px;
    background: var(--line);
  }
  .bar span {
    background: var(--accent);
  }
</style>
