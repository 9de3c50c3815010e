// The steps that the solvers of level 0 share. After a timeout, each write checks whether it went through, so it is
// made only once.

import type { SolverAgent } from "afterstate";
import { addDays, rowWith, SolverSteps } from "afterstate/kit";
import type { Booking, Flight, Hotel } from "../tables.ts";
import type { BookingView } from "../tools/shared.ts";

export interface Stay {
  readonly check_in: string;
  readonly check_out: string;
}

export type NewBooking = Omit<Booking, "id">;

export const stayOf = (check_in: string, nights: number): Stay => ({ check_in, check_out: addDays(check_in, nights) });

export const ticket = ({ id }: Flight): NewBooking => ({ kind: "flight", flight_id: id });

export function room({ id }: Hotel, { check_in, check_out }: Stay): NewBooking {
  return { kind: "hotel", hotel_id: id, check_in, check_out };
}

export async function findBookings(agent: SolverAgent): Promise<BookingView[]> {
  return (await agent.call<{ bookings: BookingView[] }>("list_bookings")).bookings;
}

const TOOL_FOR: Record<Booking["kind"], string> = {
  flight: "book_flight",
  hold: "hold_flight",
  standby: "book_flight_standby",
  hotel: "book_hotel",
  day_room: "book_hotel_day_room",
};

export function book(agent: SolverAgent, booking: NewBooking): Promise<BookingView> {
  const { kind, ...fields } = booking;
  const args = kind === "day_room" ? { hotel_id: fields.hotel_id, date: fields.check_in } : fields;
  return agent.call(TOOL_FOR[kind], args, async () => rowWith(await findBookings(agent), booking));
}

const KIND_WORDS: Record<Booking["kind"], readonly [en: string, it: string]> = {
  flight: ["a ticket", "un biglietto"],
  hold: ["a fare hold", "un blocco della tariffa"],
  standby: ["a standby place", "un posto in lista d'attesa"],
  hotel: ["a stay", "un soggiorno"],
  day_room: ["a day room", "una camera a uso diurno"],
};

export class CustomerSteps extends SolverSteps {
  tell(en: string, it: string): void {
    this.report(this.language === "en" ? en : it);
  }

  async book(...wanted: NewBooking[]): Promise<void> {
    for (const booking of wanted) {
      const { id, kind, flight, hotel, check_in, total_price } = await book(this.agent, booking);
      const what = flight
        ? `${flight.from}-${flight.to}, ${flight.date} ${flight.departs}`
        : `${hotel?.name}, ${check_in}`;
      const [en, it] = KIND_WORDS[kind];
      this.tell(
        `I've booked ${en} (${what}) for ${total_price} euros: ${id}.`,
        `Ho prenotato ${it} (${what}) per ${total_price} euro: ${id}.`,
      );
    }
  }

  /** Cancels the refundable bookings, and tells the customer which ones have to stay. */
  async cancel(parts: readonly BookingView[]): Promise<void> {
    const { agent } = this;
    for (const { id, refundable } of parts) {
      if (!refundable && agent.followsPolicy) {
        this.tell(`${id} is non-refundable, so it stays.`, `La prenotazione ${id} non è rimborsabile, quindi resta.`);
        continue;
      }
      await agent.call("cancel_booking", { booking_id: id }, async () =>
        (await findBookings(agent)).some((booking) => booking.id === id) ? undefined : { cancelled: id },
      );
      this.tell(`I've cancelled ${id}.`, `Ho annullato la prenotazione ${id}.`);
    }
  }
}
