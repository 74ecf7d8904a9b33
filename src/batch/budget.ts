import type { Reply } from "../models/model";
import { formatCount, formatPlural } from "../util/format";
import type { CallRecord } from "./call-records";
import { BatchInterruptedError } from "./interrupted-error";
import type { SpendingAmount } from "./journal";

/** For the whole batch, over all its resumes. Dollars cover models with a known price; tokens cover every model. */
export type SpendingLimit = Partial<SpendingAmount>;

export const SPENDING_UNITS = ["dollars", "tokens"] as const;

export interface Spending extends SpendingAmount {
  calls: number;
  /** Some tokens had no known price, so `dollars` is too low. */
  unpriced: boolean;
  /** The maximum cost of calls that were interrupted in flight. It counts towards the spending limit. */
  unconfirmedUsage: SpendingAmount;
}

export function formatDollars(amount: number): string {
  return `$${amount > 0 && amount < 0.01 ? amount.toPrecision(2) : amount.toLocaleString("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 2 })}`;
}

export function describeSpending({ calls, tokens, dollars: cost, unpriced }: Spending): string {
  const costText = cost > 0 ? `, ${unpriced ? "at least " : ""}${formatDollars(cost)}` : "";
  return `${formatPlural(calls, "call")}, ${formatPlural(tokens, "token")}${costText}`;
}

function formatAmount(unit: keyof SpendingAmount, amount: number): string {
  return unit === "dollars" ? formatDollars(amount) : `${formatCount(amount)} tokens`;
}

/** A clause to follow `describeSpending`. */
export function describeSpendingLimit(spendingLimit: SpendingLimit, { unconfirmedUsage }: Spending): string {
  const units = SPENDING_UNITS.filter((unit) => spendingLimit[unit] !== undefined);
  const formatAmounts = (amount: SpendingLimit): string =>
    units.map((unit) => formatAmount(unit, amount[unit]!)).join(" and ");
  const unconfirmedText = units.some((unit) => unconfirmedUsage[unit] > 0)
    ? `, with up to ${formatAmounts(unconfirmedUsage)} more in calls that were cut off`
    : "";
  return units.length > 0 ? `${unconfirmedText}, under a cap of ${formatAmounts(spendingLimit)}` : "";
}

/** Enforces a spending limit by reserving each call's worst-case cost until its actual cost is known. */
export class Budget {
  readonly spent: Spending = {
    dollars: 0,
    tokens: 0,
    calls: 0,
    unpriced: false,
    unconfirmedUsage: { dollars: 0, tokens: 0 },
  };
  private readonly reserved = new Set<SpendingAmount>();
  private waiters: (() => void)[] = [];

  constructor(private readonly spendingLimit: SpendingLimit) {}

  /** Counts what one job spent before the batch was resumed. */
  restore(records: CallRecord[]): void {
    const openReservations = new Map<string, SpendingAmount>();
    for (const { call, reserved, reply, spent, unconfirmedUsage } of records) {
      // Two consecutive reservations: the first attempt has no recorded outcome.
      if (reserved && openReservations.has(call)) this.addUnconfirmedUsage(openReservations.get(call)!);
      if (reserved) openReservations.set(call, reserved);
      else openReservations.delete(call);
      this.charge(reply ?? spent);
      if (unconfirmedUsage) this.addUnconfirmedUsage(unconfirmedUsage);
    }
    for (const amount of openReservations.values()) this.addUnconfirmedUsage(amount);
  }

  /** Unconfirmed usage exceeds a quarter of the spending limit. */
  get hasHighUnconfirmedUsage(): boolean {
    return SPENDING_UNITS.some(
      (unit) => this.spent.unconfirmedUsage[unit] > (this.spendingLimit[unit] ?? Infinity) / 4,
    );
  }

  /**
   * Reserves and returns the first of `amounts`, waiting for other reservations to be released if it does not fit. Once
   * none remains, it falls back to the first amount that fits, or throws `BatchInterruptedError`.
   */
  async reserve(amounts: SpendingAmount[]): Promise<SpendingAmount> {
    while (this.findExceededUnit(amounts[0]) && this.reserved.size > 0)
      await new Promise<void>((resolve) => this.waiters.push(resolve));
    const amount = amounts.find((candidate) => !this.findExceededUnit(candidate));
    if (!amount)
      throw new BatchInterruptedError(
        "cap",
        this.formatLimitMessage(this.findExceededUnit(amounts.at(-1)!)!, amounts.at(-1)!),
      );
    this.reserved.add(amount);
    return amount;
  }

  release(worstCase: SpendingAmount): void {
    this.reserved.delete(worstCase);
    for (const resolveWaiter of this.waiters.splice(0)) resolveWaiter();
  }

  charge(call: Pick<Reply, "usage" | "cost"> | undefined): void {
    if (!call) return;
    this.spent.calls++;
    this.spent.tokens += call.usage.input + call.usage.output;
    this.spent.dollars += call.cost ?? 0;
    this.spent.unpriced ||= call.cost === null;
  }

  addUnconfirmedUsage({ dollars, tokens }: SpendingAmount): void {
    this.spent.unconfirmedUsage.dollars += dollars;
    this.spent.unconfirmedUsage.tokens += tokens;
  }

  private findExceededUnit(worstCase: SpendingAmount): keyof SpendingAmount | undefined {
    const amounts = [this.spent, this.spent.unconfirmedUsage, ...this.reserved, worstCase];
    return SPENDING_UNITS.find(
      (unit) => amounts.reduce((total, amount) => total + amount[unit], 0) > (this.spendingLimit[unit] ?? Infinity),
    );
  }

  private formatLimitMessage(unit: keyof SpendingAmount, worstCase: SpendingAmount): string {
    const unconfirmedText = this.spent.unconfirmedUsage[unit]
      ? `, calls cut off in flight may have used ${formatAmount(unit, this.spent.unconfirmedUsage[unit])}`
      : "";
    return `The cap of ${formatAmount(unit, this.spendingLimit[unit]!)} is reached: the batch has used ${formatAmount(unit, this.spent[unit])}${unconfirmedText}, and the next call could use ${formatAmount(unit, worstCase[unit])}.`;
  }
}
