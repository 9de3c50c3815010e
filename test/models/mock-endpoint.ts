import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

export interface MockRequest {
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  // biome-ignore lint/suspicious/noExplicitAny: tests reach into whatever was sent
  readonly body: any;
  /** The body as it came. */
  readonly text: string;
}

export type MockReply =
  /** The assistant's text. */
  | string
  /** A Chat Completions reply. Arguments that are a string are sent as they are. */
  | { text?: string; calls?: { name: string; arguments?: unknown; id?: string }[]; finish?: string; usage?: unknown }
  /** Any HTTP reply; a body that is not a string is sent as JSON. */
  | { status?: number; headers?: Record<string, string>; body: unknown }
  /** Takes the response over, to hang, trickle or drop the connection. */
  | { raw: (response: ServerResponse) => void };

/** A list is played in order and its last reply repeats. */
export type MockScript = MockReply[] | ((request: MockRequest, index: number) => MockReply | Promise<MockReply>);

export interface MockEndpoint {
  /** Ends in /v1: give it as `base_url` to a `local/...` model. */
  readonly url: string;
  /** Every POST so far. */
  readonly requests: MockRequest[];
  /** Every GET so far. These are answered with `models`, not from the script. */
  readonly probes: MockRequest[];
  close(): Promise<void>;
}

/** A scripted model endpoint on loopback. Unless told otherwise, reply n (from 0) counts 100 + n tokens in and 10 out. */
export async function mockEndpoint(
  script: MockScript,
  models: MockReply = { body: { object: "list", data: [{ id: "mock" }] } },
): Promise<MockEndpoint> {
  const requests: MockRequest[] = [];
  const probes: MockRequest[] = [];
  const server = createServer(async (incoming, response) => {
    try {
      const text = Buffer.concat(await incoming.toArray()).toString();
      const request = { path: incoming.url ?? "", headers: incoming.headers, body: text && JSON.parse(text), text };
      if (incoming.method === "GET") {
        probes.push(request);
        return send(response, models, 0);
      }
      const index = requests.push(request) - 1;
      send(
        response,
        Array.isArray(script) ? (script[index] ?? script.at(-1) ?? "") : await script(request, index),
        index,
      );
    } catch (error) {
      send(response, { status: 400, body: { error: { message: `The mock's script threw: ${error}` } } }, 0);
    }
  });
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 2048 }), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    probes,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

function send(response: ServerResponse, reply: MockReply, index: number): void {
  if (typeof reply === "string") {
    send(response, { text: reply }, index);
  } else if ("raw" in reply) {
    reply.raw(response);
  } else if ("body" in reply) {
    response.writeHead(reply.status ?? 200, { "content-type": "application/json", ...reply.headers });
    response.end(asText(reply.body));
  } else {
    const calls = reply.calls?.map((call, position) => ({
      id: call.id ?? `call_${index}_${position}`,
      type: "function",
      function: { name: call.name, arguments: asText(call.arguments ?? {}) },
    }));
    const message = { role: "assistant", content: reply.text ?? null, tool_calls: calls };
    const choices = [{ index: 0, message, finish_reason: reply.finish ?? (calls ? "tool_calls" : "stop") }];
    const usage =
      "usage" in reply ? reply.usage : { prompt_tokens: 100 + index, completion_tokens: 10, total_tokens: 110 + index };
    send(response, { body: { object: "chat.completion", model: "mock", choices, usage } }, index);
  }
}

const asText = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
