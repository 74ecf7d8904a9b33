<script lang="ts">
  import { type Comparison, formatStratumLabel } from "../../../analysis/comparison/comparison";
  import { assessComparisonRobustness } from "../../../analysis/robustness/robustness";
  import { useDatabaseTask } from "../../components/analysis/database-task.svelte";
  import RobustnessFigure from "../../components/analysis/RobustnessFigure.svelte";
  import { formatComparisonCaption } from "./comparison-figure";
  import { type SelectedSide, attachDatabases, getSideDependencies } from "./sides";

  let { sides, comparison }: { sides: SelectedSide[]; comparison: Comparison } = $props();
  const task = useDatabaseTask(
    () => [getSideDependencies(sides), formatStratumLabel(comparison)],
    (_, signal) => {
      // The comparison's own databases stop answering once its task is rerun.
      const [a, b] = attachDatabases(sides, signal).map(({ database }, i) => ({ ...comparison.sides[i], database }));
      return assessComparisonRobustness({ ...comparison, sides: [a, b] });
    },
  );
</script>

<RobustnessFigure
  {task}
  caption={formatComparisonCaption(sides, comparison)}
  params={{ scenario: undefined, ta: undefined, tb: undefined }}
/>
