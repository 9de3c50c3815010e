// The code that the requests which buy or change a ticket share.

import { nightsOf } from "../../rules/index.ts";
import type { Outcome } from "../../rules/outcome.ts";
import type { Flight } from "../../tables.ts";
import type { ReservationView } from "../../tools/shared.ts";

export type Direction = "out" | "back";

export const DIRECTION_NAMES = { out: ["outbound", "di andata"], back: ["return", "di ritorno"] } as const;

export function ticketFor({ records: { trip } }: Outcome, direction: Direction): ReservationView & { flight: Flight } {
  const date = direction === "out" ? trip.starts_on : trip.ends_on;
  return trip.reservations.find(({ flight }) => flight?.date === date) as ReservationView & { flight: Flight };
}

export function withBagIfNeeded(outcome: Outcome, offers: readonly Flight[]): Flight[] {
  const needed = nightsOf(outcome.records.trip) >= outcome.rule("bagNights");
  return offers.filter(({ checked_bag }) => checked_bag || !needed);
}

export function buyTickets(outcome: Outcome, legs: readonly Flight[]): Outcome {
  const fare = legs.reduce((sum, { price }) => sum + price, 0);
  const covered = Math.min(fare, outcome.rule("fareCap"));
  const credit = Math.min(covered, outcome.creditBalance);
  if (!outcome.fitsBudget(covered - credit)) return outcome;
  for (const { id } of legs)
    outcome.creates(
      "book_flight",
      "reservations",
      { flight_id: id },
      { status: "confirmed", cabin: "economy", extra_bags: 0 },
    );
  const what = legs.map(({ from, to, departs }) => `${from}-${to} ${departs}`).join(", ");
  outcome.says(`I've booked ${what}.`, `Ho prenotato ${what}.`);
  outcome.charges("fare", "flight_credit", credit);
  outcome.charges("fare", "company", covered - credit);
  outcome.charges("fare", "traveller", fare - covered);
  outcome.chargesDeskFee();
  return outcome.quotes(`Flying ${what}`, `Il viaggio ${what}`);
}
