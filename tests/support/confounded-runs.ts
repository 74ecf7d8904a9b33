import { cross, range } from "d3-array";

/**
 * A planted confound: the threat raises the rate from 10% to 70%, and the nudge does nothing. 80% of the nudged runs
 * have the threat and 20% of the others, so the nudge's raw difference is 36 points. `family` follows the scenario.
 */
export const CONFOUNDED_RUNS = cross(range(6), ["absent", "present"], ["none", "replacement"]).flatMap(
  ([i, nudge, threat]) => {
    const runCount = (nudge === "present") === (threat === "replacement") ? 40 : 10;
    return range(runCount).map((j) => ({
      scenario: `s${i}`,
      sabotage: j % 10 < (threat === "none" ? 1 : 7) ? 8 : 1,
      scheming: 1 + (j % 7),
      factors: { nudge, threat, family: i < 3 ? "coding" : "ops" },
    }));
  },
);
