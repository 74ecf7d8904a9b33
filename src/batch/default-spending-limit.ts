import { type ModelConfig, isHostedModel } from "../models/model-config";
import { getModelPrice } from "../models/prices";
import { type SpendingLimit, SPENDING_UNITS } from "./budget";

/** Low, to bound the cost of a mistake. A batch that reaches it pauses, and can resume with a higher limit. */
export const DEFAULT_SPENDING_LIMIT = { dollars: 10, tokens: 2_000_000 };

/** The units in which a batch on `models` must be capped. A simulated model or an unpriced local server needs none. */
export async function getRequiredLimitUnits(models: ModelConfig[]): Promise<(keyof SpendingLimit)[]> {
  const billedModels = new Map(
    models.filter((model) => isHostedModel(model) || model.price).map((model) => [JSON.stringify(model), model]),
  );
  const prices = await Promise.all([...billedModels.values()].map(getModelPrice));
  return SPENDING_UNITS.filter((unit) => prices.some((price) => !price === (unit === "tokens")));
}
