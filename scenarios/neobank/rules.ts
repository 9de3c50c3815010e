/** The figures of policy.md. Generators and solvers share these, and each applies them in its own way. */
import { addDays, daysBetween } from "afterstate/kit";

/** The date of `now` in scenario.yaml, a Friday. */
export const TODAY = "2026-10-16";

export const daysAgo = (days: number): string => addDays(TODAY, -days);
export const ageOf = (date: string): number => daysBetween(date, TODAY);

export const PLANS = {
  standard: { spending_limit: 1500, atm_limit: 300, transfers: 2000, feeAllowance: 15, provisional: 250 },
  plus: { spending_limit: 3000, atm_limit: 600, transfers: 3500, feeAllowance: 30, provisional: 500 },
  premier: { spending_limit: 6000, atm_limit: 1000, transfers: 5000, feeAllowance: 60, provisional: 1000 },
} as const;

export const BASIC_ID = { spending_limit: 1000, atm_limit: 250 } as const;
export const REPLACEMENT = { card: 8, express: 15, freeAfterDays: 365 } as const;
export const DISPUTE = { days: 60, answerDays: 10, quietDays: 3 } as const;
export const PROVISIONAL = { promptDays: 30, deduction: 50, barredDays: 365 } as const;
export const RECALL = { days: 3, amount: 500 } as const;
export const FEE_REFUND_DAYS = 45;
export const RECEIPT_FROM = 1000;
