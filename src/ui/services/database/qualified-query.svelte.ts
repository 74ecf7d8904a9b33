import { type SliceQuery, buildUnsearchedQuery, listDefinitions } from "../../../query/qualifications";
import type { ResultQualification } from "../../../study/qualification-schema";
import { getStudyQualifications } from "../../../study/qualifications";
import { type QueryResource, useQuery } from "./query-resource.svelte";
import { useSession } from "../session/session";

/** A chart's query result. `value` is undefined until its qualifications are known too. */
export interface QualifiedQueryResource<Value> extends QueryResource<Value> {
  readonly qualifications: ResultQualification[];
}

/** Call during component initialisation. */
export function useQualifiedQuery<Value>(getQuery: () => SliceQuery<Value> | undefined): QualifiedQueryResource<Value> {
  const { manifest } = useSession();
  const studyQualifications = getStudyQualifications(manifest);
  const mainQuery = useQuery(getQuery);
  const unsearchedQuery = useQuery(() => {
    const slice = getQuery()?.slice;
    return slice && buildUnsearchedQuery(slice);
  });
  return {
    trackVisibility: mainQuery.trackVisibility,
    get value() {
      return unsearchedQuery.loading ? undefined : mainQuery.value;
    },
    get qualifications() {
      return [
        ...studyQualifications,
        ...(unsearchedQuery.value ?? []),
        ...listDefinitions(manifest, mainQuery.sql ?? ""),
      ];
    },
    get loading() {
      return mainQuery.loading || unsearchedQuery.loading;
    },
    get error() {
      return mainQuery.error ?? unsearchedQuery.error;
    },
    get sql() {
      return mainQuery.sql;
    },
    retry() {
      mainQuery.retry();
      unsearchedQuery.retry();
    },
  };
}
