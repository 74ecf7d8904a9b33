import { encodeIdPrefixSet } from "../../../query/id-prefix-set";
import type { Router } from "../../app/router.svelte";

/** More rows would make the URL too long for browsers. */
const MAX_LINKED_ROWS = 20_000;

/** The URL of the list of exactly `rows`. `ids` is the study's entire id column. */
export function buildRowsLink(router: Router, rows: number[], ids: string[] | undefined): string | undefined {
  return ids && rows.length > 0 && rows.length <= MAX_LINKED_ROWS
    ? router.href({ q: undefined, pick: encodeIdPrefixSet(rows, ids) }, "trajectories")
    : undefined;
}
