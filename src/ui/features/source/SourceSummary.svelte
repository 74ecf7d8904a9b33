<script lang="ts">
  import { stringify } from "yaml";
  import { type SourceLocation, formatSourceName, getPinnedVersion } from "../../../sources/location";
  import type { StudyConfig } from "../../../study/config-schema";
  import { escapeInvisibleCharacters } from "../../../util/format";

  let { source, size, setup }: { source: SourceLocation; size?: string; setup?: StudyConfig } = $props();
  const [host, ...segments] = $derived(escapeInvisibleCharacters(formatSourceName(source)).split("/"));
  const version = $derived(getPinnedVersion(source));
</script>

<dl>
  <dt>Source</dt>
  <dd><strong>{host}</strong>/{segments.join("/")}</dd>
  {#if version}
    <dt>{source.kind === "file" ? "SHA-256" : "Commit"}</dt>
    <dd><code>{version.slice(0, 12)}</code></dd>
  {/if}
  {#if size}
    <dt>Download</dt>
    <dd class="numeric">{size}</dd>
  {/if}
  {#if setup && Object.keys(setup).length > 0}
    <dt>Set-up</dt>
    <dd>
      <details>
        <summary>From this link, not from the source</summary>
        <p class="muted">It decides which files are read, how scores are counted, and what the claims say.</p>
        <pre>{escapeInvisibleCharacters(stringify(setup))}</pre>
      </details>
    </dd>
  {/if}
</dl>

<style>
  dl {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr);
    gap: 6px 16px;
    align-items: baseline;
    margin: 0;
  }
  dt {
    color: var(--muted);
  }
  dd {
    margin: 0;
    overflow-wrap: anywhere;
  }
  p,
  pre {
    margin-top: 8px;
  }
  pre {
    white-space: pre-wrap;
  }
</style>
