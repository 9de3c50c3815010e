import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterAll, afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { readConfig } from "../../../../src/cli/config.js";
import { actorsFrom, modelFrom } from "../../../../src/cli/models.js";
import { type MockReply, mockEndpoint } from "../../../models/mock-endpoint.js";
import { temporaryFolder } from "../desk.js";

const folder = temporaryFolder();
afterAll(() => rmSync(folder, { recursive: true }));
afterEach(() => vi.unstubAllEnvs());

function read(config: object | string) {
  writeFileSync(join(folder, "config.yaml"), typeof config === "string" ? config : JSON.stringify(config));
  return readConfig(join(folder, "config.yaml"));
}

const REQUEST = {
  messages: [{ role: "user", text: "Hello" }],
  tools: [{ name: "lend", description: "", inputSchema: { type: "object", properties: {} } }],
} as const;

async function agent(settings: object, reply: MockReply = "Hi") {
  const endpoint = await mockEndpoint([reply], { body: { access_token: "from-msi" } });
  onTestFinished(endpoint.close);
  const agent_model = { deployment: "d", endpoint_url: `${endpoint.url}/exact?x=1`, ...settings };
  const model = modelFrom(read({ orchestrator: { agent_model } }).models?.[0] ?? expect.unreachable());
  const send = async () => (await model.complete(REQUEST)) && (endpoint.requests.at(-1) ?? expect.unreachable());
  return { model, endpoint, send };
}

describe("a ThinkingBox config", () => {
  it("sends Chat Completions the framework's defaults, at the exact URL, and no key of the environment's", async () => {
    vi.stubEnv("LOCAL_API_KEY", "other");
    const { path, headers, body } = await (await agent({ seed: 7, disabled_params: ["temperature"] })).send();
    expect([path, headers.authorization, body.temperature]).toEqual(["/v1/exact?x=1", undefined, undefined]);
    expect(body).toMatchObject({ model: "d", seed: 7, max_completion_tokens: 4096, parallel_tool_calls: false });
    expect(body.tools[0].function.parameters.additionalProperties).toBe(false);
  });

  it("sends Responses its reasoning settings", async () => {
    const output = [{ type: "message", role: "assistant", content: [{ type: "output_text", text: "Hi" }] }];
    const settings = { type: "aoai_responses", is_reasoning: true, reasoning_effort: "high" };
    const { body } = await (await agent(settings, { body: { status: "completed", output } })).send();
    expect(body).toMatchObject({
      temperature: 1,
      max_output_tokens: 4096,
      reasoning: { effort: "high", summary: "detailed" },
    });
  });

  it("sends Anthropic Messages its own settings, and keeps the key out of the record", async () => {
    const settings = {
      type: "anthropic",
      top_k: 5,
      thinking: { type: "adaptive" },
      credential: { api_key: "the-secret" },
    };
    const { model, send } = await agent(settings, { body: { content: [{ type: "text", text: "Hi" }] } });
    const { body, headers } = await send();
    expect(body).toMatchObject({
      max_tokens: 4096,
      top_k: 5,
      thinking: { type: "adaptive" },
      tool_choice: { disable_parallel_tool_use: true },
    });
    expect(headers.authorization).toBe("Bearer the-secret");
    expect(JSON.stringify(model.settings)).not.toContain("the-secret");
  });

  it("builds Azure's addresses, and reads YAML 1.1's booleans and the older keys", () => {
    const config = read(`mcp_proxy: { always_json_output: yes }
agent_model: { type: aoai_responses, account_name: acme, deployment: big, timeout: "600" }
judge_model: { type: aoai, account_name: acme, deployment: small, api_version: 2025-04-01, credential: az-cli }
user_model: null
judge_type: motivation
user_can_end_conversation: on`);
    expect(config).toMatchObject({
      models: [
        {
          model: "azure/big",
          timeout: 600,
          base_url: "https://acme.openai.azure.com/openai/responses?api-version=2024-10-21",
        },
      ],
      judge: {
        base_url: "https://acme.openai.azure.com/openai/deployments/small/chat/completions?api-version=2025-04-01",
      },
      benchmarks: {
        thinkingbox: { judge_type: "motivation", user_can_end_conversation: true, always_json_output: true },
      },
    });
    expect(Object.keys(actorsFrom({}, config).judge ?? {})).toContain("complete");
  });

  it.each([
    ["judge_model:\n  type: custom\n  factory: a.B", /config.yaml:2: .*aoai/],
    ["judge_model:\n  deployment: d", /config.yaml:1: .*endpoint_url or account_name/],
    ["judge_model:\n  deployment: d\n  account_name: <YOUR_ACCOUNT>", /config.yaml:3: .*Azure OpenAI resource/],
  ])("is refused at the line of its fault: %j", (text, message) => {
    expect(() => read(text)).toThrow(message);
  });

  it("does not send its credential to a URL that a flag puts in place of its own", async () => {
    const endpoint = await mockEndpoint(["Yes"]);
    onTestFinished(endpoint.close);
    const config = read({
      judge_model: { deployment: "d", endpoint_url: "http://127.0.0.1:1/", credential: { api_key: "k" } },
    });
    await actorsFrom({ judgeBaseUrl: endpoint.url }, config).judge?.complete(REQUEST);
    expect(endpoint.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });
});

describe("credentials", () => {
  it("asks the Azure CLI once for many requests", async () => {
    const script = `#!/bin/sh\necho "$@" >> "$0.log"\necho '{"accessToken": "from-cli"}'`;
    writeFileSync(join(folder, "az"), script, { mode: 0o755 });
    vi.stubEnv("PATH", `${folder}${delimiter}${process.env.PATH}`);
    const { send } = await agent({ credential: { type: "az-cli", resource: "https://example.test/" } });
    for (const { headers } of await Promise.all([send(), send()]))
      expect(headers.authorization).toBe("Bearer from-cli");
    expect(readFileSync(join(folder, "az.log"), "utf8")).toBe(
      "account get-access-token --resource https://example.test/ --output json\n",
    );
  });

  it("says that the Azure CLI is missing", async () => {
    vi.stubEnv("PATH", join(folder, "empty"));
    await expect((await agent({ credential: "az-cli" })).send()).rejects.toThrow("the Azure CLI (az) is not installed");
  });

  it("gets a managed identity's token from MSI_ENDPOINT", async () => {
    const { send, endpoint } = await agent({ credential: { type: "managed-identity", client_id: "me" } });
    vi.stubEnv("MSI_ENDPOINT", `${endpoint.url}/token`).stubEnv("MSI_SECRET", "shh");
    expect((await send()).headers.authorization).toBe("Bearer from-msi");
    expect(endpoint.probes).toMatchObject([
      { path: expect.stringContaining("clientid=me"), headers: { secret: "shh" } },
    ]);
  });

  it("makes the Azure identity class that the config names", async () => {
    class ClientSecretCredential {
      readonly given: unknown[];
      constructor(...given: unknown[]) {
        this.given = given.slice(0, 3);
      }
      getToken = async (scope: string) => ({ token: [...this.given, scope].join(".") });
    }
    vi.doMock("@azure/identity", () => ({ ClientSecretCredential }));
    onTestFinished(() => vi.doUnmock("@azure/identity"));
    const secrets = { tenant_id: "t", client_id: "c", client_secret: "s" };
    const { send } = await agent({
      credential: { type: "azure-identity", name: "ClientSecretCredential", scope: "all", ...secrets },
    });
    expect((await send()).headers.authorization).toBe("Bearer t.c.s.all");
  });
});
