import type { ResultQualification } from "../../../study/qualification-schema";
import type { QualifiedQueryResource } from "../../services/database/qualified-query.svelte";
import type { AsyncResource } from "../../services/session/async-resource.svelte";

/** ChartFigure's `query`, for a result that a task computes. Without `task`, the result is complete. */
export function createFigureQuery(
  value: unknown[] | undefined,
  qualifications: ResultQualification[],
  sql?: string,
  task?: AsyncResource<unknown>,
): QualifiedQueryResource<unknown[]> {
  return {
    value,
    qualifications,
    sql,
    loading: task?.loading ?? false,
    error: task?.error,
    retry: () => task?.retry(),
  };
}
