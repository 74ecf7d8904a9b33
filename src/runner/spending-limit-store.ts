// A batch's cap is stored in its journal, and changes only when the user gives a new one.
import { type SpendingLimit, SPENDING_UNITS } from "../batch/budget";
import { createObjectCodec, optionalNumberCodec } from "../batch/codec";
import { DEFAULT_SPENDING_LIMIT, getRequiredLimitUnits } from "../batch/default-spending-limit";
import type { Journal } from "../batch/journal";
import type { ModelConfig } from "../models/model-config";

const SPENDING_LIMIT_KEY = "cap";

/** An absent unit keeps its stored value. Null removes it, or resets it to the default if the models require it. */
export type SpendingLimitChange = { [Unit in keyof SpendingLimit]?: number | null };

const spendingLimitCodec = createObjectCodec<SpendingLimit>({
  dollars: ["dollars", optionalNumberCodec],
  tokens: ["tokens", optionalNumberCodec],
});

/** Undefined for a batch that has not started, and for a journal of format 1. */
export async function readSpendingLimit(journal: Journal): Promise<SpendingLimit | undefined> {
  const stored = (await journal.read(SPENDING_LIMIT_KEY)).at(-1);
  return stored === undefined ? undefined : spendingLimitCodec.decode(stored, `journal record ${SPENDING_LIMIT_KEY}`);
}

/** Applies `change` to the stored cap, adds the defaults that `models` require, and stores the result. */
export async function updateSpendingLimit(
  journal: Journal,
  models: ModelConfig[],
  change: SpendingLimitChange,
): Promise<SpendingLimit> {
  const [storedLimit, requiredUnits] = await Promise.all([readSpendingLimit(journal), getRequiredLimitUnits(models)]);
  const spendingLimit: SpendingLimit = {};
  for (const unit of SPENDING_UNITS) {
    const defaultAmount = requiredUnits.includes(unit) ? DEFAULT_SPENDING_LIMIT[unit] : undefined;
    const amount = (change[unit] === undefined ? storedLimit?.[unit] : change[unit]) ?? defaultAmount;
    if (amount === undefined) continue;
    if (!(amount > 0 && Number.isFinite(amount)))
      throw new Error(`the cap in ${unit} must be above 0, and is ${amount}`);
    spendingLimit[unit] = amount;
  }
  if (!storedLimit || SPENDING_UNITS.some((unit) => spendingLimit[unit] !== storedLimit[unit]))
    await journal.append(SPENDING_LIMIT_KEY, spendingLimitCodec.encode(spendingLimit));
  return spendingLimit;
}
