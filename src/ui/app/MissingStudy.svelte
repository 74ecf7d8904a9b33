<script lang="ts">
  import { escapeInvisibleCharacters } from "../../util/format";
  import FileChooser from "../features/import/FileChooser.svelte";
  import { useServices } from "./service-context";

  const { router } = useServices();

  const { study, h } = $derived(router.params);
</script>

<div class="page">
  <section class="panel stack">
    <h1>This link needs its study</h1>
    <p class="prose">
      {study
        ? `“${escapeInvisibleCharacters(study)}” is not on this site or in this browser.`
        : "The link does not say which study it is about."}
      Ask the sender for the study or its logs, and drop them on this page. The link then opens where it points{h
        ? ", and the study is checked against the sender's"
        : ""}.
    </p>
    <FileChooser />
    <p><a href="#/studies">All studies</a></p>
  </section>
</div>
