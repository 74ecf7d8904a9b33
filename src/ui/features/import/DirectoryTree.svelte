<script lang="ts">
  import { SvelteMap } from "svelte/reactivity";
  import { compileExclusions, isFilterRule, planFiles } from "../../../importers/mapping/file-selection";
  import { type PathNode, buildPathTree, setNodeIncluded } from "../../../importers/survey/directory-tree";
  import { isTrialDirectory } from "../../../importers/survey/path-pattern";
  import type { StudyConfig } from "../../../study/config-schema";
  import { escapeInvisibleCharacters, formatByteSize, formatCount, formatPlural } from "../../../util/format";

  const PAGE_SIZE = 20;

  interface Props {
    files: { path: string; size: number }[];
    /** The tree edits the `exclude` globs of its `sources`. */
    setup: StudyConfig;
    onchange: (setup: StudyConfig) => void;
  }
  let { files, setup, onchange }: Props = $props();

  // A string, so that the tree is not rebuilt when only the exclusions change.
  const inclusionJson = $derived(
    JSON.stringify(
      setup.sources?.flatMap((rule) => (!isFilterRule(rule) ? rule : rule.files ? { files: rule.files } : [])) ?? [],
    ),
  );
  const root = $derived.by(() => {
    const plans = planFiles(files, { sources: JSON.parse(inclusionJson) });
    return buildPathTree(files.filter((_, index) => !["ignored", "excluded"].includes(plans[index].kind)));
  });
  const excludedPaths = $derived(new Set(root.paths.filter(compileExclusions(setup, files.length))));
  /** The number of children shown, by directory. 0 for a collapsed one. */
  const shownCounts = new SvelteMap<string, number>();

  function getShownCount(node: PathNode, isOnlyDirectory: boolean): number {
    return shownCounts.get(node.path) ?? (isOnlyDirectory || hasTrialDirectory(node) ? PAGE_SIZE : 0);
  }

  function hasTrialDirectory({ children }: PathNode): boolean {
    return children.some(
      (child) => child.children.length > 0 && (isTrialDirectory(child.name) || hasTrialDirectory(child)),
    );
  }
</script>

{#snippet listChildren(parent: PathNode, shownCount: number)}
  <ul>
    {#each parent.children.slice(0, shownCount) as node (node.path)}
      {const isDirectory = $derived(node.children.length > 0)}
      {const includedCount = $derived(node.paths.filter((path) => !excludedPaths.has(path)).length)}
      {const childCount = $derived(
        getShownCount(
          node,
          isDirectory && !parent.children[1]?.children.length && node.children[0].children.length > 0,
        ),
      )}
      {const name = $derived(escapeInvisibleCharacters(node.name))}
      <li>
        <div>
          {#if isDirectory}
            <button
              class="quiet"
              aria-expanded={childCount > 0}
              aria-label="Contents of {name}"
              onclick={() => shownCounts.set(node.path, childCount > 0 ? 0 : PAGE_SIZE)}
            >
              {childCount > 0 ? "▾" : "▸"}
            </button>
          {/if}
          <label>
            <input
              type="checkbox"
              checked={includedCount === node.paths.length}
              indeterminate={includedCount > 0 && includedCount < node.paths.length}
              onchange={(event) => onchange(setNodeIncluded(setup, root, node, event.currentTarget.checked))}
            />
            <span class="mono">{name}</span>
          </label>
          {#if isDirectory && includedCount > 0 && isTrialDirectory(node.name)}
            <span class="tag warn">pilot or archive?</span>
          {/if}
          <span class="muted numeric">
            {#if isDirectory}
              {includedCount < node.paths.length ? `${formatCount(includedCount)} of ` : ""}{formatPlural(
                node.paths.length,
                "file",
              )},
            {/if}
            {formatByteSize(node.bytes)}
          </span>
        </div>
        {#if childCount > 0}{@render listChildren(node, childCount)}{/if}
      </li>
    {/each}
    {#if parent.children.length > shownCount}
      <li>
        <div>
          <button class="link" onclick={() => shownCounts.set(parent.path, shownCount * 5)}>
            Show more ({formatCount(parent.children.length - shownCount)} left)
          </button>
        </div>
      </li>
    {/if}
  </ul>
{/snippet}

{@render listChildren(root, getShownCount(root, true))}

<style>
  ul {
    padding: 0;
    list-style: none;
  }
  li > ul {
    padding-left: 18px;
  }
  div {
    position: relative;
    display: flex;
    flex-wrap: wrap;
    gap: 0 8px;
    align-items: center;
    min-height: 28px;
    padding-left: 26px;
  }
  .quiet {
    position: absolute;
    top: 0;
    left: 0;
    width: 24px;
    min-height: 28px;
    padding: 0;
  }
  label {
    display: flex;
    gap: 6px;
    align-items: center;
    min-height: 28px;
    overflow-wrap: anywhere;
  }
  input {
    margin: 0;
  }
  .numeric {
    margin-left: auto;
  }
</style>
