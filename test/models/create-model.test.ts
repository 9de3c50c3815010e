import { once } from "node:events";
import { createServer } from "node:http";
import { connect as dial } from "node:net";
import { inspect } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { createModel } from "../../src/models/create-model.js";
import { diagnoseModel } from "../../src/models/diagnose.js";
import { APIS, modelConfigSchema } from "../../src/models/model-config.js";
import { ASK, CALLING, connect, failure, KEY } from "./harness.js";
import { mockEndpoint } from "./mock-endpoint.js";

async function startEndpoint(script) {
  const endpoint = await mockEndpoint(script);
  onTestFinished(() => endpoint.close());
  return { ...endpoint, host: new URL(endpoint.url).host };
}

describe("addresses and keys", () => {
  const bearer = { authorization: `Bearer ${KEY}` };
  const azure = { AZURE_OPENAI_API_KEY: KEY, AZURE_OPENAI_ENDPOINT: "http://@/" };
  const anthropic = { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: "http://@" };
  const version = "2025-04-01-preview";

  test.each([
    [
      { model: "openai/m" },
      { OPENAI_API_KEY: `${KEY}\n`, OPENAI_BASE_URL: "http://@/v1/" },
      "/v1/chat/completions",
      bearer,
    ],
    [{ model: "azure/m" }, azure, "/openai/v1/chat/completions", { "api-key": KEY }],
    [
      { model: "azure/m", api_version: version },
      azure,
      `/openai/deployments/m/chat/completions?api-version=${version}`,
      {},
    ],
    [
      { model: "azure/m", api_version: version, api: "responses" },
      azure,
      `/openai/responses?api-version=${version}`,
      {},
    ],
    [{ model: "anthropic/m" }, anthropic, "/v1/messages", { "x-api-key": KEY, "anthropic-version": "2023-06-01" }],
    [{ model: "anthropic/m", api_version: "2026-10-21" }, anthropic, "/v1/messages", bearer],
    [{ model: "gemini/m", base_url: "http://@/openai" }, { GOOGLE_API_KEY: KEY }, "/openai/chat/completions", bearer],
    [{ model: "ollama/m" }, { OLLAMA_HOST: "@" }, "/v1/chat/completions", {}],
    [
      { model: "local/m", base_url: "http://@/v1/chat/completions", api_key_env: "K" },
      { K: KEY },
      "/v1/chat/completions",
      bearer,
    ],
    [
      { model: "openai/m", base_url: "http://@", headers: { Authorization: "Bearer $K" } },
      { K: KEY },
      "/chat/completions",
      bearer,
    ],
  ])("%j is sent where its provider expects", async (config, env, path, headers) => {
    const { host, requests } = await startEndpoint([{ body: { choices: [{ message: {} }], output: [], content: [] } }]);
    const filled = (value) => JSON.parse(JSON.stringify(value).replaceAll("@", host));
    await createModel(filled(config), { env: filled(env) }).complete({ messages: [ASK] });
    expect(requests[0]).toMatchObject({ path, headers });
  });

  test.each([
    ["a local server", "local/m", {}],
    ["a keyless one", "openai/m", { keyless: true }],
  ])("%s is not sent a cloud key", async (_name, model, options) => {
    const { ask, requests } = await connect(
      ["Hi."],
      { model },
      { apiKey: undefined, env: { OPENAI_API_KEY: KEY }, ...options },
    );
    await ask();
    expect(JSON.stringify(requests)).not.toContain(KEY);
  });

  test("an exact URL is used as it stands", async () => {
    const { host, requests } = await startEndpoint(["Hi."]);
    const config = { model: "azure/m", base_url: `http://${host}/score?v=1` };
    await createModel(config, { exactUrl: true, keyless: true }).complete({ messages: [ASK] });
    expect(requests[0].path).toBe("/score?v=1");
  });

  test.each(APIS)("a fresh bearer token goes with each request over %s", async (api) => {
    let issued = 0;
    const { ask, requests } = await connect([CALLING[api]([])], { api }, { bearer: async () => `token-${++issued}` });
    await ask();
    await ask();
    expect(requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer token-1", "Bearer token-2"]);
  });

  test("a proxy carries requests, except those to 127.0.0.1", async () => {
    const { url } = await startEndpoint(["Hi."]);
    let tunnels = 0;
    const proxy = createServer().on("connect", (_request, socket) => {
      tunnels++;
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket.pipe(dial(Number(new URL(url).port), "127.0.0.1")).pipe(socket);
      onTestFinished(() => void socket.destroy());
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void proxy.close());
    const env = { HTTP_PROXY: `http://127.0.0.1:${proxy.address().port}` };
    const ask = (base_url) => createModel({ model: "local/m", base_url }, { env }).complete({ messages: [ASK] });
    await ask(url);
    expect(tunnels).toBe(0);
    // Still this machine, under a spelling that the client doesn't exempt.
    await ask(url.replace("127.0.0.1", "[::ffff:127.0.0.1]"));
    expect(tunnels).toBe(1);
  });

  test("a token source that fails stops the run", async () => {
    const { ask } = await connect(["Hi."], {}, { bearer: () => Promise.reject(new Error("Run az login.")) });
    await expect(ask()).rejects.toMatchObject({ kind: "fatal", message: expect.stringContaining("Run az login.") });
  });
});

describe("bad input", () => {
  const local = { model: "local/m", base_url: "http://127.0.0.1:1/v1" };

  test.each([
    [{ model: "gpt-5" }, /provider\/name/],
    [{ model: "openai/" }, /provider\/name/],
    [{ model: "opnai/gpt-5" }, /Did you mean "openai"/],
    [{ model: "constructor/m" }, /Unknown provider/],
    [{ model: "openai/gpt-5" }, /set OPENAI_API_KEY/],
    [{ model: "local/m" }, /--base-url/],
    [{ ...local, base_url: "localhost:8080/v1?key=hunter2" }, /^(?!.*hunter2).*not a URL/],
    [{ ...local, api_key_env: "AIzaPastedKey" }, /^(?!.*AIza).*needs a key/],
    [{ ...local, api_key_env: "TWO_LINES" }, /TWO_LINES holds a line break/],
    [{ ...local, headers: { "x-key": "$UNSET" } }, /needs UNSET/],
    [{ ...local, api: "responses", seed: 1 }, /has no seed/],
    [{ ...local, api_version: "1" }, /only for azure/],
    [{ ...local, priced_as: "no-such-model" }, /price list has no/],
    [{ ...local, tls: { ca_file: "missing.pem" } }, /missing\.pem/],
    [{ ...local, tls: { cert_file: "package.json" } }, /tls files/],
  ])("%j is refused in one line", (config, message) => {
    expect(() => createModel(config, { env: { TWO_LINES: "a\nb" } })).toThrow(
      expect.objectContaining({ name: "InputError", message: expect.stringMatching(message) }),
    );
  });

  test.each([{ temprature: 0 }, { api_key: KEY }, { api_key_env: "sk-123" }, { extra_body: { stream: true } }])(
    "the schema refuses %j",
    (fields) => expect(modelConfigSchema.safeParse({ ...local, ...fields }).success).toBe(false),
  );
});

test("no secret reaches the settings or an error, even when the server echoes it", async () => {
  const echo = (request) => failure(401, { message: `sk-proj-ab****wxyz ${encodeURIComponent(KEY)} ${request}` });
  const fields = ({ path, headers, body }) => [path, headers.authorization, headers["x-gateway"], body.api_key];
  const { host } = await startEndpoint((request) => echo(fields(request)));
  const config = {
    model: "local/m",
    base_url: `http://ada:SECRET1@${host}/v1?key=SECRET2`,
    headers: { "X-Gateway": "SECRET3" },
    extra_body: { api_key: "SECRET4", min_p: 0.1 },
  };
  const model = createModel(config, { apiKey: KEY });
  const error = await model.complete({ messages: [ASK] }).catch((thrown) => thrown);
  expect(error.message).toContain("key=[hidden],Basic [hidden],[hidden],[hidden]");
  expect(inspect([error, model], { depth: 9, showHidden: true })).not.toMatch(/SECRET|0123456789|wxyz/);
  expect(model.settings).toEqual({
    model: "local/m",
    api: "chat",
    url: `http://${host}/v1/chat/completions`,
    prices: null,
    parameters: { api_key: "[hidden]", min_p: 0.1 },
    headers: ["X-Gateway"],
  });
});

describe("probe", () => {
  test("spends no tokens where models are listed", async () => {
    const { model, requests, probes } = await connect([]);
    await model.probe();
    expect([probes[0].path, requests.length]).toEqual(["/v1/models", 0]);
  });

  test("asks for one completion where models are not listed", async () => {
    const { model, requests } = await connect(["OK."], {}, {}, failure(404, "Not Found"));
    await model.probe();
    await model.probe();
    expect(requests).toHaveLength(1);
  });

  test("rejects a bad key", async () => {
    const { model } = await connect([], {}, {}, failure(401, "No."));
    await expect(model.probe()).rejects.toMatchObject({
      code: "bad_key",
      message: expect.stringMatching(/at GET \S+\/models: /),
    });
  });
});

describe("diagnose", () => {
  const call = { calls: [{ name: "get_locker_code", arguments: { locker: 7 } }] };

  test("sends the tool's result back and counts both requests", async () => {
    const { model, requests } = await connect([call, "4921"]);
    expect(await diagnoseModel(model)).toMatchObject({ status: "ok", usage: { requests: 2, output: 20 } });
    expect(requests[1].body.messages.at(-1).role).toBe("tool");
  });

  test.each([
    ["failed", "bad_key", [failure(401, "No.")]],
    ["failed", "unknown_model", [failure(404, "model 'm' not found")]],
    ["failed", "tools_off", [failure(500, "tools param requires --jinja flag")]],
    ["failed", "bad_request", [call, failure(400, "Unknown role: tool")]],
    ["warning", "unparsed_tool_call", ['<tool_call>{"name": "get_locker_code"}</tool_call>']],
    ["warning", "no_tool_call", ["It is 1234."]],
    ["warning", "empty_reply", [""]],
  ])("reports %s: %s", async (status, code, script) => {
    const { model } = await connect(script, { label: "mine" });
    expect(await diagnoseModel(model)).toMatchObject({ status, code, message: expect.stringMatching(/^mine .+$/) });
  });

  test("reports a server that has gone", async () => {
    const { model, close } = await connect([]);
    await close();
    expect(await diagnoseModel(model)).toMatchObject({ status: "failed", code: "unreachable" });
  });

  test("offers no tool to a user's or a judge's model", async () => {
    const { model, requests } = await connect(["OK."]);
    expect((await diagnoseModel(model, { tools: false })).status).toBe("ok");
    expect(requests[0].body.tools).toBeUndefined();
  });
});
