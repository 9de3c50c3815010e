import { expect, test } from "vitest";
import { buildServer } from "../../src/server/app.js";
import { say, serve, vault } from "./harness.js";

const bearer = (token: string) => ({ headers: { authorization: `Bearer ${token}` } });

test.each(["https://elsewhere.example", "null", "http://127.0.0.1:1"])(
  "the origin %s gets 403, on a socket too",
  async (origin) => {
    const { http, connect } = await serve();
    expect((await http("/reset", {}, { headers: { origin } })).status).toBe(403);
    await expect(connect("/ws", { origin })).rejects.toThrow("403");
  },
);

test("the server's own origin and listed ones are let in", async () => {
  const { http, url } = await serve({ access: { allowedOrigins: ["https://mine.example/"] } });
  for (const origin of [url, "https://mine.example"])
    expect((await http("/reset", {}, { headers: { origin } })).status).toBe(200);
});

test("a loopback server answers only to loopback's names and listed ones", async () => {
  const { http } = await serve({ access: { allowedHosts: ["env.internal"] } });
  const statusFor = async (host: string) => (await http("/metadata", undefined, { headers: { host } })).status;
  expect(
    await Promise.all(
      ["localhost:1", "[::1]:2", "ENV.internal:3", "rebound.example", "127.0.0.1.example"].map(statusFor),
    ),
  ).toEqual([200, 200, 200, 403, 403]);
});

test("a token guards everything but health and readiness", async () => {
  const { http, connect } = await serve({ access: { token: "t0ken" } });
  for (const base of ["", "/scenarios/vault", "/scenarios/vault/tools"]) {
    for (const path of ["/health", "/ready"]) expect((await http(base + path)).status).toBe(200);
    for (const path of ["/metadata", "/schema", "/openapi.json", "/state", "/vault/splits", "/docs"])
      expect((await http(base + path)).status).toBe(401);
    expect((await http(`${base}/mcp`, {}, bearer("wrong"))).status).toBe(401);
    await expect(connect(`${base}/ws`)).rejects.toThrow("401");
  }
  expect((await (await connect("/ws", bearer("t0ken"))).reset()).done).toBe(false);
  expect((await http("/docs", undefined, { headers: { authorization: `Basic ${btoa("anyone:t0ken")}` } })).status).toBe(
    200,
  );
});

test("another address needs a token or explicit consent, and the two tokens must differ", async () => {
  await expect(buildServer({ scenarios: [vault], access: { host: "0.0.0.0" } })).rejects.toThrow("--allow-anonymous");
  await expect(buildServer({ scenarios: [vault], access: { token: "a", adminToken: "a" } })).rejects.toThrow(
    "Change one",
  );
});

test("/admin exists only with an admin token, and opens only to it", async () => {
  expect((await (await serve()).http("/admin/episodes/e")).status).toBe(404);
  const { http, connect } = await serve({ access: { token: "harness", adminToken: "operator" } });
  const env = await connect("/ws", bearer("harness"));
  await env.reset({ test_uid: "vault:plain", episode_id: "a/b" });
  expect((await http("/admin/episodes/a%2Fb", undefined, bearer("operator"))).status).toBe(404);
  await env.step(say("All done."));
  expect((await http("/admin/episodes/a%2Fb", undefined, bearer("harness"))).status).toBe(401);
  expect((await http("/admin/episodes/a%2Fb", undefined, bearer("operator"))).json).toMatchObject({
    verdict: "fail",
    scenario_hash: vault.hash,
    findings: [{ kind: "missing", table: "notes" }, { kind: "missing" }],
    effects: [],
  });
});

test("kept episodes stay within their memory, the oldest going first", async () => {
  const { http, connect } = await serve({ access: { adminToken: "operator" }, limits: { kept_episode_bytes: 25_000 } });
  const env = await connect();
  for (const episode_id of ["a", "b", "c"]) {
    await env.reset({ test_uid: "vault:plain", episode_id });
    await env.step(say("x".repeat(5000)));
  }
  const statusOf = async (id: string) => (await http(`/admin/episodes/${id}`, undefined, bearer("operator"))).status;
  expect(await Promise.all(["a", "b", "c"].map(statusOf))).toEqual([404, 200, 200]);
});

test("probes and scrapers may name the server by any address, and no other route may", async () => {
  const { http } = await serve({ access: { host: "0.0.0.0", allowAnonymous: true, allowedHosts: ["env.internal"] } });
  const statusesFor = (host: string) =>
    Promise.all(
      ["/health", "/ready", "/metrics", "/metadata"].map(
        async (path) => (await http(path, undefined, { headers: { host } })).status,
      ),
    );
  for (const host of ["10.42.0.7:8000", "[fd00::7]:8000"])
    expect(await statusesFor(host)).toEqual([200, 200, 200, 403]);
  expect(await statusesFor("10.42.0.7.example:8000")).toEqual([403, 403, 403, 403]);
});
