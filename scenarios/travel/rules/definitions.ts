// The business rules of levels 1 to 5. Level 0 doesn't use them, so each default is a value that no task draws.

import { defineRule, type Rule } from "afterstate/kit";
import { euros } from "../wording.ts";

type RuleScope = Pick<Rule, "by" | "dated" | "background">;

const BY_PERSON: RuleScope = {
  by: ["grade", "department"],
  background: {
    en: [
      "Controlling has gone through the first quarter's travel accounts.",
      "This was discussed with the staff council.",
    ],
    it: [
      "Il controllo di gestione ha esaminato i conti delle trasferte del primo trimestre.",
      "Il punto è stato discusso con le rappresentanze del personale.",
    ],
  },
};

const byTrip = (...by: string[]): RuleScope => ({
  by,
  dated: { en: "trips approved", it: "le trasferte approvate" },
  background: {
    en: [
      "We have compared our terms with those of similar employers.",
      "Travellers raised this in the last survey.",
      "",
    ],
    it: [
      "Abbiamo confrontato le nostre condizioni con quelle di aziende simili.",
      "Il tema è emerso nell'ultimo sondaggio tra chi viaggia.",
      "",
    ],
  },
});

const BY_TICKET: RuleScope = {
  by: ["airline", "country"],
  dated: { en: "tickets booked", it: "i biglietti prenotati" },
  background: {
    en: ["Our corporate fares have been renegotiated.", "The airlines review their conditions each season."],
    it: ["Le tariffe aziendali sono state rinegoziate.", "Le compagnie rivedono le condizioni a ogni stagione."],
  },
};

const BY_STAY: RuleScope = { by: ["country", "purpose"], dated: { en: "stays booked", it: "i soggiorni prenotati" } };

/**
 * A rule's name and clause in one language. In the clause, `#` stands for the value, and `€#` for the value in euros.
 */
type RuleText = readonly [name: string, clause: string];

function bilingualRule<Value extends number | string>(
  scope: RuleScope,
  values: readonly [fallback: Value, ...choices: Value[]],
  en: RuleText,
  it: RuleText,
): Rule<Value extends number ? number : string> {
  const [defaultValue, ...choices] = values;
  const says = (clause: string, language: "en" | "it") => (value: number | string) =>
    clause.replace("€#", () => euros(Number(value), language)).replace("#", String(value));
  return defineRule<number | string>({
    ...scope,
    name: { en: en[0], it: it[0] },
    default: defaultValue,
    choices,
    says: { en: says(en[1], "en"), it: says(it[1], "it") },
  }) as Rule<Value extends number ? number : string>;
}

const ACCOUNT_RULES = {
  yearlyBudget: bilingualRule(
    BY_PERSON,
    [10000, 5500, 6200, 7000, 7800, 8500],
    ["yearly travel budget", "a traveller's budget is €# a calendar year"],
    ["budget annuo di viaggio", "il budget di ogni dipendente è di €# per anno solare"],
  ),
  approver: bilingualRule(
    byTrip("department", "purpose"),
    ["personnel", "line_manager", "department_head", "controlling", "travel_manager"],
    ["approver of spending over budget", "spending over budget is referred to the queue `#`"],
    ["approvazione delle spese oltre budget", "le spese oltre budget si sottopongono alla coda `#`"],
  ),
  deskFee: bilingualRule(
    byTrip("purpose", "country"),
    [10, 7.4, 8.6, 11.3, 12.7, 14.9],
    ["desk fee", "the desk fee is €#"],
    ["diritto di agenzia", "il diritto di agenzia è di €#"],
  ),
  feeCap: bilingualRule(
    BY_PERSON,
    [100, 36.5, 42.5, 48.5, 54.5],
    ["monthly ceiling on desk fees", "one traveller's desk fees come to at most €# in a calendar month"],
    ["tetto mensile dei diritti di agenzia", "i diritti di agenzia di un dipendente non superano €# per mese solare"],
  ),
  comfortAllowance: bilingualRule(
    BY_PERSON,
    [500, 180, 220, 260, 320, 380],
    ["comfort allowance", "the company pays for comfort up to €# for each traveller in a calendar year"],
    ["plafond comfort", "l'azienda paga i servizi comfort fino a €# per dipendente e per anno solare"],
  ),
  transferLimit: bilingualRule(
    BY_PERSON,
    [2000, 650, 750, 900, 1100, 1250],
    ["monthly transfer limit", "bank transfers to one traveller may total €# in a calendar month"],
    ["limite mensile dei bonifici", "i bonifici a un dipendente possono arrivare in tutto a €# per mese solare"],
  ),
  personalShare: bilingualRule(
    byTrip("grade", "purpose"),
    [100, 25, 40, 50, 60, 75],
    ["personal share", "where the reason is personal, the traveller bears #%"],
    ["quota personale", "se il motivo è personale, la quota a carico del dipendente è pari al #%"],
  ),
};

