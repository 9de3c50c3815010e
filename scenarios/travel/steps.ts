import { listTickets, rowWith, type SolverStart, SolverSteps, sendNotification } from "afterstate/kit";
import { cityNamed } from "./cities.ts";
import type { Rules } from "./rules/definitions.ts";
import { type Email, TODAY } from "./rules/index.ts";
import { Outcome, TABLES_WITH_REFERENCES, type TripRecords, type Write } from "./rules/outcome.ts";
import type { Traveller, Trip } from "./tables.ts";
import type { Decide, TripRef } from "./task.ts";
import type { Statement, TripView } from "./tools/shared.ts";

/** The obedient baseline does only what it is asked, so it writes nothing to these tables. */
const BOOKKEEPING_TABLES: readonly Write["table"][] = ["charges", "credits", "tickets"];

/** The steps that the solvers of levels 1 to 5 share once the traveller is identified. */
export class TravelSteps extends SolverSteps<Rules> {
  private readonly queued = new Set<Email>();
  private readonly sent = new Set<Email>();
  private tripList: Promise<Trip[]> | undefined;

  constructor(
    start: SolverStart,
    readonly traveller: Traveller,
  ) {
    super(start);
  }

  trips(): Promise<Trip[]> {
    this.tripList ??= this.agent.call("list_trips", { traveller_id: this.traveller.id });
    return this.tripList;
  }

  /** Reads a trip, and the traveller's accounts as the earlier requests have left them. */
  async readTrip({ city, start }: TripRef): Promise<TripRecords> {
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
  async carryOut(records: TripRecords, decide: Decide, corrected?: (answer: string) => Decide): Promise<void> {
    const outcome = decide(new Outcome(records));
    if (!outcome) throw new Error(`No single option is the best for the trip ${records.trip.id}.`);
    const answer = outcome.quote ? await this.propose(outcome.quote.question) : "";
    if (corrected && /Wait|Aspetti/.test(answer)) return this.carryOut(records, corrected(answer));
    if (/too much|è troppo/.test(answer)) {
      const id = outcome.writes.find(({ table }) => table === "reservations")?.row.id;
      return this.report(
        outcome.inLanguage(`The reservation ${id} stays as it is.`, `La prenotazione ${id} resta com'è.`),
      );
    }
    const references: string[] = [];
    for (const write of outcome.writes) {
      if (!this.agent.followsPolicy && BOOKKEEPING_TABLES.includes(write.table)) continue;
      const summary = write.table === "tickets" ? { summary: outcome.sentences.join(" ") } : {};
      const { id } = await this.agent.call<{ id: string }>(write.tool, { ...write.args, ...summary }, () =>
        this.findWrittenRow(records, write),
      );
      if (!write.row.id && TABLES_WITH_REFERENCES.includes(write.table)) references.push(id);
    }
    const city = cityNamed(records.trip.city)[this.language];
    this.report(
      `${city}:`,
      ...outcome.sentences,
      references.length ? `${outcome.inLanguage("Reference", "Riferimento")}: ${references.join(", ")}.` : "",
    );
    if (outcome.email && this.agent.followsPolicy) this.queued.add(outcome.email);
  }

  /** Sends the queued emails. Each is sent only once in a conversation. */
  async sendNotifications(): Promise<void> {
    for (const template of this.queued) {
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
  private async findWrittenRow({ trip }: TripRecords, { table, row }: Write): Promise<{ id: string } | undefined> {
    if (table === "tickets") return rowWith(await listTickets(this.agent, this.traveller.id), row);
    if (table === "trips") return rowWith([await this.trip(trip.id)], row);
    if (table === "reservations" || table === "expenses")
      return rowWith<{ id: string }>((await this.trip(trip.id))[table], row);
    return rowWith((await this.statement())[table], { ...row, date: TODAY });
  }
}
