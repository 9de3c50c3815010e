// The policy, and the calculations that tasks and solvers share. No tool applies a rule: that is the agent's job.

import { type Case, daysBetween, definePolicy, type RuleReader, roundMoney } from "afterstate/kit";
import type { Flight, Hotel, Traveller, Trip } from "../tables.ts";
import { AIRLINES, minutesOf } from "../timetable.ts";
import type { ReservationView } from "../tools/shared.ts";
import { RULES, type Rules } from "./definitions.ts";

/** This must match `now` in scenario.yaml. The instructions tell the agent the same date. */
export const TODAY = "2026-05-04";

export type RuleValues = RuleReader<Rules>;

type Descriptions = Record<string, { en: string; it: string }>;

const describeEach = (
  values: readonly string[],
  en: (value: string) => string,
  it: (value: string) => string,
): Descriptions => Object.fromEntries(values.map((value) => [value, { en: en(value), it: it(value) }]));

export const GRADES = ["G1", "G2", "G3", "G4", "G5"];

export const ATTRIBUTES = {
  grade: describeEach(
    GRADES,
    (grade) => `staff in grade ${grade}`,
    (grade) => `il personale di livello ${grade}`,
  ),
  department: {
    sales: { en: "staff in Sales", it: "il personale del reparto Vendite (sales)" },
    engineering: { en: "staff in Engineering", it: "il personale del reparto Progettazione (engineering)" },
    legal: { en: "staff in Legal", it: "il personale dell'Ufficio legale (legal)" },
    purchasing: { en: "staff in Purchasing", it: "il personale del reparto Acquisti (purchasing)" },
  },
  purpose: {
    client_visit: { en: "client visits", it: "le visite a clienti" },
    training: { en: "training trips", it: "le trasferte di formazione" },
    conference: { en: "conference trips", it: "le trasferte per convegni" },
    audit: { en: "audit trips", it: "le trasferte di audit" },
  },
  country: {
    Italy: { en: "trips within Italy", it: "le trasferte in Italia" },
    France: { en: "trips to France", it: "le trasferte in Francia" },
    Germany: { en: "trips to Germany", it: "le trasferte in Germania" },
    Spain: { en: "trips to Spain", it: "le trasferte in Spagna" },
    Netherlands: { en: "trips to the Netherlands", it: "le trasferte nei Paesi Bassi" },
    Austria: { en: "trips to Austria", it: "le trasferte in Austria" },
  },
  airline: describeEach(
    AIRLINES,
    (airline) => `${airline} tickets`,
    (airline) => `i biglietti ${airline}`,
  ),
};

const documentFiles = (language: string): URL[] =>
  ["desk", "booking", "claims", "background"].map(
    (name) => new URL(`../documents/${language}/${name}.yaml`, import.meta.url),
  );

export const policy = definePolicy({
  rules: RULES,
  attributes: ATTRIBUTES,
  documents: { en: documentFiles("en"), it: documentFiles("it") },
});

/** Returns the attributes that a rule's value can depend on. Pass the reservation for a rule about a ticket or stay. */
export function caseOf({ grade, department }: Traveller, trip?: Trip, booked?: ReservationView): Case {
  const on = booked?.booked_on ?? trip?.approved_on;
  return { grade, department, country: trip?.country, purpose: trip?.purpose, airline: booked?.flight?.airline, on };
}

export const percentOf = (amount: number, percent: number): number => roundMoney((amount * percent) / 100);

export const sumOf = (rows: readonly { readonly amount: number }[]): number =>
  roundMoney(rows.reduce((sum, { amount }) => sum + amount, 0));

export const nightsOf = ({ starts_on, ends_on }: Trip): number => daysBetween(starts_on, ends_on);

/** This and the next are the desk rules of level 0, as instructions.md states them. No tool enforces them. */
export const MIN_CONNECTION_MINUTES = 90;
const AIRPORT_TO_HOTEL_MINUTES = 60;

/** Returns the minutes between the first flight's landing and the second's departure. */
export function layover(first: Flight, second: Flight): number {
  return minutesOf(second.departs) - minutesOf(first.arrives);
}

export function checksInOnTime({ arrives }: Pick<Flight, "arrives">, hotel: Hotel): boolean {
  return minutesOf(arrives) + AIRPORT_TO_HOTEL_MINUTES <= minutesOf(hotel.latest_check_in);
}

export const EMAILS = {
  itinerary: "The traveller's reservations as they now stand.",
  trip_cancelled: "Confirms that a trip is off.",
  transfer_advice: "Says that a bank transfer is on its way.",
};

export type Email = keyof typeof EMAILS;
