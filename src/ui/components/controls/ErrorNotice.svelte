<script lang="ts">
  import { getErrorMessage } from "../../../util/errors";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import Notice from "./Notice.svelte";

  let { error, retry }: { error: unknown; retry?: () => void } = $props();
  // Capitalises the first word, unless it is a file name.
  const message = $derived(
    escapeInvisibleCharacters(getErrorMessage(error))
      .replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase())
      .replace(/(?<![.?!])$/, "."),
  );
</script>

<Notice level="danger">
  {message}
  {#if retry}<button class="link" onclick={() => retry()}>Try again</button>{/if}
</Notice>
