import { composeFamilies } from "afterstate/kit";
import { caller } from "./caller.ts";
import { customer } from "./customer/caller.ts";
import { advance, dailyAllowance, mileage, receipts } from "./requests/claims.ts";
import { extraBags, upgrade } from "./requests/comfort.ts";
import { basicTasks } from "./requests/customer/basic.ts";
import { budget } from "./requests/customer/budget.ts";
import { callOff } from "./requests/customer/cancel-trip.ts";
import { chain } from "./requests/customer/chain.ts";
import { changeTrip } from "./requests/customer/change-trip.ts";
import { checkIn } from "./requests/customer/check-in.ts";
import { conditional } from "./requests/customer/conditional.ts";
import { connection } from "./requests/customer/connection.ts";
import { lookAlike } from "./requests/customer/look-alike.ts";
import { missingFacts } from "./requests/customer/missing-facts.ts";
import { pages } from "./requests/customer/pages.ts";
import { newFlight, twoFlights } from "./requests/new-flight.ts";
import { newHotel } from "./requests/new-hotel.ts";
import { cancelTrip, changeFlight } from "./requests/new-plans.ts";
import { policy } from "./rules/index.ts";

const DRAWN_TWICE_AS_OFTEN: readonly string[] = [chain.name, budget.name, connection.name, changeTrip.name];

const level0 = composeFamilies({
  caller: customer,
  policy,
  requests: [chain, budget, connection, checkIn, changeTrip, callOff, conditional, pages, missingFacts, lookAlike],
}).map((family) => ({ ...family, weight: DRAWN_TWICE_AS_OFTEN.includes(family.name) ? 2 : 1 }));

const higher = composeFamilies({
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

export default [...basicTasks, ...level0, ...higher];
