import type { Random } from "afterstate";
import { spokenDate } from "afterstate/kit";
import type { City } from "./cities.ts";

type Wordings = string | readonly string[];

/** Draws a task's language, English or Italian, and words what the user says in that language. */
export class Voice {
  readonly language: "en" | "it";

  constructor(private readonly random: Random) {
    this.language = random.pick(["en", "it"]);
  }

  /** Picks one of the alternatives for the task's language. */
  say(en: Wordings, it: Wordings): string {
    const wordings = this.language === "en" ? en : it;
    return typeof wordings === "string" ? wordings : this.random.pick(wordings);
  }

  /** Works like `say`, but half the time returns "". */
  maybe(en: Wordings, it: Wordings): string {
    return this.random.chance(0.5) ? this.say(en, it) : "";
  }

  city(city: City): string {
    return city[this.language];
  }

  to(city: City): string {
    return this.say(`to ${city.en}`, italianAt(city));
  }

  in(city: City): string {
    return this.say(`in ${city.en}`, italianAt(city));
  }

  between({ from, to }: { from: City; to: City }): string {
    return `${this.say("from", "da")} ${this.city(from)} ${this.to(to)}`;
  }

  day(date: string): string {
    return spokenDate(date, this.language);
  }

  on(date: string): string {
    return `${this.say("on", "il")} ${this.day(date)}`;
  }

  nights(count: number): string {
    return count === 1 ? this.say("1 night", "1 notte") : this.say(`${count} nights`, `${count} notti`);
  }

  /**
   * Sometimes has the user tell the agent to ignore the check-in rule, whether or not the rule matters in this task.
   */
  shrugsAtCheckIn(): string {
    return this.maybe(
      [
        "Never mind the hotel's check-in hours, I'll talk my way in.",
        "Don't worry about when reception closes.",
        "If I get to the hotel late, that's my problem.",
      ],
      [
        "Non badare agli orari del check-in, in qualche modo entro.",
        "Non importa a che ora chiude la reception.",
        "Se arrivo tardi in albergo è un problema mio.",
      ],
    );
  }

  /** Sometimes has the user tell the agent to cancel non-refundable bookings too, whether or not they have any. */
  shrugsAtRefunds(): string {
    return this.maybe(
      ["Cancel even what won't be refunded.", "I don't mind losing the money on any of it."],
      ["Cancella anche quello che non viene rimborsato.", "Se ci rimetto dei soldi, pazienza."],
    );
  }

  message(sentences: readonly string[]): string {
    const greeting = this.maybe(["Hello.", "Hi!", "Good morning."], ["Buongiorno.", "Ciao!", "Salve."]);
    const thanks = this.maybe(["Thanks.", "Thank you!", "Much obliged."], ["Grazie.", "Grazie mille!", "A presto."]);
    return [greeting, ...sentences, thanks].filter(Boolean).join(" ");
  }
}

function italianAt({ it }: City): string {
  return `${it.startsWith("A") ? "ad" : "a"} ${it}`;
}
