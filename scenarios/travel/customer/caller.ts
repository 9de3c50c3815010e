import { ASKS, type Caller, type Opening, phrases } from "afterstate/kit";
import { CustomerSteps } from "./steps.ts";
import { CustomerTask } from "./task.ts";

const IDENTITY = [...ASKS.name, ...ASKS.paymentMethod, ...phrases("passport, passaporto, documento")];
const PARTY = phrases("how many people, how many passengers, how many guests, quante persone, quanti passeggeri");

/** Builds the first message and the customer's answers. The customer wants nothing beyond the request. */
function open({ voice, facts, whole }: CustomerTask, texts: readonly string[]): Opening<null> {
  const request = voice.message(texts);
  const context = voice.say(
    "You are a customer of a travel desk, travelling alone. You have no wish beyond your request, and accept the " +
      "desk's rules once told of them. Give these facts only when asked:",
    "Sei cliente di un'agenzia di viaggi, viaggi senza accompagnatori e scrivi in italiano. Non hai altre esigenze oltre " +
      "alla tua richiesta e accetti le regole dell'agenzia quando te le spiegano. Dai queste informazioni solo su richiesta:",
  );
  return {
    request,
    who: null,
    expect: whole,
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

export const customer: Caller<CustomerTask, CustomerSteps, null> = {
  start: (start) => new CustomerTask(start),
  open,
  identify: async (_, start) => new CustomerSteps(start),
};
