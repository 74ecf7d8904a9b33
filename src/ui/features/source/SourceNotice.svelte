<script lang="ts">
  import { formatSourceName, getPinnedVersion, parseSourceUrl } from "../../../sources/location";
  import type { SourcePointer } from "../../../sources/pointer";
  import { escapeInvisibleCharacters, formatCount, formatPlural } from "../../../util/format";

  let { pointer }: { pointer: SourcePointer } = $props();
  const source = $derived(parseSourceUrl(pointer.url));
</script>

From <strong>{escapeInvisibleCharacters(formatSourceName(source))}</strong>
at {source.kind === "file" ? "SHA-256" : "commit"}
<code>{getPinnedVersion(source)?.slice(0, 7)}</code>{#if pointer.excludedFileCount > 0}: {formatCount(
    pointer.fileCount,
  )}
  of its {formatPlural(pointer.fileCount + pointer.excludedFileCount, "data file")}{/if}.