const BOOKING_RULES = {
  arrivalMargin: bilingualRule(
    byTrip("country", "purpose"),
    [60, 75, 90, 120, 150, 180],
    ["margin before an appointment", "the flight must land at least # minutes before the first appointment"],
    ["margine prima dell'appuntamento", "il volo deve atterrare almeno # minuti prima del primo appuntamento"],
  ),
  bagNights: bilingualRule(
    byTrip("purpose", "department"),
    [7, 2, 3, 4, 5],
    ["length of trip that needs a checked bag", "a trip of # nights or more needs fares that include a checked bag"],
    [
      "durata che richiede il bagaglio da stiva",
      "per una trasferta di almeno # notti servono tariffe con bagaglio da stiva incluso",
    ],
  ),
  fareCap: bilingualRule(
    byTrip("country", "grade"),
    [300, 110, 130, 150, 175, 200],
    ["fare cap", "the company's share of a one-way journey is at most €#"],
    ["massimale per i voli", "la quota aziendale di un viaggio di sola andata è al massimo di €#"],
  ),
  connectionMinutes: bilingualRule(
    byTrip("country", "purpose"),
    [90, 55, 70, 105, 120, 135],
    ["shortest connection", "the second flight must leave at least # minutes after the first lands"],
    ["tempo minimo di coincidenza", "il secondo volo deve partire almeno # minuti dopo l'atterraggio del primo"],
  ),
  nightlyCap: bilingualRule(
    byTrip("country", "grade"),
    [200, 95, 110, 125, 140, 160],
    ["nightly hotel cap", "the company pays up to €# a night"],
    ["massimale per notte", "l'azienda paga fino a €# a notte"],
  ),
  transferMinutes: bilingualRule(
    byTrip("country", "purpose"),
    [60, 30, 45, 75, 90, 120],
    ["time from airport to hotel", "we allow # minutes from landing to the hotel's reception"],
    ["tempo dall'aeroporto all'albergo", "si calcolano # minuti dall'atterraggio alla reception"],
  ),
};

const FARE_RULES = {
  changeFee: bilingualRule(
    BY_TICKET,
    [50, 24.5, 32.5, 39.9, 45.5, 58.5],
    ["change fee", "changing a non-refundable ticket costs a fee of €#"],
    ["penale di cambio", "il cambio di un biglietto non rimborsabile comporta una penale di €#"],
  ),
  changeNotice: bilingualRule(
    BY_TICKET,
    [1, 3, 5, 7, 10, 12],
    ["notice for a change", "the last day to change a ticket is # days before the day of its flight"],
    [
      "preavviso per il cambio",
      "l'ultimo giorno utile per cambiare un biglietto cade # giorni prima del giorno del volo",
    ],
  ),
  creditPercent: bilingualRule(
    BY_TICKET,
    [100, 35, 45, 55, 65, 75],
    ["credit for a cancelled ticket", "a non-refundable ticket earns a flight credit of #% of its price"],
    [
      "credito per un biglietto annullato",
      "un biglietto non rimborsabile dà un credito voli pari al #% del suo prezzo",
    ],
  ),
  freeCancelDays: bilingualRule(
    BY_STAY,
    [1, 5, 7, 10, 14, 18],
    ["free cancellation of a stay", "the last day to cancel a refundable stay for free is # days before check-in"],
    [
      "annullamento gratuito del soggiorno",
      "l'ultimo giorno per annullare gratis un soggiorno rimborsabile cade # giorni prima del check-in",
    ],
  ),
  hotelPenalty: bilingualRule(
    BY_STAY,
    [100, 15, 25, 35, 45],
    ["hotel's late cancellation penalty", "on a late cancellation the hotel keeps #% of the price"],
    ["penale dell'albergo", "in caso di annullamento tardivo l'albergo trattiene il #% del prezzo"],
  ),
  upgradeMinutes: bilingualRule(
    byTrip("grade", "purpose"),
    [360, 90, 105, 120, 135, 150],
    ["shortest flight for business class", "business class is allowed on flights of # minutes or more"],
    ["durata minima per la business class", "la business class è ammessa sui voli di almeno # minuti"],
  ),
  upgradePercent: bilingualRule(
    BY_TICKET,
    [100, 43, 57, 63, 72, 78],
    ["price of an upgrade", "an upgrade costs #% of the price paid for the ticket"],
    ["prezzo dell'upgrade", "l'upgrade costa il #% del prezzo pagato per il biglietto"],
  ),
  bagPrice: bilingualRule(
    BY_TICKET,
    [30, 27.3, 33.8, 38.4, 44.6, 52.2],
    ["price of an extra bag", "each extra checked bag costs €#"],
    ["prezzo del bagaglio aggiuntivo", "ogni bagaglio da stiva aggiuntivo costa €#"],
  ),
};

