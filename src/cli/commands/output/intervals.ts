// The serialisers in this directory define `--json` output. Scripts depend on their keys, so each is written out.
import type { GroupKey } from "../../../query/groups";
import type { TestResult } from "../../../stats/difference";

export function serializeTest(test: TestResult | null, includeP = true): object | null {
  return test && { lo: test.lo, hi: test.hi, p: includeP ? test.p : null, df: test.df };
}

export function serializeGroup(keys: GroupKey[]): object {
  return Object.fromEntries(keys.map(({ name, value }) => [name, value]));
}
