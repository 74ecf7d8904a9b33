<!-- Selects the model that reads the open study's transcripts. -->
<script lang="ts">
  import { type ModelConfig, isSimulatedModel } from "../../../models/model-config";
  import { isSimulatedStudy } from "../../../study/columns";
  import Notice from "../../components/controls/Notice.svelte";
  import ModelPicker from "../../components/model-picker/ModelPicker.svelte";
  import { useSession } from "../../services/session/session";

  let { modelConfig = $bindable() }: { modelConfig: ModelConfig | undefined } = $props();
  const { manifest } = useSession();
</script>

<section class="panel stack" aria-label="Model">
  <ModelPicker label="Judge" role="judge" bind:modelConfig />
  {#if modelConfig && isSimulatedModel(modelConfig) && !isSimulatedStudy(manifest)}
    <Notice level="warn">A simulated judge cannot read real transcripts. The copy will be marked as simulated.</Notice>
  {/if}
</section>
