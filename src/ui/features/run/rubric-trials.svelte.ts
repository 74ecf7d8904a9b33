import type { Verdicts } from "../../../analysis/review/rubric-agreement";
import { type RubricTrialPlan, readTrialJudgments } from "../../../audit/rubric-trial";
import { readPlan } from "../../../runner/plan-store";
import type { Judgment } from "../../../study/transcript";
import { useServices } from "../../app/service-context";
import { useAsyncResource } from "../../services/session/async-resource.svelte";
import { useSession } from "../../services/session/session";
import type { BatchController } from "../batch/batch-controller.svelte";
import { BatchRegistry } from "../batch/batch-registry.svelte";
import { useUsedIdsDraft } from "./rubric-draft";

export interface RubricTrial {
  batch: BatchController;
  plan: RubricTrialPlan;
  judgments: Map<string, Judgment>;
}

/** One review's decided labels, by trajectory id. */
export interface LabelSet {
  title: string;
  labels: ReadonlyMap<string, boolean>;
}

export function getVerdicts({ judgments }: RubricTrial, threshold: number): Verdicts {
  const scoredJudgments = [...judgments].filter(([, { value }]) => typeof value === "number");
  // eslint-disable-next-line svelte/prefer-svelte-reactivity -- It is never mutated.
  return new Map(scoredJudgments.map(([id, { value }]) => [id, (value as number) >= threshold]));
}

export interface RubricTrials {
  /** Oldest first. Undefined until the batches and `usedIds` have been read. */
  readonly list: RubricTrial[] | undefined;
  readonly error: unknown;
  readonly usedIds: ReadonlySet<string>;
  markUsed(ids: string[]): void;
}

/** The open study's trials in this browser. Call during component initialisation. */
export function useRubricTrials(): RubricTrials {
  const { studySummary } = useSession();
  const batchRegistry = useServices().getStore(BatchRegistry);
  const usedIdsDraft = useUsedIdsDraft();
  const trialsResource = useAsyncResource(() => {
    const batches = batchRegistry.list?.filter(
      (batch) =>
        batch.stored.kind === "rubric-trial" &&
        batch.stored.source?.id === studySummary.id &&
        batch !== batchRegistry.launching,
    );
    const readTrial = async (batch: BatchController): Promise<RubricTrial> => {
      const plan = (await readPlan<RubricTrialPlan>(batch.journal))!;
      return { batch, plan, judgments: await readTrialJudgments(batch.journal, plan) };
    };
    return batches && Promise.all(batches.toReversed().map(readTrial));
  });
  const list = $derived(usedIdsDraft.isLoaded ? trialsResource.value : undefined);
  const usedIds = $derived(
    // eslint-disable-next-line svelte/prefer-svelte-reactivity -- It is replaced, never mutated.
    new Set([...(usedIdsDraft.value ?? []), ...(list ?? []).flatMap(({ plan }) => plan.shownIds)]),
  );

  $effect(() => {
    if (list && usedIds.size > (usedIdsDraft.value?.length ?? 0)) usedIdsDraft.value = [...usedIds];
  });

  return {
    get list() {
      return list;
    },
    get error() {
      return trialsResource.error ?? usedIdsDraft.error;
    },
    get usedIds() {
      return usedIds;
    },
    markUsed: (ids) => void (usedIdsDraft.value = [...usedIds, ...ids.filter((id) => !usedIds.has(id))]),
  };
}
