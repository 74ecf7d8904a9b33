<script lang="ts">
  import { useServices } from "../../app/service-context";
  import { RemoteStudyConsent } from "../../services/site/remote-study-consent.svelte";

  let { url }: { url: URL } = $props();
  const consent = useServices().getStore(RemoteStudyConsent);
</script>

<div class="page">
  <section class="panel stack">
    <h1>This link opens a study on another site</h1>
    <p class="url"><strong>{url.host}</strong>{url.pathname}</p>
    <div class="row">
      <button class="primary" onclick={() => consent.confirm(url)}>Open the study</button>
      <a class="button quiet" href="#/studies">All studies</a>
    </div>
    <p class="muted">
      Nothing has been requested yet. That site will see your IP address and which files you read. You are asked once
      for each study.
    </p>
  </section>
</div>

<style>
  .page {
    max-width: 760px;
  }
  section {
    gap: 14px;
  }
  .url {
    overflow-wrap: anywhere;
  }
</style>
