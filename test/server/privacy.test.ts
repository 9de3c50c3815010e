import { expect, onTestFinished, test } from "vitest";
import { createModel } from "../../src/models/create-model.js";
import { finiteUids } from "../../src/scenario/select-task.js";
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
