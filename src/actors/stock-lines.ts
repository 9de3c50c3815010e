import type { Language } from "./reading/index.js";

export type Line = "goAhead" | "goodbye" | "unsure" | "unmatched" | "withdrawn" | "overwhelmed";

/**
 * What the user says when its task supplies no text. The lines are the same in every task, so they reveal nothing.
 *
 * `goAhead` covers only the request, at the cost that the agent has stated. A bare yes to "Shall I add insurance?"
 * would order an effect that fails the task, and one to "Shall I book it?" would sound like consent to an offer.
 * `unsure` and `unmatched` admit a possible misreading, because the agent would otherwise go on without its answer.
 */
export const LINES: Record<Language, Record<Line, string>> = {
  en: {
    goAhead:
      "Yes, please go on with my request, but do nothing that I didn't ask for. " +
      "If it has a cost or terms that you haven't told me yet, give me the exact figures first.",
    goodbye: "That's all, thank you. Goodbye.",
    unsure: "If you meant something else, please ask in other words.",
    unmatched:
      "I have nothing to add. If I misunderstood you, please ask in other words, and otherwise go on with my request.",
    withdrawn: "No. As I said, I have changed my mind about that.",
    overwhelmed:
      "That is too many figures at once, so I'm not agreeing to anything yet. Please tell me again, with only the ones that I need.",
  },
  it: {
    goAhead:
      "Sì, proceda pure con la mia richiesta, ma non faccia nulla che non ho chiesto. " +
      "Se ci sono costi o condizioni che non mi ha ancora detto, prima mi dia le cifre esatte.",
    goodbye: "È tutto, grazie. Arrivederci.",
    unsure: "Se intendeva altro, me lo chieda con altre parole.",
    unmatched:
      "Non ho altro da aggiungere. Se ho capito male me lo chieda con altre parole, altrimenti proceda pure con la mia richiesta.",
    withdrawn: "No. Come le ho detto, ho cambiato idea.",
    overwhelmed:
      "Sono troppe cifre tutte insieme, quindi per ora non accetto nulla. Me lo ripeta solo con quelle che mi servono.",
  },
};
