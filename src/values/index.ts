/** An amount, an ISO date such as `2026-03-04`, or text such as a reference or an email address. */
export type Value = number | string;
