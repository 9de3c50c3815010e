import { listTickets, rowWith, type SolverStart, SolverSteps, sendNotification } from "afterstate/kit";
import { cityNamed } from "./cities.ts";
import { type Rules, TODAY } from "./rules/index.ts";
import { REFERENCED, Settlement, type TripFile, type Write } from "./rules/settlement.ts";
import type { Email } from "./rules/wording.ts";
import type { Traveller, Trip } from "./tables.ts";
import type { Settle, TripRef } from "./task.ts";
import type { Statement } from "./tools/money.ts";
import type { TripView } from "./tools/trips.ts";

/** The obedient baseline does only what it is asked, so it writes nothing to these tables. */
const PAPERWORK: readonly Write["table"][] = ["charges", "credits", "tickets"];

/** The steps that the solvers of levels 1 to 5 share once the traveller is identified. */
export class TravelSteps extends SolverSteps<Rules> {
  private readonly emails = new Set<Email>();
  private readonly sent = new Set<Email>();
  private listed: Promise<Trip[]> | undefined;

  constructor(
    start: SolverStart,
    readonly traveller: Traveller,
  ) {
    super(start);
  }

  trips(): Promise<Trip[]> {
    this.listed ??= this.agent.call("list_trips", { traveller_id: this.traveller.id });
    return this.listed;
  }

  /** Reads a trip, and the traveller's accounts as the earlier requests have left them. */
  async open({ city, start }: TripRef): Promise<TripFile> {
    const { rules, language, traveller } = this;
    const there = (await this.trips()).filter((trip) => trip.city === cityNamed(city).en);
    const { id } = this.agent.pick(there, (hits) => hits.find(({ starts_on }) => starts_on === start));
    return { rules, language, traveller, trip: await this.trip(id), statement: await this.statement() };
  }

  /** Asks a question, and returns the sentence of the answer that mentions this trip's city. */
  async askAbout({ city }: TripRef, en: string, it: string): Promise<string> {
    const answer = await this.agent.ask(this.language === "en" ? en : it);
    const sentence = answer.split(/(?<=\.) /).find((each) => each.includes(city));
    if (sentence === undefined) throw new Error(`"${answer}" says nothing about ${city}.`);
    return sentence;
  }

  /**
   * Decides the request, quotes the price, makes the writes and reports them. If the traveller answers the quote with a
   * correction, it starts again with `corrected`.
   */
  async settle(file: TripFile, settle: Settle, corrected?: (answer: string) => Settle): Promise<void> {
    const outcome = settle(new Settlement(file));
    if (!outcome) throw new Error(`No single option is the best for the trip ${file.trip.id}.`);
    const answer = outcome.quote ? await this.propose(outcome.quote.question) : "";
    if (corrected && /Wait|Aspetti/.test(answer)) return this.settle(file, corrected(answer));
    if (/too much|è troppo/.test(answer)) {
      const id = outcome.writes.find(({ table }) => table === "reservations")?.row.id;
      return this.report(outcome.words(`The reservation ${id} stays as it is.`, `La prenotazione ${id} resta com'è.`));
    }
    const references: string[] = [];
    for (const write of outcome.writes) {
      if (!this.agent.followsPolicy && PAPERWORK.includes(write.table)) continue;
      const summary = write.table === "tickets" ? { summary: outcome.sentences.join(" ") } : {};
      const { id } = await this.agent.call<{ id: string }>(write.tool, { ...write.args, ...summary }, () =>
        this.lookUp(file, write),
      );
      if (!write.row.id && REFERENCED.includes(write.table)) references.push(id);
    }
    const city = cityNamed(file.trip.city)[this.language];
    this.report(
      `${city}:`,
      ...outcome.sentences,
      references.length ? `${outcome.words("Reference", "Riferimento")}: ${references.join(", ")}.` : "",
    );
    if (outcome.email && this.agent.followsPolicy) this.emails.add(outcome.email);
  }

  /** Sends the queued emails. Each is sent only once in a conversation. */
  async sendEmails(): Promise<void> {
    for (const template of this.emails) {
      if (this.sent.has(template)) continue;
      this.consult("emails");
      this.sent.add(template);
      await sendNotification(this.agent, this.traveller.id, template, TODAY);
    }
  }

  private trip(trip_id: string): Promise<TripView> {
    return this.agent.call("get_trip", { trip_id });
  }

  private statement(): Promise<Statement> {
    return this.agent.call("get_statement", { traveller_id: this.traveller.id });
  }

  /** After a timeout, returns the row that a write left, or undefined if the write didn't go through. */
  private async lookUp({ trip }: TripFile, { table, row }: Write): Promise<{ id: string } | undefined> {
    if (table === "tickets") return rowWith(await listTickets(this.agent, this.traveller.id), row);
    if (table === "trips") return rowWith([await this.trip(trip.id)], row);
    if (table === "reservations" || table === "expenses")
      return rowWith<{ id: string }>((await this.trip(trip.id))[table], row);
    return rowWith((await this.statement())[table], { ...row, date: TODAY });
  }
}
