import { cpSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { InputError } from "../../../src/errors/index.js";
import { loadScenario } from "../../../src/scenario/index.js";
import { edit, scratch } from "../../scratch.js";
import { call, serve, VAULT } from "../harness.js";

/** The vault, with a generator that throws and a reset key that it refuses. */
async function refusingVault() {
  const folder = scratch();
  cpSync(VAULT, folder, { recursive: true });
  edit(folder, { "generators.ts": [["const text =", 'throw new Error("MARKER-generator");\nconst text =']] });
  return Object.assign(await loadScenario(folder), {
    checkReset(keys) {
      if (keys.dataset) throw new InputError("not_configured", "Leave out dataset.");
    },
  });
}

const REFUSALS = [
  [{ test_uid: "vault:plain", dataset: "other" }, 422, "VALIDATION_ERROR", "Leave out dataset."],
  [{ seed: 3 }, 502, "EXECUTION_ERROR", "The request failed at the task stage, and changed nothing."],
] as const;

describe.each(["/scenarios/vault", "/scenarios/vault/tools"])("at %s", (base) => {
  test("a reset that the scenario or its generator refuses leaves the episode, and opens no session", async () => {
    const { connect, http, context, seen, logs } = await serve({ scenarios: [await refusingVault()] });
    const env = await connect(`${base}/ws`);
    await env.reset();
    await env.step(call("add_note", { text: "milk" }));
    for (const [keys, status, code, message] of REFUSALS) {
      expect(await env.reset(keys)).toEqual({ code, message });
      expect(await http(`${base}/reset`, keys)).toMatchObject({ status, json: { code, detail: message } });
    }
    await env.step(call("add_note", { text: "eggs" }));
    expect([(await env.step({ type: "_finish" })).reward, context.sessions.size]).toEqual([1, 1]);
    expect([...seen, ...logs].join()).not.toContain("MARKER");
  });

  test("the state of a system_error has no reward for a trainer to learn from", async () => {
    const { http } = await serve();
    const session = (await http(`${base}/reset`, { test_uid: "vault:plain" })).json.session_id;
    await http(`${base}/step`, { action: call("crash") }, { session });
    const { json } = await http(`${base}/state`, undefined, { session });
    expect([json.status, json.system_error, "reward" in json]).toEqual(["error", true, false]);
  });
});
