// The cap and concurrency fields of a batch: which ones a form shows, and how their text is parsed.
import { type SpendingLimit, SPENDING_UNITS } from "../../batch/budget";
import { DEFAULT_SPENDING_LIMIT, getRequiredLimitUnits } from "../../batch/default-spending-limit";
import { DEFAULT_CONCURRENCY, MAX_CONCURRENCY } from "../../batch/limits";
import { type ModelConfig, isHostedModel, isSimulatedModel } from "../../models/model-config";

export interface BatchLimits {
  cap: SpendingLimit;
  concurrency: number;
}

export interface SpendingLimitField {
  unit: keyof SpendingLimit;
  isRequired: boolean;
}

/** As typed. A number input would report malformed text as empty, which here means no cap. */
export type LimitInputs = Partial<Record<keyof SpendingLimit | "concurrency", string>>;

/** Only the limits that the user changed. A null amount removes an optional cap. */
export interface LimitChanges {
  cap: Partial<Record<keyof SpendingLimit, number | null>>;
  concurrency?: number;
}

export const DEFAULT_BATCH_LIMITS: BatchLimits = { cap: {}, concurrency: DEFAULT_CONCURRENCY };

/** A user's own server may forward to a paid provider, so it gets an optional cap. A stored cap always has a field. */
export async function listSpendingLimitFields(
  models: ModelConfig[],
  storedLimit: SpendingLimit,
): Promise<SpendingLimitField[]> {
  const requiredUnits = await getRequiredLimitUnits(models);
  const hasSelfHostedModel = models.some((model) => !isHostedModel(model) && !isSimulatedModel(model));
  return SPENDING_UNITS.map((unit) => ({ unit, isRequired: requiredUnits.includes(unit) })).filter(
    ({ unit, isRequired }) =>
      isRequired || (unit === "tokens" && hasSelfHostedModel) || storedLimit[unit] !== undefined,
  );
}

/** The amount that applies until the user types one. The default never grows with the plan. */
export function getInitialSpendingLimit(
  { unit, isRequired }: SpendingLimitField,
  stored: BatchLimits,
): number | undefined {
  return stored.cap[unit] ?? (isRequired ? DEFAULT_SPENDING_LIMIT[unit] : undefined);
}

function parseAmount(unit: keyof SpendingLimit, text: string): number {
  if (unit === "dollars") return /^\$?\s*(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text.replace("$", "")) : NaN;
  return /^(\d+|\d{1,3}([, _]\d{3})+)$/.test(text) ? Number(text.replace(/\D/g, "")) : NaN;
}

const AMOUNT_ERRORS = {
  dollars: "Set a cap in US dollars above zero, such as 2.50.",
  tokens: "Set a cap in tokens that is a whole number above zero, such as 500,000.",
};

/** Returns `error`, a sentence, if a field is invalid. */
export function parseLimitInputs(
  inputs: LimitInputs,
  fields: SpendingLimitField[],
): { changes: LimitChanges; error?: string } {
  const changes: LimitChanges = { cap: {} };
  for (const { unit, isRequired } of fields) {
    const text = inputs[unit]?.trim();
    if (text === undefined) continue;
    const amount = text === "" && !isRequired ? null : parseAmount(unit, text);
    if (amount !== null && !(amount > 0 && Number.isFinite(amount))) return { changes, error: AMOUNT_ERRORS[unit] };
    changes.cap[unit] = amount;
  }
  if (inputs.concurrency === undefined) return { changes };
  const concurrency = Number(inputs.concurrency);
  return Number.isInteger(concurrency) && concurrency >= 1 && concurrency <= MAX_CONCURRENCY
    ? { changes: { ...changes, concurrency } }
    : { changes, error: `Concurrency must be a whole number from 1 to ${MAX_CONCURRENCY}.` };
}

/** The limits of a new batch. */
export function resolveBatchLimits(
  fields: SpendingLimitField[],
  { cap, concurrency = DEFAULT_BATCH_LIMITS.concurrency }: LimitChanges,
): BatchLimits {
  const amounts = fields.map((field) => [
    field.unit,
    cap[field.unit] ?? getInitialSpendingLimit(field, DEFAULT_BATCH_LIMITS),
  ]);
  return { cap: Object.fromEntries(amounts.filter(([, amount]) => amount !== undefined)), concurrency };
}
