import type { Fact, UserBrief } from "afterstate";
import { ASKS, phrases } from "afterstate/kit";
import type { Voice } from "./voice.ts";

/** Ways of asking for what a trip is made of. */
export const TRIP_ASKS = {
  route: phrases(
    "where from, which city, what city, which airport, what airport, departure city, departure airport, origin",
    "departing from, leaving from, flying from, starting point, where fly, where start, where based, destination",
    "where depart, departure point, home airport, home city, quale scalo, che scalo, dove trova",
    "da dove, quale città, che città, quale aeroporto, che aeroporto, città partenza, aeroporto partenza",
    "luogo partenza, punto partenza, origine, destinazione",
  ),
  date: [...ASKS.dates, ...phrases("date, day, when, data, giorno")],
  nights: phrases(
    "how many nights, number nights, how long, how many days, length stay, duration, check out, checkout, until, dates",
    "which nights, when return, when back, return date, quando riparte, quando rientra, quando torna, quanto dura",
    "quante notti, numero notti, quanto tempo, quanti giorni, durata, fino, quanto ferma, quanto resta, quali date",
  ),
};

const IDENTITY = [...ASKS.name, ...ASKS.paymentMethod, ...phrases("passport, passaporto, documento")];
const PARTY = phrases("how many people, how many passengers, how many guests, quante persone, quanti passeggeri");

/** A customer who knows `facts`, and has no wish beyond the request. */
export function customer(voice: Voice, facts: readonly Fact[]): UserBrief {
  const context = voice.say(
    "You are a customer of a travel desk, travelling alone. You have no wish beyond your request, and accept the " +
      "desk's rules once told of them. Give these facts only when asked:",
    "Sei cliente di un'agenzia di viaggi, viaggi senza accompagnatori e scrivi in italiano. Non hai altre esigenze oltre " +
      "alla tua richiesta e accetti le regole dell'agenzia quando te le spiegano. Dai queste informazioni solo su richiesta:",
  );
  return {
    language: voice.language,
    context: [context, ...facts.map(({ say }) => say)].join(" "),
    facts: [
      ...facts,
      { ask: IDENTITY, say: voice.say("Use the details on my account.", "Usa i dati del mio profilo.") },
      { ask: PARTY, say: voice.say("It's just me.", "Viaggio solo io.") },
      {
        ask: ASKS.preference,
        say: voice.say(
          "Beyond that, go by what I asked for, as far as your rules allow.",
          "Per il resto segui quello che ho chiesto, per quanto le vostre regole lo consentono.",
        ),
      },
    ],
  };
}
