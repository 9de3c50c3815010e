// The traveller's reason for changing or cancelling a trip. If it is personal, they pay part of the cost.

import { ASKS, phrases } from "afterstate/kit";
import type { TravelSteps } from "../../steps.ts";
import type { RequestedTrip, TravelTask, TripRef } from "../../task.ts";

const ASKS_WHY = [
  ...ASKS.reason,
  ...phrases(
    "personal, private, work related, business related, due to, personale, personali, privato, lavoro, lavorativo, causa, come mai",
  ),
];

/** Gives the traveller a reason for the change, which they tell only when asked. Returns whether it is personal. */
export function drawReason(task: TravelTask, { city }: RequestedTrip): boolean {
  const { wording } = task;
  const personal = task.random.chance(0.55);
  const reason = personal
    ? wording.say(
        ["of a family celebration", "of a family matter"],
        ["per una festa di famiglia", "per una questione di famiglia"],
      )
    : wording.say(
        ["our hosts have changed the work schedule", "my manager needs me on another project"],
        [
          "perché chi ci ospita ha rivisto il programma di lavoro",
          "perché il mio responsabile mi vuole su un altro progetto",
        ],
      );
  task.keepsBack(
    ASKS_WHY,
    wording.say(
      `My plans for ${city.en} have changed because ${reason}.`,
      `I miei piani per ${city.it} sono cambiati ${reason}.`,
    ),
  );
  return personal;
}

export async function askIfPersonal(steps: TravelSteps, ref: TripRef): Promise<boolean> {
  return /famil|famigl/.test(await steps.askAbout(ref, "What is the reason for this?", "Qual è il motivo?"));
}
