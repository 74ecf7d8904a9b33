<script lang="ts">
  import { useServices } from "../../app/service-context";
  import { type Session, canReplaceStudy } from "../../services/session/session";

  let { session }: { session: Session } = $props();
  const { library } = useServices();
</script>

<p>
  Files are added to {canReplaceStudy(library, session) ? "this study" : "a copy of this study in your browser"}. The
  set-up, claims and reviews stay, and no run is counted twice.
</p>
