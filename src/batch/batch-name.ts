import type { BatchProvenance } from "../study/manifest";
import type { BatchPlan } from "./journal";
import { MAX_NAME_LENGTH } from "./limits";

/** The user's name for the batch, or else its title and creation time. It is also the title of the batch's study. */
export function getBatchName({ name, title, created }: Pick<BatchPlan, "name" | "title" | "created">): string {
  return name ?? (created ? `${title} (${created.slice(0, 16).replace("T", " ")} UTC)` : title);
}

/** Returns undefined for a blank name, which selects the default. */
export function parseBatchName(input: string | undefined): string | undefined {
  const name = input?.replace(/\s+/g, " ").trim();
  if (name && name.length > MAX_NAME_LENGTH)
    throw new Error(`the batch name has ${name.length} characters; the maximum is ${MAX_NAME_LENGTH}`);
  return name || undefined;
}

export function createBatchProvenance(plan: BatchPlan, done: number, total: number): BatchProvenance {
  return { name: getBatchName(plan), created: plan.created, done, total };
}
