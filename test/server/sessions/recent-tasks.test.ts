import { expect, test, vi } from "vitest";
import { loadScenario } from "../../../src/scenario/index.js";
import { call, serve } from "../harness.js";

const travel = await loadScenario("travel");
const lending = await loadScenario("examples/levels");

test("a group's task is made once, and no episode sees another's writes", async () => {
  const made = vi.spyOn(travel.catalog, "get");
  const { connect } = await serve({ scenarios: [travel] });
  const [one, other] = [await connect(), await connect()];
  expect(await one.reset({ seed: 7 })).toEqual(await other.reset({ seed: 7 }));
  expect(made).toHaveBeenCalledTimes(1);

  const book = call("book_flight", { flight_id: "FL-EPSXSL" });
  const booked = await one.step(book);
  expect(booked.observation.tool_result).toContain("BK-0001");
  expect(await other.step(book)).toEqual(booked);

  for (let seed = 100; seed < 140; seed++) await one.reset({ seed });
  made.mockClear();
  await one.reset({ seed: 7 });
  expect(made).toHaveBeenCalledTimes(1);
});

test("resets that differ in their base URL or in any key get tasks of their own", async () => {
  const { connect } = await serve({ scenarios: [lending, travel] });
  const uidAt = async (base: string, keys: object): Promise<string> => {
    const env = await connect(`${base}/ws`);
    await env.reset(keys);
    return (await env.state()).task_uid;
  };
  const uids = [await uidAt("/scenarios/travel", { seed: 1 })];
  for (const keys of [{}, { seed: 2 }, { level: 1 }, { level: 1, family: "lost" }, { split: "test" }, { index: 3 }])
    uids.push(await uidAt("", { seed: 1, ...keys }));
  uids.push(await uidAt("", { seed: 1, test_uid: "lending:train-9" }));
  expect(new Set(uids).size).toBe(8);
  expect(uids).not.toContain(null);
});
