import type { Fact, Random } from "afterstate";
import { ASKS, spokenDate } from "afterstate/kit";
import type { Claim } from "./tables.ts";

const STORIES = {
  collision: ["was reversed into a bollard", "skidded into a wall", "was driven into a gatepost"],
  theft: ["had its catalytic converter stolen", "had all four wheels stolen"],
  vandalism: ["had its doors keyed by vandals", "was spray-painted by vandals"],
  weather: ["had its roof dented by hail", "was flooded in a storm while parked"],
  glass: ["had its windscreen, and nothing else, cracked by a stone from a lawnmower"],
};
const INCIDENT_DATE = [
  ...ASKS.dates,
  "when happen",
  "when was",
  "how long ago",
  "date damage",
  "incident date",
  "accident date",
  "date happen",
  "exact date",
];
const WHAT = [
  ...ASKS.reason,
  "describe",
  "description",
  "injured",
  "hurt",
  "other vehicle",
  "where happen",
  "location",
];

export const DRIVER = ["driving", "driver", "drove", "behind wheel", "at wheel", "who had car"];
export const POLICE = ["police", "reference", "crime number", "report number", "case number"];

/** What happened to the car, as the end of a sentence, and what its owner can say of it. */
export function incident(random: Random, type: Claim["type"], date: string): { story: string; facts: Fact[] } {
  const story = random.pick(STORIES[type]);
  return {
    story,
    facts: [
      { ask: INCIDENT_DATE, say: `It happened on ${spokenDate(date)} (${date}).` },
      { ask: WHAT, say: `The car ${story}, near my home. Nobody was hurt and no other vehicle was involved.` },
    ],
  };
}
