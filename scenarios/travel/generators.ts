import { basicTasks } from "./basic.ts";
import { budget } from "./families/budget.ts";
import { callOff } from "./families/cancel-trip.ts";
import { chain } from "./families/chain.ts";
import { changeTrip } from "./families/change-trip.ts";
import { checkIn } from "./families/check-in.ts";
import { conditional } from "./families/conditional.ts";
import { connection } from "./families/connection.ts";
import { lookAlike } from "./families/look-alike.ts";
import { missingFacts } from "./families/missing-facts.ts";
import { pages } from "./families/pages.ts";

export default [
  ...basicTasks,
  chain,
  budget,
  connection,
  checkIn,
  changeTrip,
  callOff,
  conditional,
  pages,
  missingFacts,
  lookAlike,
];
