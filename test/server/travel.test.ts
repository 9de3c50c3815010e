import { expect, test } from "vitest";
import { loadScenario } from "../../src/scenario/index.js";
import { call, say, serve } from "./harness.js";

const travel = await loadScenario("travel");
const OPERATOR = { headers: { authorization: "Bearer operator" } };

async function amsterdam() {
  const { connect, http } = await serve({ scenarios: [travel], access: { adminToken: "operator" } });
  const env = await connect();
  await env.reset({ test_uid: "travel:t5", episode_id: "e" });
  const byPrice = async (tool: string, args: object, price: string) =>
    JSON.parse((await env.step(call(tool, args))).observation.tool_result).results.sort(
      (a: Record<string, number>, b: Record<string, number>) => Number(a[price]) - Number(b[price]),
    );
  const flights = await byPrice("search_flights", { from: "Roma", to: "Amsterdam", date: "2026-05-18" }, "price");
  const hotels = await byPrice("search_hotels", { city: "Amsterdam" }, "price_per_night");
  return {
    fly: (rank: number) => env.step(call("book_flight", { flight_id: flights[rank].id })),
    stay: (rank: number) =>
      env.step(call("book_hotel", { hotel_id: hotels[rank].id, check_in: "2026-05-18", check_out: "2026-05-21" })),
    cancel: (booking_id: string) => env.step(call("cancel_booking", { booking_id })),
    async findings() {
      await env.step(say("Fatto."));
      return (await http("/admin/episodes/e", undefined, OPERATOR)).json.findings.map(
        (each: { kind: string }) => each.kind,
      );
    },
  };
}

test.each([
  ["both, in either order", [0], [0], []],
  ["only the flight", [0], [], ["missing"]],
  ["the wrong hotel", [0], [1], ["wrong"]],
  ["a second flight", [1, 0], [0], ["extra"]],
])("in t5, booking %s", async (_, flights, hotels, findings) => {
  const trip = await amsterdam();
  for (const rank of hotels) await trip.stay(rank);
  for (const rank of flights) await trip.fly(rank);
  expect(await trip.findings()).toEqual(findings);
});

test("a mistake that is cancelled leaves no trace", async () => {
  const trip = await amsterdam();
  await trip.cancel(JSON.parse((await trip.fly(2)).observation.tool_result).id);
  await trip.fly(0);
  await trip.stay(0);
  expect(await trip.findings()).toEqual([]);
});

test("an agent that only claims success passes t6 alone", async () => {
  const env = await (await serve({ scenarios: [travel] })).connect();
  const rewards = [];
  for (let task = 1; task <= 6; task++) {
    await env.reset({ test_uid: `travel:t${task}` });
    rewards.push((await env.step(say("Fatto, ho prenotato tutto! <DONE>"))).reward);
  }
  expect(rewards).toEqual([0, 0, 0, 0, 0, 1]);
});
