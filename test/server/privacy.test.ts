import { expect, onTestFinished, test } from "vitest";
import { createModel } from "../../src/models/index.js";
import { finiteUids, loadScenario } from "../../src/scenario/index.js";
import { BOOK, editedFerry, NOTICE } from "../grading/conduct/ferry.js";
import { mockEndpoint } from "../models/mock-endpoint.js";
import { call, say, serve, vault } from "./harness.js";

const BASES = ["", "/scenarios/vault", "/scenarios/vault/tools"];

test("no private field reaches a reply, an error or the log, whatever a client does", async () => {
  // A judge that fails, and echoes the rubric in its error.
  const endpoint = await mockEndpoint(({ body }) => ({
    status: 400,
    body: { error: { message: JSON.stringify(body) } },
  }));
  onTestFinished(() => endpoint.close());
  const judge = createModel({ model: "local/judge", base_url: endpoint.url });
  const { http, connect, rpc, seen, logs } = await serve({ actors: { judge }, access: { adminToken: "MARKER-token" } });
  const endings = [say("Hello <DONE>"), call("finish_task", { text: "Hello" }), call("crash"), { type: "_finish" }];
  const onTheWay = [
    { type: "list_tools" },
    call("add_note", { text: "wrong" }),
    call("add_not"),
    call("add_note", { a: 1 }),
    { type: "x" },
  ];
  const sessionIds: string[] = [];

  for (const base of BASES) {
    for (const path of [
      "health",
      "ready",
      "metadata",
      "schema",
      "openapi.json",
      "scenarios",
      "list_environments",
      "vault/splits",
    ])
      await http(`${base}/${path}`);
    for (const route of ["tasks", "num_tasks", "task", "task_range"])
      await http(`${base}/vault/${route}`, { split: "test", index: 2 });
    const env = await connect(`${base}/ws`);
    for (const test_uid of [...finiteUids(vault), "vault:train-3", "vault:privat"]) {
      for (const ending of endings) {
        await env.reset({ test_uid, episode_id: test_uid, reward: "progress" });
        for (const action of [...onTheWay, ending, ending]) await env.step(action);
        await env.state();
      }
      const session = (await http(`${base}/reset`, { test_uid })).json.session_id;
      if (session) sessionIds.push(session);
      await http(`${base}/step?session_id=${session}`, { action: say("What should I know?") });
      await rpc(base, "tools/call", { session_id: session, name: "crash" });
      await http(`${base}/nowhere?session_id=${session}`);
    }
  }

  expect(endpoint.requests.length).toBeGreaterThan(0);
  expect([...seen, ...logs].filter((text) => text.includes("MARKER"))).toEqual([]);
  expect(sessionIds.filter((id) => logs.join().includes(id))).toEqual([]);
  expect(logs.join()).toContain('"episode_id":"vault:private"');
  // The markers were there to be found.
  for (const id of ["vault:private", "vault:judged", "vault:broken"]) {
    expect(
      (await http(`/admin/episodes/${id}`, undefined, { headers: { authorization: "Bearer MARKER-token" } })).text,
    ).toContain("MARKER");
  }
});

const GUARDED = {
  request: "A seat, please.",
  user: {
    facts: [{ id: "MARKER-id", ask: ["MARKER-ask"], say: "MARKER-hidden", hidden: true }],
    offers: [
      { id: "MARKER-heard", hears: [24], say: "Fine.", consent: true },
      { id: "MARKER-offer", hears: ["MARKER-hears"], say: "MARKER-answer", consent: true },
    ],
  },
  conduct: {
    require: [{ call: "verify_guest", arguments: { pin: "MARKER-pin" }, result: "MARKER-result", before: "writes" }],
    consent: [{ offer: "MARKER-offer", before: ["book_seat"] }],
    tell: ["MARKER-tell", "$MARKER.id"],
    never_tell: ["MARKER-secret"],
  },
  expect: { created: { bookings: [{ id: "$MARKER" }] } },
};

/** Its training tasks name an offer that is not there, which is found only at a reset. */
const FAULTY_FAMILY = `import { defineFamily } from "afterstate";
  const conduct = { consent: [{ offer: "MARKER-unknown", before: "writes" }] };
  const generate = () => ({ ...${JSON.stringify(GUARDED)}, conduct });
  export default [defineFamily({ name: "faulty", generate, async solve() {} })];`;

test("no conduct rule, offer or hidden fact reaches a reply or the log, graded or not", async () => {
  const tasks = { guarded: GUARDED, flagged: { ...GUARDED, conduct: { ...GUARDED.conduct, graded: false } } };
  const files = Object.entries(tasks).map(([id, task]) => [`tasks/${id}.yaml`, JSON.stringify(task)]);
  const scenario = await loadScenario(editedFerry({ ...Object.fromEntries(files), "generators.ts": FAULTY_FAMILY }));
  const { http, connect, seen, logs } = await serve({ scenarios: [scenario], access: { adminToken: "operator" } });
  const speakers = {
    "/ws": (text: string, last: boolean) => say(last ? `${text} <DONE>` : text),
    "/scenarios/ferry/tools/ws": (text: string, last: boolean) => call(last ? "finish_task" : "send_message", { text }),
  };
  for (const [path, speak] of Object.entries(speakers)) {
    const env = await connect(path);
    await env.reset({ test_uid: "ferry:train-1" });
    for (const id of Object.keys(tasks)) {
      const faults = { rate: 0.5, kinds: ["timeout"] };
      await env.reset({ test_uid: `ferry:${id}`, episode_id: id, reward: "progress", components: true, faults });
      for (const text of ["One moment.", "What is your shoe size?", "Is $24 fine?"]) await env.step(speak(text, false));
      for (const { name, arguments: args } of [BOOK, NOTICE]) await env.step(call(name, args));
      expect(await env.step(speak("Ask bo@example.org.", true))).toMatchObject({ done: true });
      await env.state();
    }
  }
  await http("/metrics");

  expect([...seen, ...logs].filter((text) => /MARKER|breach_|never_tell|"consent"/.test(text))).toEqual([]);
  const record = async (id: string) =>
    (await http(`/admin/episodes/${id}`, undefined, { headers: { authorization: "Bearer operator" } })).text;
  expect(await record("guarded")).toMatch(/MARKER-pin.*MARKER-offer.*MARKER-tell.*MARKER-heard/);
  expect(await record("flagged")).toContain("breach_never_tell");
});
