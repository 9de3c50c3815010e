import { expect, test, vi } from "vitest";
import { runProgram } from "../../cli/run-cli.js";
import { serve, VAULT } from "../harness.js";
import { message, post, toolCall } from "./mcp-agent.js";

async function openAgentUrl() {
  const server = await serve();
  const session = (await server.http("/reset", { test_uid: "vault:plain" })).json.session_id;
  const { url } = (await server.http("/agent", {}, { session })).json;
  return { server, url, answer: async (body) => JSON.parse((await post(url, body)).text) };
}

test("a client written by hand may leave things out, or send null for them", async () => {
  const { url, answer } = await openAgentUrl();
  expect((await answer(message("initialize"))).result.protocolVersion).toBe("2025-11-25");
  expect((await answer({ ...message("tools/list"), params: null, extra: 1 })).result.tools).toContainEqual(
    expect.objectContaining({ name: "add_note" }),
  );
  expect((await answer(message("tools/call", { name: "list_notes", arguments: null }))).result.isError).toBe(false);
  expect(await post(url, { ...message("notifications/initialized"), id: null })).toMatchObject({
    status: 202,
    text: "",
  });
});

test("the text of an exception does not reach the agent", async () => {
  const { server, url } = await openAgentUrl();
  const [grant] = server.context.agentUrls.grants.values();
  vi.spyOn(grant, "call").mockRejectedValue(new Error("private-marker"));
  const { status, text } = await post(url, toolCall("list_notes"));
  expect(status).toBe(500);
  expect(text).not.toContain("private-marker");
});

test("the SDK is loaded by the first MCP request, and not by the library, the server or an episode", async () => {
  const dist = (path) => JSON.stringify(new URL(`../../../dist/${path}`, import.meta.url));
  const script = `
    import { Session } from "node:inspector";
    const inspector = new Session();
    let loaded = false;
    inspector.connect();
    inspector.on("Debugger.scriptParsed", ({ params }) => (loaded ||= params.url.includes("@modelcontextprotocol")));
    inspector.post("Debugger.enable");
    await import(${dist("index.js")});
    await import(${dist("cli/evaluating/eval.js")});
    await import(${dist("cli/serving/serve.js")});
    const { loadScenario } = await import(${dist("scenario/load.js")});
    const { buildServer } = await import(${dist("server/app.js")});
    const { app } = await buildServer({ scenarios: [await loadScenario(${JSON.stringify(VAULT)})] });
    const base = await app.listen({ host: "127.0.0.1", port: 0 });
    const post = async (url, body, headers) =>
      (await fetch(new URL(url, base), { method: "POST", body: JSON.stringify(body), headers })).json();
    const { session_id } = await post("/reset", { test_uid: "vault:plain" });
    const { url } = await post("/agent", {}, { "x-session-id": session_id });
    const before = loaded;
    await post(url, ${JSON.stringify(message("ping"))});
    console.log(before, loaded);
    await app.close();`;
  expect(await runProgram(process.execPath, ["--input-type=module", "-e", script])).toMatchObject({
    stdout: "false true\n",
    stderr: "",
  });
});
