import { ToolError } from "afterstate";

export interface City {
  /** The code of the city's airport. Flights and hotels refer to the city by this code. */
  readonly code: string;
  readonly en: string;
  readonly it: string;
  readonly aliases: readonly string[];
}

const city = (code: string, en: string, it: string, ...aliases: string[]): City => ({ code, en, it, aliases });

export const ROME = city("FCO", "Rome", "Roma", "ROM", "Fiumicino");
export const MILAN = city("MXP", "Milan", "Milano", "MIL", "LIN", "Malpensa");
const PALERMO = city("PMO", "Palermo", "Palermo");
const CATANIA = city("CTA", "Catania", "Catania");
export const PARIS = city("CDG", "Paris", "Parigi", "PAR");
export const BERLIN = city("BER", "Berlin", "Berlino");
export const MADRID = city("MAD", "Madrid", "Madrid");
export const AMSTERDAM = city("AMS", "Amsterdam", "Amsterdam");
export const VIENNA = city("VIE", "Vienna", "Vienna", "Wien");
export const TOKYO = city("HND", "Tokyo", "Tokyo", "TYO", "NRT", "Tokio");

export const HUBS = [ROME, MILAN];
export const SPOKES = [PALERMO, CATANIA, PARIS, BERLIN, MADRID, AMSTERDAM, VIENNA];
/** These cities are all in the same time zone. */
const EUROPE = [...HUBS, ...SPOKES];
export const CITIES = [...EUROPE, TOKYO];

/** The country of each city that staff travel to, by airport code. */
export const COUNTRIES: Readonly<Record<string, string>> = {
  PMO: "Italy",
  CTA: "Italy",
  CDG: "France",
  BER: "Germany",
  MAD: "Spain",
  AMS: "Netherlands",
  VIE: "Austria",
};

const BY_NAME = new Map(
  CITIES.flatMap((each) => [each.code, each.en, each.it, ...each.aliases].map((name) => [name.toLowerCase(), each])),
);

/** Finds a city from what the agent wrote. `Roma`, `rome`, `FCO` and `Rome (FCO), Italy` all give Rome. */
export function cityNamed(text: string): City {
  const name = text.toLowerCase();
  const exact = BY_NAME.get(name);
  if (exact) return exact;
  const [only, other] = new Set(name.split(/\P{L}+/u).flatMap((word) => BY_NAME.get(word) ?? []));
  if (only && !other) return only;
  const served = CITIES.map(({ en, code }) => `${en} (${code})`).join(", ");
  throw new ToolError(`${JSON.stringify(text)} doesn't name one city that the desk serves. Use one of ${served}.`);
}
