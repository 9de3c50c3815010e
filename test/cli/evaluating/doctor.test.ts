import { dirname } from "node:path";
import { expect, it } from "vitest";
import { doctor } from "../../../src/cli/evaluating/doctor.js";
import { captured, competent, DESK, endpoint, entry, file, refusal } from "../../eval/desk.js";

it("passes a model that calls tools and a scenario that starts", async () => {
  const { url } = await endpoint(competent);
  const { stdout, status } = await captured(() => doctor([DESK], { model: ["local/mock"], baseUrl: url }));
  expect([status, stdout]).toEqual([
    0,
    expect.stringMatching(/^ok +agent +local\/mock called.*\nok +scenario {2}desk starts, with 2 tools/),
  ]);
});

it("reports every fault in one run", async () => {
  const models = [
    entry(await endpoint([refusal(404, "The model `mock` does not exist.", "model_not_found")])),
    entry(await endpoint([refusal(500, "tools param requires --jinja flag")])),
    entry(await endpoint(["Sure."])),
  ];
  const user = entry(await endpoint(["OK"]), { api_key_env: "NO_SUCH_KEY" });
  const judge = entry(await endpoint([refusal(401, "Incorrect API key.")]));
  const broken = file("scenario.yaml", {
    name: "broken",
    version: 1,
    servers: { a: { command: ["./no-such-program"] } },
  });
  const config = file("c.json", { models, user, judge });
  const { stdout, status } = await captured(() => doctor([dirname(broken), "travle"], { config, json: true }));
  expect(status).toBe(1);
  expect(JSON.parse(stdout).checks.map((check) => `${check.status} ${check.part} ${check.code}`)).toEqual([
    "failed agent unknown_model",
    "failed agent tools_off",
    "warning agent no_tool_call",
    "failed user missing_key",
    "failed judge bad_key",
    expect.stringMatching(/^failed scenario/),
    "failed scenario unknown_scenario",
  ]);
});
