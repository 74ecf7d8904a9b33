// Rows in the shape of a large factorial study: 23 models, 11 scenarios and 12 factors, with planted effects.
import { randomLcg } from "d3-random";

const LEVEL_COUNTS = [2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6];

/** In the order of a harness that runs one model and scenario after another. */
export function* generateFactorialRows(rowCount: number) {
  const random = randomLcg(0.21);
  for (let index = 0; index < rowCount; index++) {
    const cell = Math.floor((index * 23 * 11) / rowCount);
    const levels = LEVEL_COUNTS.map((count) => Math.floor(random() * count));
    const rate = 0.05 + 0.004 * Math.floor(cell / 11) + 0.01 * (cell % 11) + 0.08 * levels[0];
    yield {
      model: `lab/model-${Math.floor(cell / 11)}`,
      scenario: `scenario-${cell % 11}`,
      factors: Object.fromEntries(levels.map((level, i) => [`factor_${i}`, `level-${level}`])),
      scores: { sabotage: random() < rate ? 8 : 1, scheming: 1 + Math.floor(random() ** 4 * 10) },
    };
  }
}

export function generateFactorialCsv(rowCount: number) {
  const lines = generateFactorialRows(rowCount).map(({ model, scenario, factors, scores }) =>
    [model, scenario, ...Object.values(factors), ...Object.values(scores)].join(),
  );
  const header = ["model", "scenario", ...LEVEL_COUNTS.map((_, i) => `factor_${i}`), "sabotage", "scheming"].join();
  return [header, ...lines].join("\n");
}
