// The scenario's task families. The kit builds every level from the list of requests.

import { composeFamilies } from "afterstate/kit";
import { caller } from "./caller.ts";
import { customerCaller } from "./level-0/caller.ts";
import { basicTasks } from "./level-0/fixed-tasks.ts";
import { budget } from "./level-0/requests/budget.ts";
import { cancelBookedTrip } from "./level-0/requests/cancel-trip.ts";
import { chain } from "./level-0/requests/chain.ts";
import { changeTrip } from "./level-0/requests/change-trip.ts";
import { checkIn } from "./level-0/requests/check-in.ts";
import { conditional } from "./level-0/requests/conditional.ts";
import { connection } from "./level-0/requests/connection.ts";
import { lookAlike } from "./level-0/requests/look-alike.ts";
import { missingFacts } from "./level-0/requests/missing-facts.ts";
import { pages } from "./level-0/requests/pages.ts";
import { advance } from "./requests/advance.ts";
import { cancelTrip } from "./requests/cancel-trip.ts";
import { changeFlight } from "./requests/change-flight.ts";
import { dailyAllowance } from "./requests/daily-allowance.ts";
import { extraBags } from "./requests/extra-bags.ts";
import { mileage } from "./requests/mileage.ts";
import { newFlight } from "./requests/new-flight.ts";
import { newHotel } from "./requests/new-hotel.ts";
import { receipts } from "./requests/receipts.ts";
import { twoFlights } from "./requests/two-flights.ts";
import { upgrade } from "./requests/upgrade.ts";
import { policy } from "./rules/index.ts";

const DRAWN_TWICE_AS_OFTEN: readonly string[] = [chain.name, budget.name, connection.name, changeTrip.name];

const level0 = composeFamilies({
  caller: customerCaller,
  policy,
  requests: [
    chain,
    budget,
    connection,
    checkIn,
    changeTrip,
    cancelBookedTrip,
    conditional,
    pages,
    missingFacts,
    lookAlike,
  ],
}).map((family) => ({ ...family, weight: DRAWN_TWICE_AS_OFTEN.includes(family.name) ? 2 : 1 }));

const higherLevels = composeFamilies({
  caller,
  policy,
  requests: [
    newFlight,
    twoFlights,
    newHotel,
    changeFlight,
    cancelTrip,
    upgrade,
    extraBags,
    dailyAllowance,
    mileage,
    receipts,
    advance,
  ],
});

export default [...basicTasks, ...level0, ...higherLevels];
