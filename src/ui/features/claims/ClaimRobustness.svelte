<script lang="ts">
  import { type CheckedClaim, describeScope } from "../../../analysis/claims/claims";
  import {
    formatStratumLabel,
    listComparisonWarnings,
    listPooledFactors,
  } from "../../../analysis/comparison/comparison";
  import { assessClaimRobustness } from "../../../analysis/robustness/robustness";
  import { formatMeasureLabel } from "../../../query/format-estimates";
  import { useDatabaseTask } from "../../components/analysis/database-task.svelte";
  import RobustnessFigure from "../../components/analysis/RobustnessFigure.svelte";
  import { useSession } from "../../services/session/session";

  let { checkedClaim }: { checkedClaim: CheckedClaim } = $props();
  const { manifest } = useSession();
  const { claim, allStatuses, comparison, pooledFactors, recomputed } = $derived(checkedClaim);
  const scope = $derived((comparison && formatStratumLabel(comparison)) || describeScope(checkedClaim));
  const task = useDatabaseTask(
    () => [claim, allStatuses],
    (database) => assessClaimRobustness(database, manifest, checkedClaim),
  );
  const caption = $derived(
    [
      `Claim: “${claim.text}”.`,
      `${formatMeasureLabel(recomputed!.cells[0].measure)}.`,
      `${comparison ? "A" : "Slice"}: ${claim.where || "all runs"}.`,
      comparison && `B: ${claim.versus || "all runs"}.`,
      scope && `Scope: ${scope}.`,
      ...(comparison ? listComparisonWarnings(comparison) : []),
    ]
      .filter(Boolean)
      .join(" "),
  );
</script>

<RobustnessFigure
  {task}
  {caption}
  params={{ pick: undefined, pool: (comparison ? listPooledFactors(comparison) : pooledFactors).join() }}
/>