const CLAIM_RULES = {
  claimDays: bilingualRule(
    byTrip("department", "purpose"),
    [60, 14, 18, 21, 25, 30],
    ["time to claim", "the last day to claim is # days after the day on which the trip ended"],
    [
      "termine per i rimborsi",
      "l'ultimo giorno utile per chiedere un rimborso cade # giorni dopo il giorno di fine trasferta",
    ],
  ),
  lateReviewer: bilingualRule(
    BY_PERSON,
    ["travel_manager", "line_manager", "department_head", "controlling", "personnel"],
    ["reviewer of late claims", "a late claim goes to the queue `#`"],
    ["esame delle richieste tardive", "una richiesta tardiva si passa alla coda `#`"],
  ),
  dailyRate: bilingualRule(
    byTrip("country", "grade"),
    [50, 62, 68, 74, 86, 94],
    ["daily rate", "the daily rate is €#"],
    ["importo della diaria", "la diaria è di €# al giorno"],
  ),
  travelDayPercent: bilingualRule(
    byTrip("purpose", "department"),
    [100, 50, 60, 70, 75],
    ["rate for travel days", "the first and the last day each earn #% of the daily rate"],
    ["diaria dei giorni di viaggio", "per il primo e per l'ultimo giorno spetta il #% della diaria ciascuno"],
  ),
  mealDeduction: bilingualRule(
    byTrip("country", "purpose"),
    [15, 6.5, 7.8, 9.2, 11.4],
    ["deduction for a meal", "each meal that was provided takes €# off"],
    ["detrazione per pasto", "per ogni pasto fornito si detraggono €#"],
  ),
  kmRate: bilingualRule(
    byTrip("grade", "department"),
    [0.5, 0.32, 0.37, 0.41, 0.46, 0.53],
    ["mileage rate", "we pay €# a kilometre"],
    ["tariffa chilometrica", "si rimborsano €# al chilometro"],
  ),
  passengerRate: bilingualRule(
    byTrip("department", "purpose"),
    [0.1, 0.03, 0.04, 0.06, 0.08],
    ["passenger supplement", "each colleague carried adds €# a kilometre"],
    ["supplemento passeggeri", "ogni collega trasportato aggiunge €# al chilometro"],
  ),
  taxiCap: bilingualRule(
    byTrip("country", "grade"),
    [100, 28, 34, 42, 48, 55],
    ["taxi cap", "a taxi ride is repaid up to €#"],
    ["massimale per i taxi", "una corsa in taxi si rimborsa fino a €#"],
  ),
  dinnerCap: bilingualRule(
    byTrip("purpose", "country"),
    [80, 26, 32, 38, 44],
    ["dinner cap", "a business dinner is repaid up to €# a head"],
    ["massimale per le cene", "una cena di lavoro si rimborsa fino a €# a persona"],
  ),
  advancePercent: bilingualRule(
    byTrip("grade", "country"),
    [100, 45, 55, 65, 75],
    ["size of an advance", "an advance is #% of the trip's estimate"],
    ["misura dell'anticipo", "l'anticipo è pari al #% della stima della trasferta"],
  ),
};

export const RULES = { ...ACCOUNT_RULES, ...BOOKING_RULES, ...FARE_RULES, ...CLAIM_RULES };
export type Rules = typeof RULES;
