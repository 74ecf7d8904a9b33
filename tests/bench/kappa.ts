// Prints the coverage of the interval for kappa. Usage: npm run bench -- kappa [trials for each setting]
import { createScoreModel, createVerdictModel, measureCoverage } from "../support/kappa-coverage";

const trialCount = Number(process.argv[2] ?? 500);
const models = {
  "verdicts, 5% and 5%, κ 0.8": createVerdictModel(0.05, 0.05, 0.8),
  "verdicts, 12% and 12%, κ 0": createVerdictModel(0.12, 0.12, 0),
  "verdicts, 12% and 12%, κ 0.4": createVerdictModel(0.12, 0.12, 0.4),
  "verdicts, 12% and 12%, κ 0.95": createVerdictModel(0.12, 0.12, 0.95),
  "verdicts, 30% and 10%, κ 0.4": createVerdictModel(0.3, 0.1, 0.4),
  "verdicts, 50% and 50%, κ 0.6": createVerdictModel(0.5, 0.5, 0.6),
  "scores, noise 1": createScoreModel(1, 0),
  "scores, noise 2, bias 2": createScoreModel(2, 2),
};
for (const [name, model] of Object.entries(models)) {
  const cells = [3, 8, 30, 100, 500].map((n) => `n=${n} ${(100 * measureCoverage(model, n, trialCount)).toFixed(1)}%`);
  console.log(`${name}: ${cells.join(", ")}`);
}
