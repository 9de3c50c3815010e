import { expect, onTestFinished, test } from "vitest";
import { createModel } from "../../src/models/index.js";
import { mockEndpoint } from "../models/mock-endpoint.js";
import { serve, vault } from "./harness.js";

test.each(["", "/scenarios/vault", "/scenarios/vault/tools"])(
  "the base URL %j has the task routes and its own OpenAPI paths",
  async (base) => {
    const { http } = await serve();
    const get = async (path: string, body?: object) => (await http(base + path, body)).json;
    expect(await get("/list_environments")).toEqual(["vault"]);
    expect(await get("/metadata")).toMatchObject({ name: "vault", readme_content: "Keep the user's notes." });
    expect((await get("/vault/splits")).map((each: { type: string }) => each.type)).toEqual([
      "train",
      "validation",
      "test",
    ]);
    expect(await get("/vault/num_tasks", { split: "train" })).toEqual({ num_tasks: 1_000_000 });
    expect((await get("/vault/tasks", { split: "train" })).tasks).toHaveLength(1000);
    expect(await get("/vault/task", { split: "test", index: 2 })).toEqual({
      task: { id: "vault:plain", split: "test", index: 2 },
    });
    expect(await get("/vault/task_range", { split: "test", start: -1, stop: 99 })).toEqual({
      tasks: [{ id: "vault:test-001", split: "test", index: 5 }],
    });
    expect((await http(`${base}/vault/task`, { split: "test", index: 6 })).status).toBe(400);
    expect((await http(`${base}/vault/task_range`, { split: "train" })).status).toBe(400);
    expect((await http(`${base}/other/splits`)).status).toBe(404);
    expect(Object.keys((await get("/openapi.json")).paths)).toEqual(
      expect.arrayContaining(["/reset", "/step", "/state"]),
    );
  },
);

test("/ready probes each dependency, and is 503 when one fails", async () => {
  const endpoint = await mockEndpoint([{ status: 401, body: {} }], {
    status: 401,
    body: { error: { message: "bad key" } },
  });
  onTestFinished(() => endpoint.close());
  const judge = createModel({ model: "local/judge", base_url: endpoint.url });
  expect(await (await serve()).http("/ready")).toMatchObject({
    status: 200,
    json: { ready: true, user: { kind: "scripted" } },
  });
  expect(await (await serve({ actors: { judge } })).http("/ready")).toMatchObject({
    status: 503,
    json: { ready: false, judge: { model: "local/judge", ready: false }, scenarios: { vault: { ready: true } } },
  });
  const down = Object.create(vault, { probe: { value: () => Promise.reject(new Error("down")) } });
  expect((await (await serve({ scenarios: [down] })).http("/ready")).json.scenarios).toEqual({
    vault: { ready: false },
  });
});

// `npm run openapi` rewrites the file.
test("openapi/openapi.json is what the server's schemas generate", async () => {
  const { http } = await serve({ access: { adminToken: "operator" } });
  await expect(`${JSON.stringify((await http("/openapi.json")).json, null, 1)}\n`).toMatchFileSnapshot(
    "../../openapi/openapi.json",
  );
});
