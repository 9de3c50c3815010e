import type { Language } from "afterstate/kit";
import { AIRLINES } from "../timetable.ts";

export function euros(amount: number, language: Language): string {
  const digits = Number.isInteger(amount) ? String(amount) : amount.toFixed(2);
  return language === "en" ? `€${digits}` : `${digits.replace(".", ",")} €`;
}

type Names = Record<string, { en: string; it: string }>;

const named = (values: readonly string[], en: (value: string) => string, it: (value: string) => string): Names =>
  Object.fromEntries(values.map((value) => [value, { en: en(value), it: it(value) }]));

export const GRADES = ["G1", "G2", "G3", "G4", "G5"];

export const ATTRIBUTES = {
  grade: named(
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
  airline: named(
    AIRLINES,
    (airline) => `${airline} tickets`,
    (airline) => `i biglietti ${airline}`,
  ),
};

export const QUEUES = {
  line_manager: "The traveller's own manager.",
  department_head: "The head of the traveller's department.",
  controlling: "Management control.",
  travel_manager: "The group's travel manager.",
  personnel: "The personnel office.",
};

export const EMAILS = {
  itinerary: "The traveller's reservations as they now stand.",
  trip_cancelled: "Confirms that a trip is off.",
  transfer_advice: "Says that a bank transfer is on its way.",
};

export type Email = keyof typeof EMAILS;
