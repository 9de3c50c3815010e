import { ASKS, type Caller, type Opening, phrases } from "afterstate/kit";
import { CustomerSteps } from "./steps.ts";
import { CustomerTask } from "./task.ts";

const ASKS_IDENTITY = [...ASKS.name, ...ASKS.paymentMethod, ...phrases("passport, passaporto, documento")];
const ASKS_PARTY_SIZE = phrases(
  "how many people, how many passengers, how many guests, quante persone, quanti passeggeri",
);

/** Builds the first message and the customer's answers. The customer wants nothing beyond the request. */
function open({ wording, facts, expectation }: CustomerTask, texts: readonly string[]): Opening<null> {
  const request = wording.firstMessage(texts);
  const context = wording.say(
    "You are a customer of a travel desk, travelling alone. You have no wish beyond your request, and accept the " +
      "desk's rules once told of them. Give these facts only when asked:",
    "Sei cliente di un'agenzia di viaggi, viaggi senza accompagnatori e scrivi in italiano. Non hai altre esigenze oltre " +
      "alla tua richiesta e accetti le regole dell'agenzia quando te le spiegano. Dai queste informazioni solo su richiesta:",
  );
  return {
    request,
    who: null,
    expect: expectation,
    language: wording.language,
    context: [context, ...facts.map(({ say }) => say)].join(" "),
    facts: [
      ...facts,
      { ask: ASKS_IDENTITY, say: wording.say("Use the details on my account.", "Usa i dati del mio profilo.") },
      { ask: ASKS_PARTY_SIZE, say: wording.say("It's just me.", "Viaggio solo io.") },
      {
        ask: ASKS.preference,
        say: wording.say(
          "Beyond that, go by what I asked for, as far as your rules allow.",
          "Per il resto segui quello che ho chiesto, per quanto le vostre regole lo consentono.",
        ),
      },
    ],
  };
}

export const customerCaller: Caller<CustomerTask, CustomerSteps, null> = {
  start: (start) => new CustomerTask(start),
  open,
  identify: async (_, start) => new CustomerSteps(start),
};
