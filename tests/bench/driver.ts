// Accuracy of the driver search. Seeded, so the figures are the same on any machine.
// npm run bench -- driver [trials]
import { GROUND_TRUTH_MODELS, runSearchTrials } from "../support/ground-truth-models";

const trialCount = Number(process.argv[2] ?? 1000);
const singleDriverModel = "one driver, 2% to 40%";
const cases = [
  ...Object.keys(GROUND_TRUTH_MODELS).map((name) => [name, 30, 300]),
  [singleDriverModel, 30, 150],
  [singleDriverModel, 30, 100],
  [singleDriverModel, 100, 300],
];
const formatPercent = (proportion) => `${(100 * proportion).toFixed(1)}%`;

console.log("| Truth | Sentences | Budget | All named | A wrong one named |\n|---|---|---|---|---|");
for (const [name, sentences, budget] of cases) {
  const { found, wrong } = await runSearchTrials(GROUND_TRUTH_MODELS[name], trialCount, { sentences, budget });
  console.log(
    `| ${name} | ${sentences} | ${budget} | ${GROUND_TRUTH_MODELS[name].causalCount ? formatPercent(found) : "—"} | ${formatPercent(wrong)} |`,
  );
}
