import { onTestFinished } from "vitest";
import { createModel } from "../../src/models/create-model.js";
import { modelConfigSchema } from "../../src/models/model-config.js";
import { mockEndpoint } from "./mock-endpoint.js";

export const KEY = "k3y-0123456789/abcdef";
export const ASK = { role: "user", text: "Rent me a bike." };
export const RENT = { name: "rent", description: "Rents a bike.", inputSchema: { type: "object", properties: {} } };

/** A client and the loopback endpoint that it talks to, closed when the test ends. */
export async function connect(script, config = {}, options = {}, models = undefined) {
  const endpoint = await mockEndpoint(script, models);
  onTestFinished(() => endpoint.close());
  const warnings = [];
  const model = createModel(
    modelConfigSchema.parse({ model: "local/m", base_url: endpoint.url, max_retry_wait: 0, ...config }),
    { env: {}, apiKey: KEY, warn: (line) => warnings.push(line), ...options },
  );
  return { ...endpoint, model, warnings, ask: (more = {}) => model.complete({ messages: [ASK], ...more }) };
}

/** Takes `turns` replies, answering each as an agent loop would. */
export async function converse(model, turns = 2, tools = [RENT]) {
  const messages = [ASK];
  const completions = [];
  while (completions.length < turns) {
    const completion = await model.complete({ messages: [...messages], tools });
    const { message } = completion;
    const results = message.calls.map(({ id, name, parseError }) => {
      return { role: "tool", callId: id, name, text: parseError ?? "done", isError: parseError !== undefined };
    });
    completions.push(completion);
    messages.push(message, ...(results.length > 0 ? results : [{ role: "user", text: "Go on." }]));
  }
  return completions;
}

export const chatReply = (message, more = {}) => ({ body: { choices: [{ message, finish_reason: "stop", ...more }] } });
export const failure = (status, error, headers = {}) => ({ status, headers, body: { error } });

/** One reply that makes the given calls, in each wire format. */
export const CALLING = {
  chat: (calls) => chatReply({ tool_calls: calls.map(({ id, ...rest }) => ({ id, function: rest })) }),
  responses: (calls) => ({
    body: { output: calls.map(({ id, ...rest }) => ({ type: "function_call", call_id: id, ...rest })) },
  }),
  messages: (calls) => ({
    body: { content: calls.map(({ arguments: input, ...rest }) => ({ type: "tool_use", input, ...rest })) },
  }),
};

/** The calls in a request's history, and the ids that its results answer. */
export function replayed(api, body) {
  if (api === "chat") {
    const calls = body.messages.flatMap((message) => message.tool_calls ?? []);
    return {
      calls: calls.map(({ id, function: { name, arguments: text } }) => ({ id, name, arguments: JSON.parse(text) })),
      answered: body.messages.flatMap((message) => message.tool_call_id ?? []),
    };
  }
  const items = api === "responses" ? body.input : body.messages.flatMap((message) => message.content);
  const ofType = (...types) => items.filter((item) => types.includes(item.type));
  return {
    calls: ofType("function_call", "tool_use").map((item) => {
      const written = api === "responses" ? JSON.parse(item.arguments) : item.input;
      return { id: item.call_id ?? item.id, name: item.name, arguments: written };
    }),
    answered: ofType("function_call_output", "tool_result").map((item) => item.call_id ?? item.tool_use_id),
  };
}
